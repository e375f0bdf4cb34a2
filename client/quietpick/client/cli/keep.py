"""Commands that list the user's ratings and keep their three lists."""

import time
from collections.abc import Callable
from typing import Annotated

import typer

from quietpick.client.cli import common
from quietpick.client.cli.common import Csv, Ids, Json, Name, Titles
from quietpick.client.entries import Kind
from quietpick.client.home import DEFAULT_LIBRARY
from quietpick.shared.errors import UserError
from quietpick.shared.terminal.render import print_text


def ratings_command(
    as_json: Json = False, as_csv: Csv = False, name: Name = DEFAULT_LIBRARY
) -> None:
    """List your ratings, newest first, on the release's scale.

    Example:
      quietpick ratings --csv
    """
    with common.opened(name) as library:
        mine = library.history()
        records = [
            common.record_of(
                library.catalogue, key, rating=mine.ratings[key], date=_day(mine.rated_at[key])
            )
            for key in sorted(mine.ratings, key=lambda key: mine.rated_at[key] or 0)[::-1]
        ]
    columns = {
        **common.TITLE_AND_ID,
        ">Rating": lambda r: f"{r['rating']:.4g}",
        "Date": lambda r: r["date"] or "",
    }
    common.show(
        records,
        columns,
        "No ratings yet. Add some with `import`, `quiz` or `rate`.",
        as_json,
        as_csv,
    )


def _day(seconds: float | None) -> str | None:
    return None if seconds is None else time.strftime("%Y-%m-%d", time.gmtime(seconds))


def _list_command(kind: Kind, command: str, summary: str, called: str) -> Callable[..., None]:
    def run(
        titles: Titles = None,
        ids: Ids = None,
        remove: Annotated[bool, typer.Option("--remove", help="Take them off the list.")] = False,
        as_json: Json = False,
        as_csv: Csv = False,
        name: Name = DEFAULT_LIBRARY,
    ) -> None:
        with common.opened(name) as library:
            catalogue, mine = library.catalogue, library.history()
            named = common.named_ids(library, titles, ids) if titles or ids or remove else []
            records = [common.record_of(catalogue, key) for key in named or mine.marked(kind)]
            for record in records if named else ():
                if remove and record["item_id"] not in mine.marked(kind):
                    raise UserError(
                        f"{record['title']} is not {called}. See `quietpick {command}`."
                    )
                if kind is Kind.WATCHLIST and record["item_id"] in mine.ratings:
                    raise UserError(
                        f"You have rated {record['title']}, so it cannot be "
                        f"{called}. Forget it first."
                    )
            if remove:
                library.erase(lambda entry: entry.kind is kind and entry.item_id in named)
            elif named:
                library.record(kind, {catalogue.rows[key]: None for key in named})
        if as_json or as_csv or not named:
            return common.show(
                records, common.TITLE_AND_ID, f"Nothing is {called}.", as_json, as_csv
            )
        for record in records:
            print_text(f"{common.title_of(record)} is {'no longer' if remove else 'now'} {called}.")

    run.__doc__ = f"""{summary} With no title, list them.

    Examples:
      quietpick {command} "Blade Runner"
      quietpick {command} --remove "Blade Runner"
    """
    return run


seen_command = _list_command(
    Kind.SEEN, "seen", "Mark items as seen or read, without a rating.", "marked as seen"
)
hide_command = _list_command(Kind.HIDDEN, "hide", "Keep items out of your picks.", "hidden")
watchlist_command = _list_command(
    Kind.WATCHLIST, "watchlist", "Save items for later.", "on your watchlist"
)
