"""Turning a saved Wikidata query, which has many rows for each item, into a plain table."""

import csv
import io
import re
from collections import defaultdict
from itertools import islice
from typing import NamedTuple

from quietpick.server.corpus.source import TableSummary
from quietpick.shared.errors import UserError
from quietpick.shared.text import tables
from quietpick.shared.text.tables import Layout
from quietpick.shared.titles.spelling import tidy

CREDIT = "Details from Wikidata (https://www.wikidata.org), under CC0."

_SUBJECTS = ("item", "film", "movie", "book", "work")
_NAMES = {
    "title": (*(f"{name}label" for name in _SUBJECTS), "title"),
    "aliases": (*(f"{name}altlabel" for name in _SUBJECTS), "alias", "originaltitle"),
    "year": ("year", "date", "publicationdate", "releasedate", "released"),
    "imdb": ("imdb", "imdbid"),
    "tmdb": ("tmdb", "tmdbid"),
    "isbn13": ("isbn13", "isbn"),
    "directors": ("director", "directors"),
    "writers": ("writer", "writers", "screenwriter", "screenwriters"),
    "cast": ("cast", "actor", "actors", "castmember"),
    "authors": ("author", "authors"),
    "genres": ("genre", "genres"),
    "keywords": ("keyword", "keywords", "subject", "mainsubject"),
    "series": ("series",),
    "series_position": ("seriesposition", "ordinal"),
    "language": ("language", "originallanguage"),
    "runtime": ("runtime", "duration"),
    "description": (*(f"{name}description" for name in _SUBJECTS), "description"),
    "url": ("url", "article"),
    "votes": ("votes", "sitelinks"),
}
_LISTS = ("aliases", "directors", "writers", "cast", "authors", "genres", "keywords")
_ENTITY = re.compile(r"<?https?://www\.wikidata\.org/entity/(Q[0-9]+)>?")
# An entity with no label in the query's languages comes as its id; an unknown value as an address.
_NAMELESS = re.compile(r"Q[0-9]{3,}|<?https?://www\.wikidata\.org/(entity|\.well-known)/.*")
_YEAR = re.compile(r"(?<![0-9])[0-9]{4}(?![0-9])")
_SAMPLE_ROWS = 20


class Plain(NamedTuple):
    text: str
    source: TableSummary


def as_plain_table(text: str, name: str) -> Plain | None:
    """Return a table with one row for each item, or None if `text` is not from Wikidata."""
    layout = tables.find_header(text, lambda names: len(_columns(Layout("", names, 0))))
    if layout is None or "www.wikidata.org/entity/" not in text[: tables.MAX_CELL]:
        return None
    subject = layout.find(*_SUBJECTS)
    if subject is None:
        return None
    top = islice(tables.read_rows(text, layout, name), _SAMPLE_ROWS)
    if not any(_ENTITY.fullmatch(row[subject]) for _, row in top):
        return None
    columns = _columns(layout)
    facts: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for line, row in tables.read_rows(text, layout, name):
        entity = _ENTITY.fullmatch(row[subject])
        if entity is None:
            raise UserError(
                f"{name}, line {line} names no Wikidata item, as when a query runs out of time. "
                "Ask for fewer items, and save the result again."
            )
        for role, at in columns.items():
            cell = tidy(row[at])
            values = cell.split("|") if role in _LISTS else [cell]
            facts[entity[1]][role].update(v for v in values if v and not _NAMELESS.fullmatch(v))
    plain = io.StringIO()
    writer = csv.writer(plain, quoting=csv.QUOTE_ALL)
    writer.writerow(["item_id", *columns])
    for key, known in facts.items():
        writer.writerow([key, *(_cell(role, known[role]) for role in columns)])
    return Plain(plain.getvalue(), TableSummary.of(name, layout, {"id": subject, **columns}))


def _columns(layout: Layout) -> dict[str, int]:
    """Prefer `directorLabel`, which holds a name, to `director`, which may hold an address."""
    places = {
        role: layout.find(*(f"{name}label" for name in names), *names)
        for role, names in _NAMES.items()
    }
    return {role: at for role, at in places.items() if at is not None}


def _cell(role: str, values: set[str]) -> str:
    """A query's rows come in no fixed order, so sort them. The first release gives the year."""
    if role == "year":
        values = {found[0] for value in values if (found := _YEAR.search(value))}
    elif role == "genres":
        values = {(genre[0].upper() + genre[1:]).removesuffix(" film") for genre in values}
    return "|".join(sorted(values)) if role in _LISTS else min(values, default="")
