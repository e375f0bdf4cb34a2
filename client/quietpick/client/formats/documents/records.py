"""Turning JSON and XML into tables of text cells."""

import io
import json
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from quietpick.client.formats.collections import servers
from quietpick.client.formats.export import Table
from quietpick.shared.errors import UserError

MAX_COLUMNS = 256
MAX_NODES = 2_000_000
"""The most objects and lists in JSON, or elements in XML."""

_Fields = dict[str, Any]

_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_SIMKL_LISTS = {"movies", "shows", "anime"}
_MAX_KEY = 200


def as_text(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8")


def from_json(name: str, data: bytes) -> Table:
    _check_nodes(name, data.count(b"{") + data.count(b"["))
    try:
        content = json.loads(_as_ascii(data), object_hook=_flat)
    except (ValueError, RecursionError) as error:
        where = f", line {error.lineno}," if isinstance(error, json.JSONDecodeError) else ""
        raise UserError(
            f"{name}{where} is not valid JSON, or is nested too deeply. Export it again."
        ) from None
    if isinstance(content, dict) and (table := servers.from_json(name, content)):
        return table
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
    stream, escaped = as_text(data), bytearray()
    while piece := stream.read(2**20):
        escaped += _NOT_ASCII.sub(lambda found: json.dumps(found[0])[1:-1], piece).encode()
    return escaped.decode()


def _flat(nested: _Fields) -> _Fields:
    """Make {"movie": {"year": 1995}} into {"movie.year": "1995"}. Nulls and blanks are dropped."""
    flat: _Fields = {}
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


def from_xml(name: str, data: bytes) -> Table:
    from quietpick.client.formats.documents import markup

    _check_nodes(name, data.count(b"</") + data.count(b"/>"))
    records = []
    for element in markup.elements(name, data):
        if element.tag in ("anime", "manga"):
            records.append({cell.tag: (cell.text or "").strip() for cell in element})
            element.clear()
    if element.tag == "MediaContainer":
        return servers.from_plex_xml(name, element)
    if element.tag != "myanimelist":
        raise markup.unknown(name)
    return _from_records(name, records, {})


def check_width(name: str, header: Sequence[str]) -> None:
    if len(header) > MAX_COLUMNS:
        raise UserError(f"{name} has over {MAX_COLUMNS} columns. Keep those that matter.")


def _check_nodes(name: str, count: int) -> None:
    if count > MAX_NODES:
        raise UserError(
            f"{name} has over {MAX_NODES:,} parts, which is more than one person's history. "
            "Check that it is the right file, or split it."
        )


def _from_records(name: str, records: list[_Fields], shared: _Fields) -> Table:
    keys = list({key: None for record in (*records, shared) for key in record})
    check_width(name, keys)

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
