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
    rating: Annotated[
        bool, typer.Option("--rating", help="Clear only the rating, and keep the rest.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="With --all, do not ask first.")] = False,
    as_json: Json = False,
    name: Name = None,
) -> None:
    """Erase all that is stored about some items: ratings, marks and imported rows.

    Examples:
      quietpick forget "the matrix"
      quietpick forget --all
    """
    if everything == bool(titles or ids) or (everything and rating):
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
    if rating:
        library.unrate(named := options.named_ids(library, titles, ids))
        records = [output.record_of(library.item(item_id)) for item_id in named]
    else:
        records = list(map(output.record_of, library.forget(ids or (), titles=titles or ())))
    if as_json:
        return output.print_json(records)
    for record in records:
        print_text(f"Forgot {'your rating of ' * rating}{output.title_of(record)}.")
