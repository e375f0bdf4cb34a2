"""The one command that uses the network."""

from typing import Annotated

import typer

from quietpick.client import Library
from quietpick.client.cli import options, output
from quietpick.client.cli.advice import advise
from quietpick.client.cli.options import Json, Name
from quietpick.client.cli.status_command import warn_if_old
from quietpick.client.errors import WouldStopCounting
from quietpick.client.results import Synced
from quietpick.client.wording import counted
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
    force: Annotated[
        bool, typer.Option("--force", help="Install it even if most ratings would stop counting.")
    ] = False,
    timeout: Annotated[
        int, typer.Option(min=1, max=3600, help="Seconds to bear a stalled server.")
    ] = 20,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Print each request in full.")
    ] = False,
    as_json: Json = False,
    name: Name = None,
) -> None:
    """Download and verify the latest release. The source is remembered.

    Examples:
      quietpick sync "https://example.org/films#root=SHA256"
      quietpick sync films.qpk
      quietpick sync
    """

    def sync(force: bool) -> Synced:
        with progress() as report:
            return Library.open(name=name).sync(
                source,
                mirrors=mirrors or (),
                new_publisher=new_publisher,
                force=force,
                timeout=timeout,
                progress=report,
                show_request=say if verbose else lambda request: None,
            )

    try:
        new, release, gained, waiting = sync(force)
    except WouldStopCounting as refusal:
        if as_json or not options.at_a_terminal():
            raise
        say(f"{refusal}\n{advise(refusal)}")
        typer.confirm("Install it here all the same?", abort=True, err=True)
        new, release, gained, waiting = sync(True)
    if as_json:
        return output.print_json(
            {"new": new, "items": release.items, "gained": gained, "waiting": waiting}
        )
    print(
        f"{'Installed a release' if new else 'Already up to date'}: "
        f"{counted(release.items, 'item')}."
    )
    if gained or (new and waiting):
        print(f"Matched {counted(gained, 'waiting title')}; {waiting:,} still waiting.")
    warn_if_old(release)
