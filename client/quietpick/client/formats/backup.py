"""Restoring our own export, which `writers` wrote as JSON or CSV, without loss."""

import json
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from sys import intern
from typing import Any

from quietpick.client.entries import Entry, Kind, State
from quietpick.client.formats.export import Export, Table
from quietpick.client.reading import Choices
from quietpick.shared.errors import UserError
from quietpick.shared.text.dates import dates_by_line
from quietpick.shared.text.guarded_csv import unguard
from quietpick.shared.text.tables import label, parse_number
from quietpick.shared.titles.reference import Medium, Reference

MARK = "quietpick"
FORMAT = 2
MAX_ROWS = 500_000
"""More than one import may bring, since a library is the sum of many."""
FIELDS = (
    *("kind", *Reference._fields, "rating", "low", "high"),
    *("date", "source", "state", "anchor", "stored", "withdrawn", "rejected"),
)

_ANCHOR = "anchor."  # how the table names the fields of a JSON entry's anchor
_KNOWN = {label(name): name for name in (*FIELDS, MARK, *(_ANCHOR + name for name in FIELDS))}
_number = lru_cache(1024)(parse_number)


def is_backup(table: Table) -> bool:
    return MARK in map(label, table.header)


def read_backup(table: Table, choices: Choices) -> Export:
    fields = [_KNOWN.get(label(name), name) for name in table.header]
    entries: dict[int, Entry] = {}
    dates, stored = {}, {}
    rows = iter(table.rows)
    for line, cells in islice(rows, MAX_ROWS):
        texts = cells if table.unit == "entry" else map(unguard, cells)
        record = {field: text for field, text in zip(fields, texts, strict=True) if text}
        if not entries and (_number(record.get(MARK, "")) or 0) > FORMAT:
            raise UserError(f"{table.name} is from a newer quietpick. Upgrade to import it.")
        try:
            entries[line] = _entry(record)
        except (ValueError, KeyError, AttributeError, TypeError, RecursionError):
            raise UserError(
                f"{table.name}, {table.unit} {line} is not as quietpick wrote it: check its kind, "
                "rating and scale, or remove it. Nothing was imported."
            ) from None
        dates[line], stored[line] = (intern(record.get(name, "")) for name in ("date", "stored"))
    if next(rows, None):
        raise UserError(f"{table.name} has over {MAX_ROWS:,} rows. Split it.")
    at, since = (dates_by_line(table.name, texts, choices.dates) for texts in (dates, stored))
    restored = [
        entries.pop(line)._replace(at=at.get(line), stored=since.get(line, 0.0)) for line in dates
    ]
    unknown = [name for name in table.header if name.strip() and label(name) not in _KNOWN]
    return Export(table.name, "a quietpick backup", {}, unknown, None, restored)


def _entry(record: dict[str, str]) -> Entry:
    kind, state = Kind(record["kind"].lower()), State(record["state"].lower())
    rating, low, high = (_number(record.get(field, "")) for field in ("rating", "low", "high"))
    if kind is not Kind.RATED:
        rating = low = high = None
    elif rating is None or low is None or high is None or not low <= rating <= high or low == high:
        raise ValueError
    own = _reference(record)
    anchor = (
        _reference(json.loads(record["anchor"]))
        if "anchor" in record
        else _reference(record, _ANCHOR)
    )
    entry = Entry(kind, own, rating, low, high, None, intern(record.get("source", "")), state)
    if record.get("withdrawn", "").lower() == "true":
        entry = entry._replace(withdrawn=True)
    if "rejected" in record:
        entry = entry._replace(rejected=tuple(map(_reference, json.loads(record["rejected"]))))
    return entry._replace(anchor=own if anchor == own else anchor) if any(anchor) else entry


def _reference(record: Mapping[str, Any], prefix: str = "") -> Reference:
    fields: dict[str, Any] = {
        # Encoding refuses a lone surrogate, which JSON allows and the store does not.
        field: intern(str(value).encode().decode())
        for field in Reference._fields
        if (value := record.get(prefix + field))
    }
    fields["year"] = int(_number(fields.get("year", "")) or 0) or None
    fields["twin"] = fields.get("twin", "").lower() == "true"
    if "medium" in fields:
        fields["medium"] = Medium(fields["medium"].lower()).value
    return Reference(**fields)
