"""Our own export, as JSON or CSV, which `import` restores without loss."""

import json
import math
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from quietpick.client.entries import Entry, Kind, State
from quietpick.client.formats.guarded_csv import unguard
from quietpick.client.render import csv_text
from quietpick.shared.errors import UserError
from quietpick.shared.release.model import Scale
from quietpick.shared.text.dates import DateOrder, dates_by_line
from quietpick.shared.text.tables import at_most, label, parse_number
from quietpick.shared.titles.reference import Reference

MARK = "quietpick"
FORMAT = 1

FIELDS = (
    "kind",
    *Reference._fields,
    "rating",
    "low",
    "high",
    "date",
    "source",
    "state",
    "anchor",
    "stored",
)


def _record(entry: Entry) -> dict[str, Any]:
    values = (entry.kind, *entry.reference, entry.rating, entry.low, entry.high, _moment(entry.at))
    rest = (
        entry.source,
        entry.state,
        entry.anchor and entry.anchor._asdict(),
        _moment(entry.stored),
    )
    return dict(zip(FIELDS, values + rest, strict=True))


def _moment(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat()


def as_json(entries: list[Entry]) -> str:
    content = {MARK: FORMAT, "entries": list(map(_record, entries))}
    return json.dumps(content, ensure_ascii=False, indent=1) + "\n"


def as_csv(entries: list[Entry]) -> str:
    records = [_record(entry) | {MARK: FORMAT} for entry in entries]
    for record in records:
        record["anchor"] = record["anchor"] and json.dumps(record["anchor"], separators=(",", ":"))
    return csv_text([*FIELDS, MARK], records)


def as_letterboxd(entries: list[Entry]) -> str:
    """Return each rated or seen film, with its latest rating, in Letterboxd's import format."""
    films: dict[object, Entry] = {}
    for entry in sorted(entries, key=lambda entry: entry.kind is Kind.RATED):
        if entry.kind in (Kind.RATED, Kind.SEEN) and entry.reference.medium in ("", "film"):
            films[entry.item_id or entry.reference] = entry
    records = []
    for entry in films.values():
        film, stars = entry.anchor or entry.reference, None
        if entry.rating is not None and entry.low is not None and entry.high is not None:
            stars = (
                math.floor(2 * Scale(0.5, 5).convert(entry.rating, entry.low, entry.high) + 0.5) / 2
            )
        imdb, day = film.imdb and f"tt{film.imdb:0>7}", (_moment(entry.at) or "")[:10]
        # Letterboxd escapes a straight quotation mark unlike other CSV; a curly one needs
        # no escape.
        records.append((film.title.replace('"', "\u201d"), film.year, imdb, film.tmdb, stars, day))
    names = ["Title", "Year", "imdbID", "tmdbID", "Rating", "WatchedDate"]
    return csv_text(names, [dict(zip(names, record, strict=True)) for record in records])


def read_json(name: str, content: dict[str, Any]) -> Iterator[Entry]:
    records = content.get("entries")
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise UserError(f"{name} has lost its list of entries. Export it again.")
    rows = [
        (n, record | {MARK: content[MARK]}) for n, record in at_most(enumerate(records, 1), name)
    ]
    return _read(name, "entry", rows, None)


def read_csv(
    name: str,
    names: tuple[str, ...],
    rows: Iterable[tuple[int, list[str]]],
    order: DateOrder | None,
) -> Iterator[Entry]:
    fields = [{label(field): field for field in FIELDS}.get(name, name) for name in names]
    records = [
        (n, dict(zip(fields, map(unguard, cells), strict=True))) for n, cells in at_most(rows, name)
    ]
    return _read(name, "line", records, order)


def _read(
    name: str, unit: str, records: list[tuple[int, dict[str, Any]]], order: DateOrder | None
) -> Iterator[Entry]:
    at, stored = (
        dates_by_line(name, {n: str(record.get(field) or "") for n, record in records}, order)
        for field in ("date", "stored")
    )
    for number, record in records:
        if (_number(record[MARK]) or 0) > FORMAT:
            raise UserError(f"{name} is from a newer quietpick. Upgrade quietpick to import it.")
        try:
            yield _entry(record)._replace(at=at.get(number), stored=stored.get(number, 0.0))
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise UserError(
                f"{name}, {unit} {number} is not as `export` wrote it: check its kind, rating and "
                "scale, or remove it. Nothing was imported."
            ) from None


def _number(value: object) -> float | None:
    return parse_number(str(value))


def _reference(record: dict[str, Any]) -> Reference:
    year = _number(record.get("year"))
    texts = {field: str(record.get(field) or "").encode().decode() for field in Reference._fields}
    values: dict[str, Any] = {"year": int(year) if year else None}
    values["twin"] = texts["twin"].lower() == "true"
    return Reference._make((texts | values).values())


def _entry(record: dict[str, Any]) -> Entry:
    kind, anchor = Kind(record["kind"].lower()), record.get("anchor")
    anchor = json.loads(anchor) if anchor and isinstance(anchor, str) else anchor
    rating, low, high = (_number(record.get(field)) for field in ("rating", "low", "high"))
    if kind is not Kind.RATED:
        rating = low = high = None
    elif rating is None or low is None or high is None or not low <= rating <= high or low == high:
        raise ValueError
    source, state = str(record["source"]).encode().decode(), State(record["state"].lower())
    return Entry(
        kind,
        _reference(record),
        rating,
        low,
        high,
        None,
        source,
        state,
        None,
        _reference(anchor) if anchor else None,
    )
