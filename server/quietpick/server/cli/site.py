"""Commands that sign, keep up and serve a site."""

import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from quietpick.server.keys import KeysFolder
from quietpick.server.site.schedule import YEARLY_EPSILON
from quietpick.shared.errors import UserError
from quietpick.shared.terminal.render import print_fields, print_text

if TYPE_CHECKING:
    from quietpick.server.site.account import Room, Total
    from quietpick.server.site.publish import Signed

Site = Annotated[Path, typer.Option(metavar="DIR", help="The folder that a static host serves.")]
KeysOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The folder of keys; by default QUIETPICK_KEYS or your own."),
]
Days = Annotated[
    int | None,
    typer.Option(
        "--expires-days",
        min=1,
        max=30000,
        help="How long the signatures last; by default as before, or ten years.",
    ),
]
TrustClock = Annotated[bool, typer.Option("--force", help="Sign even if the clock seems wrong.")]

KEEP = 3


def publish(
    file: Annotated[Path, typer.Argument(metavar="FILE.qpk")],
    site: Site,
    keys: KeysOption = None,
    days: Days = None,
    keep: Annotated[
        int, typer.Option(min=1, help="Releases to keep, for downloads in progress.")
    ] = KEEP,
    yearly_epsilon: Annotated[
        float, typer.Option(metavar="E", help="The most privacy to spend in any 365 days.")
    ] = YEARLY_EPSILON,
    force: Annotated[
        bool,
        typer.Option(
            "--force",
            help="Publish even if it is much unlike the last release, or the clock seems wrong.",
        ),
    ] = False,
    app: Annotated[
        bool,
        typer.Option(
            "--app",
            help="Add the app, for picks in a visitor's browser. Later publishes keep it.",
        ),
    ] = False,
    runtime: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Take the app's Pyodide runtime from this folder."),
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="The site's title.")] = None,
) -> None:
    """Sign a release into a site. A new site gets keys of its own.

    Example:
      quietpick-server publish films.qpk --site site
    """
    from quietpick.server.app import front
    from quietpick.server.site import publish

    if not 0 < yearly_epsilon < math.inf:
        raise UserError("--yearly-epsilon must be a number above 0. The default is 10.")
    pages = front.prepare(site, app=app, runtime=runtime, name=name)
    signed = publish.publish(
        file,
        site,
        KeysFolder.of(keys),
        days=days,
        keep=keep,
        limit=yearly_epsilon,
        force=force,
        pages=pages,
    )
    _report(site, signed)


def renew(
    site: Site, keys: KeysOption = None, days: Days = None, force: TrustClock = False
) -> None:
    """Sign the site's release again, before its signatures expire.

    Example:
      quietpick-server renew --site site
    """
    from quietpick.server.site import publish

    _report(site, publish.renew(site, KeysFolder.of(keys), days, force=force))


def rotate_keys(
    site: Site, keys: KeysOption = None, days: Days = None, force: TrustClock = False
) -> None:
    """Replace the signing keys. Clients follow by themselves, and then refuse the old ones.

    Example:
      quietpick-server rotate-keys --site site
    """
    from quietpick.server.site import publish

    _report(site, publish.renew(site, KeysFolder.of(keys), days, rotate=True, force=force))


def _report(site: Path, signed: "Signed") -> None:
    fields = {"Site": str(site), "Keys": str(signed.keys), "Pin": f"#root={signed.pin}"}
    account, notes = signed.account, list(signed.notes)
    if account.charges:
        fields["Last 365 days"] = _spent(account.year(int(time.time())))
        fields["Since it began"] = _spent(account.lifetime())
        if signed.room:
            notes.append(_room(signed.room))
        if account.unaccounted:
            notes.append("The totals leave out this site's releases that have no guarantee.")
    else:
        fields["Privacy"] = "no account, as no release of this site has a guarantee"
    print_fields(fields)
    for note in notes:
        print_text(note)
    print_text("Users run `quietpick sync` with the site's address and then the pin.")


def _room(room: "Room") -> str:
    count = f"{room.releases:,} more release{' fits' if room.releases == 1 else 's fit'}"
    later = f" The next one fits from {room.later:%Y-%m-%d at %H:%M} UTC." if room.later else ""
    return (
        f"At epsilon {room.epsilon:g}, {count} in the yearly limit now.{later} `extend` adds new "
        "titles to this release at no cost in privacy, and `build --every` week, month or quarter "
        "chooses an epsilon that lasts all year."
    )


def _spent(total: "Total") -> str:
    count = f"{total.measurements:,} measurement{'' if total.measurements == 1 else 's'}"
    return f"epsilon {total.epsilon:.3g} (delta {total.delta:g}), from {count}"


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
