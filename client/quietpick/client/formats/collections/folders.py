"""A folder of films, named as Jellyfin, Plex and Radarr name them. No video is ever opened."""

import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

from quietpick.client.formats.documents import markup
from quietpick.client.formats.export import Table
from quietpick.shared.errors import UserError

MAX_FILES = 1_000_000
MAX_NFO_BYTES = 2**20
_COLUMNS = ("title", "year", "imdb", "tmdb", "userrating", "playcount", "lastplayed")

_VIDEO = re.compile(
    r"\.(mkv|mp4|m4v|avi|mov|wmv|mpe?g|m2?ts|ts|webm|iso|strm|divx|flv|ogm|ogv|vob)$", re.I
)
_DISC_FOLDERS = {"video_ts", "bdmv"}
_EXTRAS = (
    "behind ?the ?scenes|deleted(?: scenes?)?|extras?|featurettes?|interviews?|scenes?|shorts?"
    "|trailers?|samples?|clips?|other|backdrops|theme"
)
_EXTRA_FOLDER = re.compile(_EXTRAS, re.I)
_EXTRA_FILE = re.compile(rf"(?:^|\)\s*[-._]\s*|\S-|[._](?=sample|trailer))(?:{_EXTRAS})\d*$", re.I)
_EPISODE = re.compile(r"(?<![a-z0-9])s\d{1,4}[ ._]?e\d{1,3}|\b\d{1,2}x\d\d\b(?= -)", re.I)
_IDS = {
    "imdb": re.compile(r"(?<![a-z0-9])(tt\d{7,8})", re.I),
    "tmdb": re.compile(r"(?:tmdb(?:id)?[-=]|themoviedb\.org/movie/)(\d+)", re.I),
}
_TAG = re.compile(
    r"[\[{(](?:(?:imdb|tmdb)(?:id)?[-=]|edition-|tt\d)[^\]})]*[\]})]|\btt\d{7,8}", re.I
)
_TITLE_AND_YEAR = re.compile(r"(.+?)[ ._]*[(\[]((?:18|19|20)\d\d)[)\]]")
_YEAR_AMONG_WORDS = re.compile(r"(?<=[ ._])(?:18|19|20)\d\d(?![^ ._-])")
_PART = re.compile(r"[ ._-]+(?:pt|cd|dis[ck]|dvd)[ ._]?\d$", re.I)

Film = dict[str, str]


def films_in(folder: Path) -> Table | None:
    """Return a row for each film, or None if the folder holds no video."""
    films, unreadable = dict[tuple[str, ...], None](), list[OSError]()
    for film in _films(folder, unreadable):
        films[tuple(film.get(column, "") for column in _COLUMNS)] = None
    if not films:
        return None
    rows = enumerate(map(list, films), 1)
    notes = [f"Folders that could not be read: {len(unreadable):,}."] * bool(unreadable)
    return Table(str(folder), ("Folder title", *_COLUMNS[1:]), rows, "film", not unreadable, notes)


def _films(top: Path, unreadable: list[OSError]) -> Iterator[Film]:
    count, visited = 0, set()
    for place, folders, files in os.walk(top, onerror=unreadable.append, followlinks=True):
        if (count := count + len(files) + len(folders)) > MAX_FILES:
            raise UserError(f"{top} holds over {MAX_FILES:,} files. Name the folder of your films.")
        facts = os.stat(place)  # noqa: PTH116
        if facts.st_ino and (facts.st_dev, facts.st_ino) in visited:  # a link has led back here
            folders.clear()
            continue
        visited.add((facts.st_dev, facts.st_ino))
        own_name = os.path.basename(place)  # noqa: PTH119
        stems = [
            stem
            for name in sorted(files)
            if _VIDEO.search(name) and not name.startswith(".")
            if not _EXTRA_FILE.search(stem := name.rpartition(".")[0]) and not _EPISODE.search(stem)
        ]
        if not _DISC_FOLDERS.isdisjoint(map(str.lower, folders)):
            stems = [own_name]
        is_a_film = bool(stems) and (place != str(top) or bool(_TITLE_AND_YEAR.match(own_name)))
        folders[:] = [name for name in sorted(folders) if _may_hold_films(name, is_a_film)]
        yield from _described(place, own_name, stems, {name.lower(): name for name in files})


def _may_hold_films(name: str, in_a_film: bool) -> bool:
    """A folder called Shorts holds extras if it is within a film's, and otherwise films."""
    is_system = name.startswith((".", "@", "#recycle", "$RECYCLE")) or name.lower() in _DISC_FOLDERS
    return not is_system and not (in_a_film and _EXTRA_FOLDER.fullmatch(name))


def _described(place: str, folder: str, stems: list[str], files: dict[str, str]) -> Iterator[Film]:
    """An .nfo outranks the file's name. The folder's name and movie.nfo speak of a single film."""
    named = list(map(_from_name, stems))
    by_folder = _from_name(folder) if stems else {}
    is_one_film = len({(film["title"], film.get("year")) for film in named if "year" in film}) <= 1
    for stem, film in zip(stems, named, strict=True):
        is_the_film = "year" in by_folder and film.get("year") in (None, by_folder["year"])
        if is_one_film and (is_the_film or (len(stems) == 1 and by_folder.keys() & _IDS.keys())):
            film = film | by_folder if "year" in by_folder else by_folder | film
        is_alone = len(stems) == 1 or (is_one_film and is_the_film)
        names = [stem, _PART.sub("", stem), *["movie"] * is_alone]
        nfo = next(filter(None, (files.get(f"{name.lower()}.nfo") for name in names)), None)
        yield film | _from_nfo(f"{place}/{nfo}") if nfo else film


def _from_name(name: str) -> Film:
    name = name.encode(errors="replace").decode()
    film, name = _ids_in(name), _PART.sub("", _TAG.sub("", name)).strip(" -")
    if found := _TITLE_AND_YEAR.match(name):
        title, film["year"] = found[1], found[2]
    else:
        # "Blade Runner 2049" has no year, and "Blade.Runner.2049.2017.1080p" has its last one.
        latest = time.gmtime().tm_year + 1
        years = [year for year in _YEAR_AMONG_WORDS.finditer(name) if int(year[0]) <= latest]
        title = name[: years[-1].start()] if years else name
        film |= {"year": years[-1][0]} if years else {}
    return film | {"title": (title if " " in title else re.sub("[._]", " ", title)).strip(" -")}


def _ids_in(text: str) -> Film:
    return {name: found[1] for name, pattern in _IDS.items() if (found := pattern.search(text))}


def _from_nfo(path: str) -> Film:
    """Read Kodi's notes: XML, a URL, or one after the other. A broken file says nothing."""
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            document, end, rest = file.read(MAX_NFO_BYTES).rpartition(b"</movie>")
    except OSError:
        return {}
    links = rest.decode(errors="replace")
    movie = markup.root(path, document + end) if end else None
    if movie is None:
        return _ids_in(links)
    facts = {element.tag: (element.text or "").strip() for element in movie}
    film = {
        "year": facts.get("premiered", "")[:4],
        "tmdb": facts.get("tmdbid", ""),
        **_ids_in(f"{links} {facts.get('imdbid')} {facts.get('id')}"),
        **{column: facts[column] for column in _COLUMNS if facts.get(column, "0") not in ("", "0")},
        **{one.get("type", ""): (one.text or "").strip() for one in movie.findall("uniqueid")},
    }
    return {column: cell for column, cell in film.items() if cell}
