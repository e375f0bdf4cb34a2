"""Finding the separator and the header of a delimited file of ratings.

A public build guesses them from the top of the file. A protected build may not, since one person's
rows could then change how everyone else's are read. It goes by a single line.
"""

import re
from collections.abc import Callable, Collection, Sequence

from quietpick.shared.errors import UserError
from quietpick.shared.text import tables
from quietpick.shared.text.tables import Layout, label, parse_number

Recognise = Callable[[tuple[str, ...]], int]
"""Counts the known column names among a line's labels. It gives 0 for too few to be a header."""

SEPARATORS = (*tables.SEPARATORS, " ")


def cells_of(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in tables.split(line, separator) or line.split(separator)]


def has_number(cells: Sequence[str]) -> bool:
    return any(parse_number(cell) is not None for cell in cells)


def guessed_layout(text: str, recognise: Recognise, name: str) -> Layout:
    """Take the best header at the top of a file, or else the shape that most of its rows have."""
    lines, layout = tables.top_lines(text), tables.find_header(text, recognise)
    if layout is None or _follows_rows(layout, lines):
        return _commonest_shape(lines, name)
    return layout


def first_header(lines: list[str], recognise: Recognise) -> Layout | None:
    """Take the first line that is a header, whatever the lines below it hold."""
    found = [
        (number, tables.find_header(line, recognise))
        for number, line in enumerate(lines, 1)
        if line.strip()
    ]
    for (number, layout), (_, below) in zip(found, [*found[1:], (0, None)], strict=False):
        # Words such as "User movie ratings" directly above a header are only its title.
        is_title = layout and below and layout.separator == " " != below.separator
        if layout and len(layout.header) > 1 and not is_title:
            return Layout(layout.separator, layout.header, number)
    return None


def first_line_layout(
    lines: list[str],
    recognise: Recognise,
    valued: Collection[int],
    is_value: Callable[[str], bool],
) -> Layout:
    """Go by the first line alone, in a file that need not have a header.

    That line is a header if it holds no number or like, and has either the usual names or a word in
    each of the `valued` columns, where a row has its rating and its time.
    """
    number = next((number for number, line in enumerate(lines) if line.strip()), 0)
    line = lines[number] if lines else ""
    separator = next((separator for separator in SEPARATORS if separator in line), " ")
    cells = cells_of(line, separator)
    named = recognise(tuple(map(label, cells))) and cells[-1]
    words = [cell for at, cell in enumerate(cells) if at in valued]
    worded = words and all(word and not re.search(r"\d", word) for word in words)
    if (named or worded) and not any(map(is_value, cells)):
        return Layout(separator, tuple(cells), number + 1)
    return Layout(separator, ("",) * len(cells), 0)


def _follows_rows(layout: Layout, lines: list[str]) -> bool:
    """Whether what looks like a header has rows of ratings above it, and not only a title."""
    above = (cells_of(line, layout.separator) for line in lines[: layout.skip - 1])
    rows = sum(sum(map(bool, row)) == len(layout.header) and has_number(row) for row in above)
    return rows > (0 if has_number(layout.header) else 2)


def _commonest_shape(lines: list[str], name: str) -> Layout:
    """Find the separator and the first row of a table in which no header was recognised."""
    for separator in SEPARATORS:
        rows = [cells_of(line, separator) for line in lines]
        full = [number for number, row in enumerate(rows) if sum(map(bool, row)) > 1]
        widths = [len(rows[number]) for number in full]
        width = max(widths, key=widths.count, default=0)
        if not full or 2 * widths.count(width) <= sum(map(any, rows)):
            continue
        first, *others = (rows[number] for number in full[widths.index(width) :])
        skip = full[widths.index(width)]
        words = not has_number(first) and any(map(has_number, others))
        if words or (label(first[0]) in ("userid", "personid", "customerid") and others):
            return Layout(separator, tuple(first), skip + 1)
        if separator != " " or has_number(first):
            return Layout(separator, ("",) * width, skip)
    raise UserError(
        f"{name} is not a table of ratings. Give a CSV, TSV, ::, JSON Lines or Parquet file "
        "with a person, an item and a rating on each row."
    )
