"""Turning a document into tables of text cells, whatever its format."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from quietpick.client.formats.documents import lists, records
from quietpick.client.formats.documents.archives import SQLITE, Document
from quietpick.client.formats.export import Table
from quietpick.client.formats.values import parse_rating
from quietpick.shared.errors import UserError
from quietpick.shared.text import tables
from quietpick.shared.text.tables import Layout, NumberedRow

Recogniser = Callable[[tuple[str, ...]], int]
"""Scores a line's labels as a header: 0 if it has no column of titles or ids."""

_JSON_START = re.compile(rb'\s*(\{|\[\s*[{\["\]])')
_XML_START = re.compile(rb"\s*<[?!a-zA-Z]")
_MOST_GAPS = 4
"""A title, such as "3,2,1... Go", has no more commas than this without a space."""
_HEADING_LINES = 3
"""Further down, a line that says only "Film" or "Name" is a title in a list, and no header."""


def tables_of(document: Document, recognised: Recogniser) -> tuple[list[Table], list[str]]:
    """Return a document's tables, and the names of a workbook's other sheets."""
    name, content = document.name, document.content
    if document.is_workbook:
        from quietpick.client.formats.documents.workbooks import sheets

        texts = sheets(name, content)
        known = [sheet for sheet, text in texts.items() if _layout(text, recognised)]
        read = known or list(texts)[:1]
        found = [_from_text(sheet, texts[sheet].encode(), recognised) for sheet in read]
        return [table._replace(unit="row") for table in found], [
            one for one in texts if one not in read
        ]
    if not content or content.isspace():
        raise UserError(f"{name} is empty. Export or save it again.")
    if content.startswith(SQLITE):
        from quietpick.client.formats.collections import calibre

        return [calibre.from_bytes(name, content)], []
    if _JSON_START.match(content):
        return [records.from_json(name, content)], []
    if _XML_START.match(content):
        return [records.from_xml(name, content)], []
    return [_from_text(name, content, recognised)], []


def _from_text(name: str, content: bytes, recognised: Recogniser) -> Table:
    top = records.as_text(content).read(tables.MAX_CELL)
    if lists.is_criticker_text(top):
        return lists.criticker_text(name, records.as_text(content))
    layout = _layout(top, recognised) or _unknown_header(name, top)
    if layout is None:
        return lists.titles(name, records.as_text(content))
    records.check_width(name, layout.header)

    def lines() -> Iterator[str]:
        return islice(records.as_text(content), layout.skip, None)

    rows = tables.rows_of(lines(), tables.settle_quoting(lines, layout, name), name)
    return Table(name, layout.header, _body(rows, layout, name))


def _layout(text: str, recognised: Recogniser) -> Layout | None:
    layout = tables.find_header(text, recognised)
    return layout if layout and not _is_a_title(layout, text) else _without_header(text)


def _is_a_title(layout: Layout, text: str) -> bool:
    """Say whether a line that looks like a header is a title in a list, such as The Jungle Book."""
    lines = tables.top_lines(text)
    if len(layout.header) == 1:
        return sum(not line.isspace() for line in lines[: layout.skip]) > _HEADING_LINES
    below = [line for line in lines[layout.skip :] if not line.isspace()]
    if layout.separator == " ":
        return not _are_rows(layout, below) or not any(map(str.isdigit, "".join(below)))
    return bool(below) and not any(layout.separator in line for line in below) and layout.skip > 1


def _are_rows(layout: Layout, lines: list[str]) -> bool:
    """Say whether most of the lines have as many cells as the header."""
    widths = [len(tables.split(line, layout.separator)) for line in lines]
    return 2 * widths.count(len(layout.header)) > len(widths)


def _without_header(text: str) -> Layout | None:
    """Accept rows of a title, perhaps a year, and a rating, which need no header to be clear."""
    lines = [line for line in tables.top_lines(text) if line.strip(" ,;\t\n")]
    for separator in tables.SEPARATORS:
        rows = [[cell.strip() for cell in tables.split(line, separator)] for line in lines]
        if not rows or not all(len(row) > 1 and parse_rating(row[-1]) for row in rows):
            continue
        named = any(tables.parse_number(row[0]) is None for row in rows)
        if named and all(len(row) == 2 and re.fullmatch(r"(18|19|20)\d\d", row[1]) for row in rows):
            return Layout(separator, ("title", "year"), 0)
        if named and {len(row) for row in rows} == {2}:
            return Layout(separator, ("title", "rating"), 0)
        if named and all(len(row) == 3 and re.fullmatch(r"(\d{4})?", row[1]) for row in rows):
            return Layout(separator, ("title", "year", "rating"), 0)
    return None


def _unknown_header(name: str, text: str) -> Layout | None:
    """Take the first line with words for cells, if most lines have as many cells as it has."""
    if re.match(r'\s*"[^"\n]*[,;]\S[^\n]*"[,;\s]*\n', text):
        raise _undivided(name)
    lines = [line for line in tables.top_lines(text) if not line.isspace()]
    for separator in tables.SEPARATORS:
        for skip, line in enumerate(tables.top_lines(text), 1):
            layout = Layout(separator, tuple(tables.split(line, separator)), skip)
            words = sum(label[:1].isalpha() for label in layout.names)
            is_prose = separator == "," and ", " in line
            if words and len(layout.header) > 1 and not is_prose and _are_rows(layout, lines):
                return layout
    return None


def _undivided(where: str) -> UserError:
    return UserError(
        f"{where} has a whole row in one quoted cell, as a spreadsheet saves a file that it could "
        "not divide. Import the file as it was exported."
    )


def _body(rows: Iterable[NumberedRow], layout: Layout, name: str) -> Iterator[NumberedRow]:
    """Leave out a repeated header, and divide a row that a spreadsheet has saved as one cell."""
    labels, separator = layout.names, layout.separator
    gap = re.compile(rf"(?:,|{re.escape(separator)})\S")  # a title has a space after its comma
    for line, cells in rows:
        if len(cells) > 2 and not any(cells[1:]) and (gaps := gap.findall(cells[0])):
            parts = [part.strip() for part in tables.split(cells[0], separator)]
            if len(parts) == len(cells):
                cells = parts
            elif len(gaps) > _MOST_GAPS:
                raise _undivided(f"{name}, line {line}")
        if tables.label(cells[0]) != labels[0] or tuple(map(tables.label, cells)) != labels:
            yield line, cells
