"""Tables of titles or ids: each service's CSV, and any that a person typed."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import NamedTuple

from quietpick.client.entries import Entry, Kind
from quietpick.client.formats import backup
from quietpick.client.formats.archives import Document
from quietpick.client.formats.export import Choices
from quietpick.shared.errors import UserError
from quietpick.shared.release.model import Scale
from quietpick.shared.text import identifiers, tables
from quietpick.shared.text.dates import dates_by_line
from quietpick.shared.text.tables import Layout, parse_number
from quietpick.shared.titles import spelling
from quietpick.shared.titles.reference import Reference

MAX_TITLE = 1000
DIARY = "letterboxd diary"

_NAMES = {
    "title": ("title", "name", "film", "movie", "book", "movietitle", "filmtitle", "booktitle"),
    "other_title": ("originaltitle",),
    "year": ("year", "originalpublicationyear", "releaseyear"),
    "author": ("author", "authors"),
    "more_authors": ("additionalauthors",),
    "imdb": ("const", "imdbid", "imdb", "tconst"),
    "tmdb": ("tmdbid", "tmdb"),
    "goodreads": ("goodreadsid", "goodreadsbookid"),
    "isbn": ("isbn", "isbnuid", "isbn10"),
    "isbn13": ("isbn13",),
    "item_id": ("itemid", "movieid", "bookid", "id", "item"),
    "rating": (
        "yourrating",
        "yourated",
        "myrating",
        "starrating",
        "rating",
        "rating10",
        "score",
        "stars",
        "myscore",
    ),
    "date": (
        "daterated",
        "ratedat",
        "watcheddate",
        "dateread",
        "lastdateread",
        "datewatched",
        "watched",
    ),
    "added": ("date", "created", "dateadded", "timestamp"),
    "type": ("titletype", "type"),
    "shelf": ("exclusiveshelf", "readstatus"),
    "person": ("userid",),
}
_NAMING = ("title", "other_title", "imdb", "tmdb", "goodreads", "isbn", "isbn13", "item_id")
_EPISODE = re.compile(
    "[eé]pis[oó]d|epizod|folge|odcinek|aflevering|avsnitt|afsnit|jakso|bölüm|эпизод|एपिसोड|エピソード|에피소드|剧集",
    re.I,
)
_STARTED = re.compile("^read$|reading|finish|dnf|abandon|paused")
_OUT_OF = re.compile(r"(.+?) ?(?:/|out of) ?(\d{1,3})")


class Service(NamedTuple):
    """Who wrote a table. `unrated` is what a row without a rating means, if the table says."""

    name: str
    medium: str = ""
    scale: Scale | None = None
    unrated: Kind | None = None


def read_table(document: Document, choices: Choices) -> Iterable[Entry]:
    layout = tables.find_header(document.text, _recognised) or _headless(document)
    rows = tables.read_rows(document.text, layout, document.name)
    if backup.MARK in layout.names:
        return backup.read_csv(document.name, layout.names, rows, choices.dates)
    return read_cells(document.name, layout, rows, choices)


def _recognised(names: tuple[str, ...]) -> int:
    roles = {role for role, known in _NAMES.items() if not set(known).isdisjoint(names)}
    return 0 if roles.isdisjoint(_NAMING) else len(roles)


def _headless(document: Document) -> Layout:
    """Accept rows of a title, perhaps a year, and a rating, which need no header to be clear."""
    lines = [line for line in tables.top_lines(document.text) if line.strip(" ,;\t\n")]
    for separator in tables.SEPARATORS:
        rows = [tables.split(line, separator) for line in lines]
        if not rows or not all(len(row) > 1 and _rating(row[-1].strip()) for row in rows):
            continue
        named = any(parse_number(row[0]) is None for row in rows)
        if named and {len(row) for row in rows} == {2}:
            return Layout(separator, ("title", "rating"), 0)
        if named and all(len(r) == 3 and re.fullmatch(r"(\d{4})?", r[1].strip()) for r in rows):
            return Layout(separator, ("title", "year", "rating"), 0)
    raise UserError(
        f"{document.name} is not an export that quietpick knows: no header names a column of "
        "titles or ids. Add a first line such as: title,year,rating"
    )


def _service(name: str, names: set[str]) -> Service:
    stem = PurePath(name).stem.lower()
    by_name = Kind.WATCHLIST if re.search("watchlist|wishlist", stem) else None
    by_name = by_name or (Kind.SEEN if re.search("watched|seen", stem) else None)
    if "const" in names:
        return Service("imdb", "film", Scale(1, 10), Kind.WATCHLIST)
    if "letterboxduri" in names or {"watcheddate", "imdbid"} <= names:
        kind = DIARY if {"watcheddate", "rewatch"} <= names else "letterboxd"
        scale = Scale(1, 10) if "rating10" in names and "rating" not in names else Scale(0.5, 5)
        return Service(kind, "film", scale, by_name)
    if "exclusiveshelf" in names or {"bookid", "myrating"} <= names:
        return Service("goodreads", "book", Scale(1, 5))
    if {"readstatus", "starrating"} <= names:
        return Service("storygraph", "book", Scale(0, 5))
    if {"movieid", "imdbid", "averagerating"} <= names:
        return Service("movielens", "film", Scale(0.5, 5), by_name)
    return Service("table", unrated=by_name)


def read_cells(
    name: str, layout: Layout, rows: Iterable[tuple[int, list[str]]], choices: Choices
) -> Iterator[Entry]:
    service = _service(name, set(layout.names))
    columns = {
        role: at for role, known in _NAMES.items() if (at := layout.find(*known)) is not None
    }
    if service.name == "goodreads" and "item_id" in columns:
        columns["goodreads"] = columns.pop("item_id")
    if columns.keys().isdisjoint(_NAMING):
        raise UserError(f"{name} has no titles or ids. Give each row a title and a rating.")
    unrated = choices.unrated or service.unrated or (Kind.SEEN if "rating" in columns else None)
    if unrated is None and "shelf" not in columns:
        raise UserError(
            f"{name} has no column named rating. Name one so, or say what the list is "
            "with --as seen, --as watchlist or --as hidden."
        )
    table = [
        (line, {role: cells[at] for role, at in columns.items() if cells[at]})
        for line, cells in tables.at_most(rows, name)
        if tables.label(cells[0]) != layout.names[0]
        or tuple(map(tables.label, cells)) != layout.names
    ]
    table = [(line, cells) for line, cells in table if cells]
    if len({cells.get("person") for _, cells in table}) > 1:
        raise UserError(f"{name} holds several people's ratings. Keep only your own rows.")
    texts = {line: cells.get("date") or cells.get("added", "") for line, cells in table}
    times = dates_by_line(name, texts, choices.dates)
    for line, cells in table:
        try:
            yield _entry(cells, service, service.scale or choices.scale, unrated, times.get(line))
        except ValueError as error:
            raise UserError(f"{name}, line {line}: {error} Nothing was imported.") from None


def _rating(text: str) -> tuple[float, float | None] | None:
    """Read "4.5", "4,5 stars", "9/10" or "★★★★½", and the top of the scale if that says it."""
    if (number := parse_number(text)) is not None:
        return number, None
    if re.fullmatch("[★*]*½?☆*", text) and text.strip("☆"):
        return len(text.rstrip("½☆")) + 0.5 * ("½" in text), 5
    found = _OUT_OF.fullmatch(text)
    number = parse_number(found[1] if found else re.sub(" ?stars?$", "", text.lower()))
    return None if number is None else (number, float(found[2]) if found else None)


def _entry(
    cells: dict[str, str],
    service: Service,
    scale: Scale | None,
    unrated: Kind | None,
    at: float | None,
) -> Entry:
    reference = _reference(cells, service)
    text = cells.get("rating", "")
    rating, top = _rating(text) or (None, None)
    if text and rating is None and text.lower() not in ("-", "n/a", "na", "null", "none"):
        raise ValueError("the rating is not a number. Correct it, or leave it empty.")
    if rating is None or (rating == 0 and service.medium == "book"):
        if "shelf" in cells:
            unrated = Kind.SEEN if _STARTED.search(cells["shelf"].lower()) else Kind.WATCHLIST
        return Entry(unrated or Kind.SEEN, reference, at=at, source=service.name)
    scale = Scale(0, top) if top else scale
    if scale is None:
        return Entry(Kind.RATED, reference, rating, at=at, source=service.name)
    if not scale.low <= rating <= scale.high:
        advice = (
            "Correct it." if service.scale or top else "Give the table's own with --scale 1-10."
        )
        raise ValueError(f"the rating is off the scale of {scale}. {advice}")
    return Entry(Kind.RATED, reference, rating, scale.low, scale.high, at, service.name)


def _reference(cells: dict[str, str], service: Service) -> Reference:
    title, other = (spelling.tidy(cells.get(role, "")) for role in ("title", "other_title"))
    authors = f"{cells.get('author', '')},{cells.get('more_authors', '')}"
    if max(len(title), len(other), len(authors) // 10) > MAX_TITLE:
        raise ValueError(f"a title is over {MAX_TITLE:,} characters. Shorten it.")
    title, year = spelling.split_year(title)
    if "year" in cells:
        year = identifiers.year(cells["year"])
        if year is None and any(map(str.isdigit, cells["year"].lstrip("0"))):
            raise ValueError("the year cannot be read. Write it like 1999.")
    item_id, imdb = identifiers.own_id(cells.get("item_id", "")), cells.get("imdb", "")
    if re.fullmatch(r"tt\d{7,8}", item_id):
        imdb = imdb or item_id
    isbns = {identifiers.isbn(cells[role]) for role in ("isbn", "isbn13") if role in cells}
    reference = Reference(
        title,
        year,
        other if other != title else "",
        "|".join(filter(None, (spelling.tidy(name) for name in re.split("[,;|&]", authors)))),
        identifiers.number_id(imdb),
        identifiers.number_id(cells.get("tmdb", "")),
        identifiers.number_id(cells.get("goodreads", "")),
        "|".join(sorted(isbns - {""})),
        item_id,
        "episode" if _EPISODE.search(cells.get("type", "")) else service.medium,
    )
    if not any((title, other, *reference[4:9])):
        raise ValueError("the row has no title and no id. Fill one in, or remove the row.")
    return reference
