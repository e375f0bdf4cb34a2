"""Writing a library out. Each writer yields its text piece by piece, to be saved as UTF-8."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from quietpick.client.entries import Entry, Kind
from quietpick.client.formats.backup import FIELDS, FORMAT, MARK
from quietpick.shared.release.model import Scale
from quietpick.shared.text.guarded_csv import csv_lines
from quietpick.shared.titles.reference import Reference

_LETTERBOXD_COLUMNS = ("Title", "Year", "imdbID", "tmdbID", "Rating", "WatchedDate")
_compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def as_json(entries: Iterable[Entry]) -> Iterator[str]:
    """Write a backup, with an entry on each line."""
    yield f'{{"{MARK}":{FORMAT},"entries":['
    for count, entry in enumerate(entries):
        yield (",\n" if count else "\n") + _compact(_record(entry))
    yield "\n]}\n"


def as_csv(entries: Iterable[Entry]) -> Iterator[str]:
    """Write a backup as a table."""
    records = (
        record | {"anchor": record["anchor"] and _compact(record["anchor"]), MARK: FORMAT}
        for record in map(_record, entries)
    )
    return csv_lines([*FIELDS, MARK], records)


def as_letterboxd(entries: Iterable[Entry]) -> Iterator[str]:
    """Write each rated or seen film, with its latest rating, in Letterboxd's import format."""
    films: dict[object, Entry] = {}
    for entry in entries:
        is_film = (entry.anchor or entry.reference).medium in ("", "film")
        if entry.kind in (Kind.RATED, Kind.SEEN) and is_film and not entry.withdrawn:
            film = entry.item_id or entry.reference
            if entry.kind is Kind.RATED or films.get(film, entry).kind is Kind.SEEN:
                films[film] = entry
    return csv_lines(_LETTERBOXD_COLUMNS, map(_letterboxd_record, films.values()))


WRITERS: dict[str, Callable[[Iterable[Entry]], Iterator[str]]] = {
    "json": as_json,
    "csv": as_csv,
    "letterboxd": as_letterboxd,
}


def _record(entry: Entry) -> dict[str, Any]:
    record: dict[str, Any] = {
        "kind": entry.kind,
        "title": entry.reference.title,
        "year": entry.reference.year,
        **_filled(entry.reference),
        "rating": entry.rating,
        "low": entry.low,
        "high": entry.high,
        "date": _moment(entry.at),
        "source": entry.source,
        "state": entry.state,
        "anchor": entry.anchor and _filled(entry.anchor),
        "stored": _moment(entry.stored),
    }
    if entry.withdrawn:
        record["withdrawn"] = True
    if entry.rejected is not None:
        record["rejected"] = _compact(list(map(_filled, entry.rejected)))
    return record


def _filled(reference: Reference) -> dict[str, Any]:
    return {field: value for field, value in reference._asdict().items() if value}


def _moment(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat()


def _letterboxd_record(entry: Entry) -> dict[str, Any]:
    film, stars = entry.anchor or entry.reference, entry.rating_on(Scale(0.5, 5))
    return {
        # Letterboxd escapes a straight quotation mark unlike other CSV; a curly one needs none.
        "Title": film.title.replace('"', "\u201d"),
        "Year": film.year,
        "imdbID": film.imdb and f"tt{film.imdb:0>7}",
        "tmdbID": film.tmdb,
        "Rating": stars and math.floor(2 * stars + 0.5) / 2,
        "WatchedDate": (_moment(entry.at) or "")[:10],
    }
