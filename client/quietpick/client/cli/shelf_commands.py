"""Commands that list the user's ratings and keep their shelves."""

from collections.abc import Callable
from typing import Annotated

import typer

from quietpick.client import Library, wording
from quietpick.client.cli import options, output
from quietpick.client.cli.options import Csv, Ids, Json, Name, Titles
from quietpick.client.entries import SHELVES, Kind
from quietpick.shared.terminal.render import print_text


def ratings_command(as_json: Json = False, as_csv: Csv = False, name: Name = None) -> None:
    """List your ratings, newest first, on the release's scale.

    Example:
      quietpick ratings --csv
    """
    ratings = Library.open(name=name).ratings()
    records = [
        output.record_of(one, rating=one.rating, date=wording.day(one.at)) for one in ratings
    ]
    columns = {
        **output.TITLE_AND_ID,
        ">Rating": lambda r: f"{r['rating']:.4g}",
        "Date": lambda r: r["date"] or "",
    }
    output.show(
        records,
        columns,
        "No ratings yet. Add some with `import`, `quiz` or `rate`.",
        as_json,
        as_csv,
    )


def _shelf_command(kind: Kind, command: str, summary: str) -> Callable[..., None]:
    def run(
        titles: Titles = None,
        ids: Ids = None,
        remove: Annotated[bool, typer.Option("--remove", help="Take them off the list.")] = False,
        as_json: Json = False,
        as_csv: Csv = False,
        name: Name = None,
    ) -> None:
        library, called = Library.open(name=name), SHELVES[kind]
        named = options.named_ids(library, titles, ids) if titles or ids or remove else []
        if named:
            (library.unshelve if remove else library.shelve)(kind, named)
        records = list(
            map(output.record_of, map(library.item, named) if named else library.shelf(kind))
        )
        if as_json or as_csv or not named:
            return output.show(
                records, output.TITLE_AND_ID, f"Nothing is {called}.", as_json, as_csv
            )
        for record in records:
            print_text(f"{output.title_of(record)} is {'no longer' if remove else 'now'} {called}.")

    run.__doc__ = f"""{summary} With no title, list them.

    Examples:
      quietpick {command} "Blade Runner"
      quietpick {command} --remove "Blade Runner"
    """
    return run


seen_command = _shelf_command(Kind.SEEN, "seen", "Mark items as seen or read, without a rating.")
hide_command = _shelf_command(Kind.HIDDEN, "hide", "Keep items out of your picks.")
watchlist_command = _shelf_command(Kind.WATCHLIST, "watchlist", "Save items for later.")
available_command = _shelf_command(Kind.AVAILABLE, "available", "Note what you have at hand.")
