"""An .xlsx workbook, whose sheets are read as the CSV that a spreadsheet would save."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import islice
from typing import Any

import openpyxl

from quietpick.client.formats.documents.archives import MAX_BYTES, too_large
from quietpick.shared.errors import UserError

_MAX_SHEETS = 50
_LAST_ROW = 2**20  # the format's own limit


def sheets(name: str, data: bytes) -> dict[str, str]:
    """Return the text of each visible sheet that has any. Of several, each has its own name."""
    texts: dict[str, str] = {}
    try:
        with warnings.catch_warnings(action="ignore"):  # they are about styles and extensions
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            with closing(book):
                if len(book.worksheets) > _MAX_SHEETS:
                    raise UserError(f"{name} has over {_MAX_SHEETS} sheets. Save one as CSV.")
                for sheet in book.worksheets:
                    if sheet.sheet_state == "visible":
                        # Some programs write a wrong size, which would cut rows off.
                        sheet.reset_dimensions()
                        room = MAX_BYTES - sum(map(len, texts.values()))
                        rows = islice(sheet.iter_rows(), _LAST_ROW)
                        texts[sheet.title] = _as_csv(name, rows, room)
    except (UserError, MemoryError):
        raise
    except Exception:  # openpyxl raises whatever its parsers do
        raise UserError(f"{name} is a damaged workbook. Save it again, or as CSV.") from None
    texts = {title: text for title, text in texts.items() if text}
    if not texts:
        raise UserError(f"{name} is empty. Export or save it again.")
    return {f"{name}/{title}" if len(texts) > 1 else name: text for title, text in texts.items()}


def _as_csv(name: str, rows: Iterable[Sequence[Any]], room: int) -> str:
    """A workbook stores a repeated text once, and no empty cell, so its size is checked here."""
    filled = {}
    for at, row in enumerate(rows):
        cells = ["" if cell.value is None else _text(cell) for cell in row]
        room -= len(cells) + sum(map(len, cells))
        if room < 0:
            raise too_large(name, MAX_BYTES)
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            filled[at] = cells
    lines = (filled.get(at, [""]) for at in range(max(filled, default=-1) + 1))
    if not any(len(cells) > 1 for cells in filled.values()):
        # A CSV that the spreadsheet did not divide has each line whole in the first column.
        return "\n".join(cells[0] for cells in lines)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()


def _text(cell: Any) -> str:
    value = cell.value
    if type(value) in (int, float) and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
        return f"{100 * value:.12g}%"  # 85% is stored as 0.85
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return " ".join(str(value).splitlines())
