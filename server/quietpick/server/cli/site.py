"""Commands that sign, keep up and serve a site."""

from pathlib import Path
from typing import Annotated

import typer

from quietpick.server.cli.options import Keys
from quietpick.server.keys import keys_folder
from quietpick.shared.terminal.render import print_fields

Site = Annotated[Path, typer.Option(metavar="DIR", help="The folder that a static host serves.")]
Days = Annotated[
    int, typer.Option("--expires-days", min=1, max=30000, help="How long the signatures last.")
]

TEN_YEARS = 3650
KEEP = 3


def publish(
    file: Annotated[Path, typer.Argument(metavar="FILE.qpk")],
    site: Site,
    keys: Keys = None,
    days: Days = TEN_YEARS,
    keep: Annotated[
        int, typer.Option(min=2, help="Releases to keep, for downloads in progress.")
    ] = KEEP,
) -> None:
    """Sign a release into a site. Keys are made on first use.

    Example:
      quietpick-server publish films.qpk --site site
    """
    from quietpick.server.site import publish

    _report(site, keys_folder(keys), publish.publish(file, site, keys_folder(keys), days, keep))


def renew(site: Site, keys: Keys = None, days: Days = TEN_YEARS) -> None:
    """Sign the site's release again, before its signatures expire.

    Example:
      quietpick-server renew --site site
    """
    from quietpick.server.site import publish

    _report(site, keys_folder(keys), publish.renew(site, keys_folder(keys), days))


def rotate_keys(site: Site, keys: Keys = None, days: Days = TEN_YEARS) -> None:
    """Replace the signing keys. Clients follow by themselves, and then refuse the old ones.

    Example:
      quietpick-server rotate-keys --site site
    """
    from quietpick.server.site import publish

    _report(site, keys_folder(keys), publish.renew(site, keys_folder(keys), days, rotate=True))


def _report(site: Path, keys: Path, pin: str) -> None:
    print_fields({"Site": str(site), "Keys": str(keys), "Pin": f"#root={pin}"})
    print("Back up the keys. Users run `quietpick sync` with the site's address and then the pin.")


def serve(
    site: Annotated[Path, typer.Argument(metavar="DIR")],
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
) -> None:
    """Serve a site, with no access log.

    Example:
      quietpick-server serve site --port 8000
    """
    from quietpick.server.site.serve import listen, server_for

    server = server_for(site)
    listener, url = listen(host, port)
    print(f"Serving at {url}", flush=True)
    server.run([listener])
