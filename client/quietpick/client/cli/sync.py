"""The one command that uses the network. It opens the ratings only after that is over."""

from typing import Annotated

import typer

from quietpick.client import render
from quietpick.client.cli import common
from quietpick.client.cli.common import Json, Name, counted
from quietpick.client.cli.status import warn_if_old
from quietpick.client.home import DEFAULT_LIBRARY, Home
from quietpick.shared.terminal.program import say
from quietpick.shared.terminal.render import progress


def sync_command(
    source: Annotated[
        str | None,
        typer.Argument(help="A site's URL or folder, with any #root= pin, or a .qpk file."),
    ] = None,
    mirrors: Annotated[
        list[str] | None,
        typer.Option("--mirror", metavar="SOURCE", help="A copy to try if the source fails."),
    ] = None,
    new_publisher: Annotated[
        bool,
        typer.Option("--new-publisher", help="Trust this site's keys in place of the known ones."),
    ] = False,
    timeout: Annotated[
        int, typer.Option(min=1, max=3600, help="Seconds to bear a stalled server.")
    ] = 20,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Print each request in full.")
    ] = False,
    as_json: Json = False,
    name: Name = DEFAULT_LIBRARY,
) -> None:
    """Download and verify the latest release. The source is remembered.

    Examples:
      quietpick sync "https://example.org/films#root=SHA256"
      quietpick sync films.qpk
      quietpick sync
    """
    from quietpick.client.sync import Request, sync

    request = Request(source, mirrors or (), new_publisher, timeout)
    with progress() as report:
        new = sync(Home.of(name), request, report, say if verbose else lambda request: None)
    with common.opened(name) as library, library.in_step() as gained:
        items, waiting = len(library.catalogue), library.store.waiting()
    if as_json:
        return render.print_json({"new": new, "items": items, "gained": gained, "waiting": waiting})
    print(f"{'Installed a release' if new else 'Already up to date'}: {counted(items, 'item')}.")
    if gained or (new and waiting):
        print(f"Matched {counted(gained, 'waiting title')}; {waiting:,} still waiting.")
    warn_if_old(library.release)
