"""Writing records as JSON or CSV, in which text stays text."""

import csv
import io
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from quietpick.shared.terminal.program import printable

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def csv_text(names: Sequence[str], records: Iterable[Mapping[str, Any]]) -> str:
    """Write CSV in which an apostrophe keeps a spreadsheet from running a cell as a formula."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(names)
    for record in records:
        cells = (record.get(name) for name in names)
        writer.writerow(
            "'" * cell.startswith(_FORMULA_STARTS) + cell if isinstance(cell, str) else cell
            for cell in cells
        )
    return out.getvalue()


def unguard(cell: str) -> str:
    """Undo what `csv_text` did to a cell."""
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell


def print_json(content: object) -> None:
    print(json.dumps(content, indent=1 if sys.stdout.isatty() else None))


def print_csv(names: Sequence[str], records: Iterable[Mapping[str, Any]]) -> None:
    def flat(value: Any) -> Any:
        if isinstance(value, list | tuple):
            value = "; ".join(it["title"] if isinstance(it, dict) else str(it) for it in value)
        return printable(value) if isinstance(value, str) else value

    print(csv_text(names, ({k: flat(v) for k, v in record.items()} for record in records)), end="")
