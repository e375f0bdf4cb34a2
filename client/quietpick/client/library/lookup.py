"""Finding the item that someone typed at the command line."""

import re

from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import Catalogue
from quietpick.shared.terminal.program import printable
from quietpick.shared.titles.matching import Grade, Match, Matcher
from quietpick.shared.titles.reference import Reference, dated
from quietpick.shared.titles.spelling import split_year

MAX_TYPED = 1000
_SHOWN = 10


def readings(text: str) -> list[Reference]:
    """Return what the text may mean, the most literal first."""
    if len(text) > MAX_TYPED:
        raise UserError(f"A title has at most {MAX_TYPED:,} characters. Type less of it.")
    text = " ".join(text.split())
    title, year = split_year(text)
    options = [Reference(title, year)]
    if bare := re.fullmatch(r"(.+?),? ((?:18|19|20)\d\d)", text):
        options.append(Reference(bare[1], int(bare[2])))
    name, by, author = title.rpartition(" by ")
    return [*options, Reference(name, authors=author, medium="book")] if by else options


def match_typed(matcher: Matcher, text: str) -> Match:
    """Match typed text. A year that is one off is only a suggestion here: the user can say."""
    matches = matcher.match(readings(text), exact=True)
    return next((match for match in matches if match.rows), Match(Grade.NONE))


def find_title(matcher: Matcher, text: str) -> int:
    match = match_typed(matcher, text)
    if match.row is not None:
        return match.row
    if match.rows:
        raise UserError(
            f"{text!r} fits {len(match.rows)} items. Add the year, or use --id:\n"
            + candidates(matcher.catalogue, list(match.rows))
        )
    near = matcher.names.resembling(readings(text)[-1].title, 5)
    advice = f"Did you mean one of these?\n{candidates(matcher.catalogue, near)}"
    raise UserError(f"No item is called {text!r}. {advice if near else 'Try `quietpick search`.'}")


def find_id(catalogue: Catalogue, item_id: str) -> int:
    if item_id not in catalogue.rows:
        raise UserError(f"No item has the id {item_id!r}. Find ids with `quietpick search`.")
    return catalogue.rows[item_id]


def search(matcher: Matcher, text: str, most: int) -> list[int]:
    """Return the rows that hold the text's words, or else those that resemble it."""
    for reading in readings(text):
        rows = matcher.names.containing(f"{reading.title} {reading.authors}")
        if rows := [row for row in rows if reading.year in (None, matcher.catalogue.year(row))]:
            return rows[:most]
    return matcher.names.resembling(readings(text)[-1].title, most)


def describe(catalogue: Catalogue, row: int) -> str:
    """Name an item fully enough to tell it from its namesakes."""
    item = catalogue.item(row)
    by = f" by {item.authors[0]}" if item.authors else ""
    return printable(dated(item.title, item.year) + by)


def candidates(catalogue: Catalogue, rows: list[int]) -> str:
    lines = []
    for row in rows[:_SHOWN]:
        item = catalogue.item(row)
        facts = ", ".join(
            [*item.aliases[:1], *item.genres[:3], *([f"tt{item.imdb:0>7}"] * bool(item.imdb))]
        )
        lines.append(
            printable(f"  --id {item.item_id:<8} {describe(catalogue, row)}  {facts}").rstrip()
        )
    return "\n".join(lines + [f"  and {len(rows) - _SHOWN} more"] * (len(rows) > _SHOWN))
