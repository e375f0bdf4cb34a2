"""CSV in which text stays text: an apostrophe keeps a spreadsheet from running it as a formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def csv_lines(names: Sequence[str], records: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """Yield the header, then a line for each record."""
    line = io.StringIO()
    writer = csv.writer(line, lineterminator="\n")
    for cells in chain([names], ([record.get(name) for name in names] for record in records)):
        writer.writerow(map(_guard, cells))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def unguard(cell: str) -> str:
    """Undo what `csv_lines` did to a cell."""
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell
