"""Turning a document into tables of text cells, whether it is CSV, a workbook, JSON or XML."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from quietpick.client.formats.archives import Document
from quietpick.client.formats.values import parse_rating
from quietpick.shared.errors import UserError
from quietpick.shared.text import tables
from quietpick.shared.text.tables import Layout

MAX_COLUMNS = 256
MAX_NODES = 2_000_000
"""The most objects and lists in JSON, or elements in XML."""

Rows = Iterable[tuple[int, list[str]]]
Record = dict[str, Any]
Recogniser = Callable[[tuple[str, ...]], int]
"""Scores a line's labels as a header: 0 if it has no column of titles or ids."""

_JSON_START = re.compile(rb'\s*(\{|\[\s*[{\["\]])')
_XML_START = re.compile(rb"\s*<[?!a-zA-Z]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_SIMKL_LISTS = {"movies", "shows", "anime"}
_MAX_KEY = 200
_MOST_GAPS = 4
"""A title, such as "3,2,1... Go", has no more commas than this without a space."""


class Table(NamedTuple):
    """`header` is as the file spells it. Each row has its number, and a cell for each column."""

    name: str
    header: Sequence[str]
    rows: Rows
    unit: str = "line"


def tables_of(document: Document, recognised: Recogniser) -> tuple[list[Table], list[str]]:
    """Return a document's tables, and the names of a workbook's other sheets."""
    name, content = document.name, document.content
    if document.is_workbook:
        from quietpick.client.formats.workbooks import sheets

        texts = sheets(name, content)
        known = [sheet for sheet, text in texts.items() if _layout(text, recognised)]
        read = known or list(texts)[:1]
        found = [_from_text(sheet, texts[sheet].encode(), recognised) for sheet in read]
        return [it._replace(unit="row") for it in found], [it for it in texts if it not in read]
    if not content or content.isspace():
        raise UserError(f"{name} is empty. Export or save it again.")
    if _JSON_START.match(content):
        return [_from_json(name, content)], []
    if _XML_START.match(content):
        return [_from_xml(name, content)], []
    return [_from_text(name, content, recognised)], []


def _stream(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8")


def _from_text(name: str, content: bytes, recognised: Recogniser) -> Table:
    top = _stream(content).read(tables.MAX_CELL)
    layout = _layout(top, recognised) or _unknown_header(name, top)

    _check_width(name, layout.header)

    def lines() -> Iterator[str]:
        return islice(_stream(content), layout.skip, None)

    rows = tables.rows_of(lines(), tables.settle_quoting(lines, layout, name), name)
    return Table(name, layout.header, _body(rows, layout, name))


def _layout(text: str, recognised: Recogniser) -> Layout | None:
    return tables.find_header(text, recognised) or _without_header(text)


def _without_header(text: str) -> Layout | None:
    """Accept rows of a title, perhaps a year, and a rating, which need no header to be clear."""
    lines = [line for line in tables.top_lines(text) if line.strip(" ,;\t\n")]
    for separator in tables.SEPARATORS:
        rows = [[cell.strip() for cell in tables.split(line, separator)] for line in lines]
        if not rows or not all(len(row) > 1 and parse_rating(row[-1]) for row in rows):
            continue
        named = any(tables.parse_number(row[0]) is None for row in rows)
        if named and {len(row) for row in rows} == {2}:
            return Layout(separator, ("title", "rating"), 0)
        if named and all(len(row) == 3 and re.fullmatch(r"(\d{4})?", row[1]) for row in rows):
            return Layout(separator, ("title", "year", "rating"), 0)
    return None


def _unknown_header(name: str, text: str) -> Layout:
    """Take the first line with the most words for cells, so that an error can name them."""
    layout = tables.find_header(text, lambda labels: sum(it[:1].isalpha() for it in labels))
    if layout and layout.separator != " " and len(layout.header) > 1:
        return layout
    if re.match(r'\s*"[^"\n]*[,;][^\n]*"[,;\s]*\n', text):
        raise _undivided(name)
    raise UserError(
        f"{name} is not an export that quietpick knows: no header names a column of "
        "titles or ids. Add a first line such as: title,year,rating"
    )


def _undivided(where: str) -> UserError:
    return UserError(
        f"{where} has a whole row in one quoted cell, as a spreadsheet saves a file that it could "
        "not divide. Import the file as it was exported."
    )


def _body(rows: Rows, layout: Layout, name: str) -> Rows:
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


def _from_json(name: str, data: bytes) -> Table:
    _check_nodes(name, data.count(b"{") + data.count(b"["))
    try:
        content = json.loads(_as_ascii(data), object_hook=_flat)
    except (ValueError, RecursionError) as error:
        where = f", line {error.lineno}," if isinstance(error, json.JSONDecodeError) else ""
        raise UserError(
            f"{name}{where} is not valid JSON, or is nested too deeply. Export it again."
        ) from None
    shared = {}
    if isinstance(content, dict) and "quietpick" in content:
        shared = {"quietpick": str(content["quietpick"])}
        content = content.get("entries", [{}])  # a newer format may have none, and is named so
    elif isinstance(content, dict) and content and content.keys() <= _SIMKL_LISTS:
        content = [row for rows in content.values() for row in rows]
    if not isinstance(content, list) or not all(isinstance(row, dict) for row in content):
        raise UserError(f"{name} is not a list of ratings or titles. Export it again.")
    return _from_records(name, content, shared)


def _as_ascii(data: bytes) -> str:
    """Write JSON with its own escapes, which Python holds in one byte a character."""
    stream, escaped = _stream(data), bytearray()
    while piece := stream.read(2**20):
        escaped += _NOT_ASCII.sub(lambda found: json.dumps(found[0])[1:-1], piece).encode()
    return escaped.decode()


def _flat(nested: Record) -> Record:
    """Make {"movie": {"year": 1995}} into {"movie.year": "1995"}. Nulls and blanks are dropped."""
    flat: Record = {}
    for key, value in nested.items():
        if len(key) > _MAX_KEY:
            raise ValueError
        if isinstance(value, dict):
            flat |= {sys.intern(f"{key}.{inner}"): cell for inner, cell in value.items()}
        elif isinstance(value, list):
            flat[key] = value
        elif value is not None and value != "":
            # Most cells recur, and one copy of each halves the memory that a backup takes.
            flat[key] = sys.intern(_storable(str(value)))
    if len(flat) > MAX_COLUMNS:
        raise ValueError
    return flat


def _storable(text: str) -> str:
    """Trim a text, and replace the lone surrogates that JSON allows."""
    return (text if text.isascii() else text.encode(errors="replace").decode()).strip()


def _from_xml(name: str, data: bytes) -> Table:
    from defusedxml import ElementTree

    _check_nodes(name, data.count(b"</") + data.count(b"/>"))
    records = []
    try:
        for _, element in ElementTree.iterparse(_stream(data.lstrip()), forbid_dtd=True):
            if element.tag in ("anime", "manga"):
                records.append({cell.tag: (cell.text or "").strip() for cell in element})
                element.clear()
        is_known = element.tag == "myanimelist"
    except (ElementTree.ParseError, ValueError):
        is_known = False
    if not is_known:
        raise UserError(
            f"{name} is a web page, damaged XML, or XML that MyAnimeList did not write. "
            "Export it again, as CSV if you can."
        )
    return _from_records(name, records, {})


def _check_width(name: str, header: Sequence[str]) -> None:
    if len(header) > MAX_COLUMNS:
        raise UserError(f"{name} has over {MAX_COLUMNS} columns. Keep those that matter.")


def _check_nodes(name: str, count: int) -> None:
    if count > MAX_NODES:
        raise UserError(
            f"{name} has over {MAX_NODES:,} parts, which is more than one person's history. "
            "Check that it is the right file, or split it."
        )


def _from_records(name: str, records: list[Record], shared: Record) -> Table:
    keys = list({key: None for record in (*records, shared) for key in record})
    _check_width(name, keys)

    def rows() -> Iterator[tuple[int, list[str]]]:
        records.reverse()
        for number in range(1, len(records) + 1):
            record = records.pop() | shared  # each is freed once it is read
            yield number, [_cell(record[key]) if key in record else "" for key in keys]

    return Table(name, [_storable(key) for key in keys], rows(), "entry")


def _cell(value: str | list[Any]) -> str:
    if isinstance(value, str):
        return value
    return _storable("|".join(part for part in value if isinstance(part, str)))
