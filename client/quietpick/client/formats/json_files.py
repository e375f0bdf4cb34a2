"""Exports in JSON: Trakt's, our own, and any list of flat objects."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from quietpick.client.entries import Entry, Kind
from quietpick.client.formats import backup
from quietpick.client.formats.archives import Document
from quietpick.client.formats.columns import MAX_TITLE, read_cells
from quietpick.client.formats.export import Choices
from quietpick.shared.errors import UserError
from quietpick.shared.text import identifiers, tables
from quietpick.shared.text.dates import dates_by_line
from quietpick.shared.titles.reference import Reference

_TRAKT_TYPES = ("episode", "season", "movie", "show")
_TRAKT_TIMES = ("rated_at", "last_watched_at", "watched_at", "listed_at")


def read_json(document: Document, choices: Choices) -> Iterable[Entry]:
    name = document.name
    try:
        content = json.loads(document.text)
    except (ValueError, RecursionError) as error:
        where = f", line {error.lineno}," if isinstance(error, json.JSONDecodeError) else ""
        raise UserError(
            f"{name}{where} is not valid JSON, or is nested too deeply. Export it again."
        ) from None
    if isinstance(content, dict) and backup.MARK in content:
        return backup.read_json(name, content)
    if not isinstance(content, list) or not all(isinstance(row, dict) for row in content):
        raise UserError(f"{name} is not a list of ratings. Give a Trakt or quietpick export.")
    rows = list(tables.at_most(enumerate(content, 1), name))
    if all(any(isinstance(row.get(kind), dict) for kind in _TRAKT_TYPES) for row in content):
        return _trakt(name, rows)
    keys = list({key: None for row in content[:100] for key in row})[:100]
    cells = ((n, ["" if row.get(k) is None else _text(row[k]) for k in keys]) for n, row in rows)
    return read_cells(name, tables.Layout("", tuple(map(tables.label, keys)), 0), cells, choices)


def _text(value: object) -> str:
    """Return a scalar as text that can be stored, and nothing for anything else."""
    text = str(value) if isinstance(value, str | int | float) else ""
    return text.encode(errors="replace").decode().strip()


def _trakt(name: str, rows: list[tuple[int, dict[str, Any]]]) -> Iterator[Entry]:
    texts = {n: _text(next(filter(None, map(row.get, _TRAKT_TIMES)), "")) for n, row in rows}
    times = dates_by_line(name, texts, None)
    for number, row in rows:
        kind = next(kind for kind in _TRAKT_TYPES if isinstance(row.get(kind), dict))
        item, whole = row[kind], kind in ("movie", "show")
        ids = item.get("ids") if isinstance(item.get("ids"), dict) else {}
        reference = Reference(
            " ".join(_text(item.get("title")).split())[:MAX_TITLE] or ("" if whole else kind),
            identifiers.year(_text(item.get("year"))),
            imdb=identifiers.number_id(_text(ids.get("imdb"))),
            # TMDB numbers films and television apart, and catalogues hold the films' numbers.
            tmdb=identifiers.number_id(_text(ids.get("tmdb"))) if kind == "movie" else "",
            medium="film" if whole else "episode",
        )
        rating, at = tables.parse_number(_text(row.get("rating"))), times.get(number)
        if row.get("rating") is None and ("listed_at" in row or texts[number] or "plays" in row):
            yield Entry(
                Kind.WATCHLIST if "listed_at" in row else Kind.SEEN,
                reference,
                at=at,
                source="trakt",
            )
        elif rating is not None and 1 <= rating <= 10:
            yield Entry(Kind.RATED, reference, rating, 1, 10, at, "trakt")
        else:
            raise UserError(
                f"{name}, entry {number} has no rating from 1 to 10, and no date on which it was "
                "watched or listed. Correct it, or remove it. Nothing was imported."
            )
