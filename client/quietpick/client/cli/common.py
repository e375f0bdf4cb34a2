"""Options and habits that the commands share."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Annotated, Any

import typer

from quietpick.client import render
from quietpick.client.home import Home
from quietpick.client.library.library import Library, open_library
from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import Catalogue
from quietpick.shared.terminal.program import say
from quietpick.shared.terminal.render import print_table
from quietpick.shared.titles.reference import dated

Record = dict[str, Any]
Columns = Mapping[str, Callable[[Record], str]]

Name = Annotated[
    str, typer.Option("--library", envvar="QUIETPICK_LIBRARY", help="The library to use.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
Titles = Annotated[
    list[str] | None,
    typer.Argument(metavar="[TITLE]...", help="Titles, each in quotes.", show_default=False),
]
Ids = Annotated[
    list[str] | None, typer.Option("--id", metavar="ID", help="An item's id, in place of a title.")
]
Count = Annotated[int, typer.Option("-n", "--count", min=1, help="How many to list.")]


def opened(name: str) -> AbstractContextManager[Library]:
    return open_library(Home.of(name))


def interactive() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def named_rows(library: Library, titles: list[str] | None, ids: list[str] | None) -> list[int]:
    """Return the rows of the titles and then of the ids, or refuse them all."""
    from quietpick.client.library.lookup import find_id, find_title

    rows = [find_title(library.matcher, title) for title in titles or ()]
    rows += [find_id(library.catalogue, item_id) for item_id in ids or ()]
    if not rows:
        raise UserError("Name an item: give its title in quotes, or its id with --id.")
    return rows


def named_ids(library: Library, titles: list[str] | None, ids: list[str] | None) -> list[str]:
    return [library.catalogue.columns["item_id"][row] for row in named_rows(library, titles, ids)]


def record_of(catalogue: Catalogue, item_id: str, **more: Any) -> Record:
    row = catalogue.rows[item_id]
    title = catalogue.columns["title"][row]
    return {"item_id": item_id, "title": title, "year": catalogue.year(row), **more}


def title_of(record: Record) -> str:
    return dated(record["title"], record["year"])


TITLE_AND_ID: Columns = {"Title": title_of, "Id": lambda record: record["item_id"]}


def show(
    records: list[Record],
    columns: Columns,
    empty: str,
    as_json: bool,
    as_csv: bool,
    notes: Sequence[str] = (),
) -> None:
    """Print records for a program, or as a table of `columns` for a person."""
    if as_json and as_csv:
        raise UserError("Choose one of --json and --csv.")
    if as_json:
        render.print_json(records)
    elif as_csv:
        render.print_csv(list(records[0]) if records else ["item_id", "title", "year"], records)
    elif records:
        print_table(list(columns), [[cell(r) for cell in columns.values()] for r in records], notes)
    else:
        say(empty)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
