"""Text that has no columns: a list with one title a line, and Criticker's page of rankings."""

import re
from collections.abc import Iterable, Iterator

from quietpick.client.formats.export import Table
from quietpick.shared.errors import UserError
from quietpick.shared.text.tables import FENCE, NumberedRow, split

_LIST_HEADER = ("Listed title", "Listed year", "Listed IMDb id")

_STRUCTURED = re.compile(r'\[?\{\s*(?:"|$)|\[$|<\?xml')
_BULLET = re.compile(r"(?:[-*\u2022]|\d{1,4}[.)]) +(?:\[[ x]\] +)?")
_YEAR_AFTER = re.compile(r"(.+?) ?[,;\t] *((?:18|19|20)\d\d)")
_IMDB_ID = re.compile(r"(?:\S*/title/)?tt\d{7,8}(?:/\S*)?")
_RANKING = re.compile(r"(\d{1,3})\t([^\t]+)")


def titles(name: str, lines: Iterable[str]) -> Table:
    def rows() -> Iterator[NumberedRow]:
        for number, line in enumerate(map(str.strip, lines), 1):
            if _STRUCTURED.match(line):
                raise UserError(
                    f"{name} has JSON or XML at line {number}, and other text before it. "
                    "Remove that text, then try again."
                )
            if bullet := _BULLET.match(line):
                line = line[bullet.end() :]
            if line.startswith('"') and len(cells := split(line, ",")) == 1:
                line = cells[0]  # as a spreadsheet saves a title that has a comma
            if dated := _YEAR_AFTER.fullmatch(line[:2000]):
                yield number, [dated[1], dated[2], ""]
            elif _IMDB_ID.fullmatch(line):
                yield number, ["", "", line]
            elif line.strip(",;") and not line.startswith((FENCE, "# ")):
                yield number, [line, "", ""]

    return Table(name, _LIST_HEADER, rows())


def is_criticker_text(top: str) -> bool:
    return bool(re.match(r"\s*.*rankings at Criticker", top[:500], re.I))


def criticker_text(name: str, lines: Iterable[str]) -> Table:
    """A line of a score and a title is followed by lines of summary and review."""
    found = ((number, _RANKING.fullmatch(line.strip())) for number, line in enumerate(lines, 1))
    rows = ((number, [ranking[1], ranking[2], ""]) for number, ranking in found if ranking)
    return Table(name, ("Score", "Film Name", "Mini Review"), rows)
