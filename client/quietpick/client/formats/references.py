"""Reading which item a row is about."""

import re

from quietpick.client.formats import values
from quietpick.client.formats.services import PLAIN, Service
from quietpick.client.formats.services.quirks import Cells
from quietpick.shared.text import identifiers
from quietpick.shared.titles import spelling
from quietpick.shared.titles.people import given_name_first
from quietpick.shared.titles.reference import Medium, Reference

MAX_TITLE = 1000
_MAX_AUTHORS = 10_000

_IMDB_ID = re.compile(r"tt\d{7,8}")
_SURNAME_FIRST = re.compile(r"((le|la|de|du|van|von) )?[^ ,;|&]+, ?[^,;|&]+", re.I)


def reference_of(row: Cells, service: Service) -> Reference:
    """Raise ValueError, with the rest of a sentence, for a row that cannot be read."""
    title, other = spelling.tidy(row.get("title", "")), spelling.tidy(row.get("other_title", ""))
    if max(len(title), len(other), len(row.get("item_id", ""))) > MAX_TITLE:
        raise ValueError(f"a title or an id is over {MAX_TITLE:,} characters. Shorten it.")
    title, year = spelling.split_year(title)
    medium = values.medium_named(row.get("type", "")[:100]) or service.medium
    item_id, imdb = identifiers.own_id(row.get("item_id", "")), row.get("imdb", "")
    isbns = {identifiers.isbn(row[role]) for role in ("isbn", "isbn13") if role in row} - {""}
    reference = Reference(
        title,
        values.parse_year(row.get("year", "")[:100]) or year,
        other if other != title else "",
        _authors(row, service) if "author" in row or "more_authors" in row else "",
        identifiers.number_id(imdb or (item_id if _IMDB_ID.fullmatch(item_id) else "")),
        # TMDB numbers films and television apart, and catalogues hold the films' numbers.
        identifiers.number_id(row.get("tmdb", "")) if medium in ("", Medium.FILM) else "",
        identifiers.number_id(row.get("goodreads", "")),
        "|".join(sorted(isbns)),
        item_id,
        str(medium),
        directors=_names(row["directors"]) if "directors" in row else "",
        genres=_names(row["genres"]) if "genres" in row else "",
    )
    if title or other or item_id or isbns or reference.imdb or reference.goodreads:
        return reference
    if tmdb := identifiers.number_id(row.get("tmdb", "")):
        return reference if reference.tmdb else reference._replace(title=f"TMDB {medium} {tmdb}")
    raise ValueError("the row has no title and no id. Fill one in, or remove the row.")


def _authors(row: Cells, service: Service) -> str:
    first = row.get("author", "")
    if (service is PLAIN or service.is_collection) and _SURNAME_FIRST.fullmatch(first):
        first = given_name_first(first)
    names = f"{first},{row.get('more_authors', '')}"
    if len(names) > _MAX_AUTHORS:
        raise ValueError(f"the authors are over {_MAX_AUTHORS:,} characters. Shorten them.")
    return _names(names)


def _names(cell: str) -> str:
    return "|".join(filter(None, map(spelling.tidy, re.split("[,;|&]", cell[:_MAX_AUTHORS]))))
