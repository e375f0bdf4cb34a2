"""Options that several commands share, and reading their values."""

import re
import sys
from enum import StrEnum
from typing import Annotated, Any

import typer

from quietpick.client import Formula, Library, UserError
from quietpick.client.reading import Reading

Name = Annotated[str | None, typer.Option("--library", help="The library to use, such as books.")]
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


def in_panel(panel: str, text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, show_default=False, **more)


class Shelf(StrEnum):
    SEEN = "seen"
    WATCHLIST = "watchlist"
    HIDDEN = "hidden"
    AVAILABLE = "available"


Equation = Annotated[Formula, in_panel("Scoring", "plain averages raw ratings, with no baselines.")]
AllTime = Annotated[
    bool, in_panel("Scoring", "Pass over dates, and what is liked lately.", "--all-time")
]
Novelty = Annotated[
    float, in_panel("Scoring", "From 0, the best known, to 1, discoveries.", min=0, max=1)
]

_READING = "Reading a file"
FileScale = Annotated[str, in_panel(_READING, "A plain table's scale, such as 1-10.", "--scale")]
Dates = Annotated[str | None, in_panel(_READING, "How to read 01/02/2025.", metavar="dmy|mdy")]
Unrated = Annotated[Shelf | None, in_panel(_READING, "What rows without a rating are.", "--as")]
Whose = Annotated[
    str | None, in_panel(_READING, "Whose rows, of several people's.", metavar="NAME")
]
Columns = Annotated[
    list[str] | None, in_panel(_READING, "Such as title=Titel.", "--column", metavar="ROLE=NAME")
]
Statuses = Annotated[
    list[str] | None, in_panel(_READING, "Such as gesehen=seen.", "--status", metavar="WORD=SHELF")
]


def reading(
    scale: str,
    dates: str | None,
    unrated: str | None,
    profile: str | None,
    columns: list[str] | None,
    statuses: list[str] | None,
) -> Reading:
    if odd := [text for text in (*(columns or ()), *(statuses or ())) if "=" not in text]:
        raise UserError(
            f"{odd[0]!r} has no =. Write --column title=Titel or --status gesehen=seen."
        )
    return {
        "scale": scale,
        "dates": dates,
        "unrated": unrated,
        "profile": profile,
        "columns": dict(text.split("=", 1) for text in columns or ()),
        "statuses": dict(text.rsplit("=", 1) for text in statuses or ()),
    }


def years_of(text: str) -> tuple[int | None, int | None]:
    found = re.fullmatch(r"(\d{3})0s|(\d{4})?(\s*(?:-|\.\.|\u2013)\s*)?(\d{4})?", text.strip())
    if found and found[1]:
        return int(found[1]) * 10, int(found[1]) * 10 + 9
    if found:
        first, last = (int(year) if year else None for year in (found[2], found[4]))
        if not (first and last and first > last):
            return first, last if found[3] or last else first
    raise UserError(f"{text!r} is not a range of years. Write it like 1990-1999, 1990s or 2010-.")


def named_ids(library: Library, titles: list[str] | None, ids: list[str] | None) -> list[str]:
    """Return the ids of the titles and then the ids themselves, or refuse them all."""
    items = [*map(library.find, titles or ()), *map(library.item, ids or ())]
    if not items:
        raise UserError("Name an item: give its title in quotes, or its id with --id.")
    return [item.item_id for item in items]


def at_a_terminal() -> bool:
    """Say whether someone is there to answer, even if the output goes elsewhere."""
    return bool(sys.stdin and sys.stdin.isatty())


def interactive() -> bool:
    return at_a_terminal() and sys.stdout.isatty()
