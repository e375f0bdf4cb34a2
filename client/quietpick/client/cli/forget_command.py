"""The command that erases."""

from typing import Annotated

import typer

from quietpick.client import Library, UserError
from quietpick.client.cli import options, output
from quietpick.client.cli.options import Ids, Json, Name, Titles
from quietpick.shared.terminal.render import print_text


def forget_command(
    titles: Titles = None,
    ids: Ids = None,
    everything: Annotated[bool, typer.Option("--all", help="Erase the whole library.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="With --all, do not ask first.")] = False,
    as_json: Json = False,
    name: Name = None,
) -> None:
    """Erase all that is stored about some items: ratings, marks and imported rows.

    Examples:
      quietpick forget "the matrix"
      quietpick forget --all
    """
    if everything == bool(titles or ids):
        raise UserError("Name the items to forget, or give --all alone.")
    library = Library.open(name=name)
    if everything:
        if options.at_a_terminal() and not yes:
            typer.confirm(
                "Erase every rating, mark and imported row in this library?", abort=True, err=True
            )
        library.forget_all()
        return (
            output.print_json([])
            if as_json
            else print("Erased every rating, mark and imported row.")
        )
    records = list(map(output.record_of, library.forget(ids or (), titles=titles or ())))
    if as_json:
        return output.print_json(records)
    for record in records:
        print_text(f"Forgot {output.title_of(record)}.")
