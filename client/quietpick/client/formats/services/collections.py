"""The records of collections, which say what a person has as well as what they played."""

import re

from quietpick.client.entries import Kind
from quietpick.client.formats.services.quirks import Cells
from quietpick.client.formats.services.record import Service, roles
from quietpick.client.formats.values import YES, medium_named
from quietpick.shared.release.model import Scale
from quietpick.shared.text.tables import parse_number
from quietpick.shared.titles.reference import Medium

_OUT_OF_TEN = Scale(0, 10)


def _played(row: Cells) -> None:
    """Note what was played, pass over what is no film or book, and take the ids from Plex's."""
    played = row.get("played", "")
    if played.lower() in YES or parse_number(played):
        row["status"] = Kind.SEEN
    if medium_named(row.get("type", "film")[:100]) not in (Medium.FILM, Medium.SERIES, Medium.BOOK):
        row["skip"] = "of episodes, music or folders"
    for role, agent in (("imdb", "imdb"), ("tmdb", "(?:tmdb|themoviedb)")):
        if found := re.search(rf"{agent}://(\w+)", row.get("guids", "")):
            row[role] = found[1]


def _collection(source: str, name: str, mark: str, medium: str, **columns: str) -> Service:
    return Service(
        source,
        name,
        (mark,),
        roles(**columns),
        medium,
        _OUT_OF_TEN,
        zero_is_unrated=True,
        rating_dates=False,
        is_collection=True,
        quirk=_played,
    )


COLLECTIONS = (
    _collection(
        "folder",
        "a folder of films",
        "Folder title",
        Medium.FILM,
        **roles(title="Folder title", year="year", imdb="imdb", tmdb="tmdb", rating="userrating"),
        **roles(played="playcount", date="lastplayed"),
    ),
    _collection(
        "jellyfin",
        "Jellyfin",
        "Name, ProductionYear, UserData.Played",
        Medium.FILM,
        **roles(title="Name", other_title="OriginalTitle", year="ProductionYear", type="Type"),
        **roles(imdb="ProviderIds.Imdb", tmdb="ProviderIds.Tmdb", rating="UserData.Rating"),
        **roles(played="UserData.Played", date="UserData.LastPlayedDate"),
    ),
    _collection(
        "plex",
        "Plex",
        "title, viewCount, guid",
        Medium.FILM,
        **roles(title="title", other_title="originalTitle", year="year", type="type", guids="guid"),
        **roles(rating="userRating", played="viewCount", date="lastViewedAt"),
    ),
    _collection(
        "calibre",
        "Calibre",
        "Calibre title",
        Medium.BOOK,
        **roles(title="Calibre title", author="authors", rating="rating"),
        **roles(isbn="isbn", goodreads="goodreads"),
    ),
    Service(
        "list",
        "a list of titles",
        ("Listed title",),
        roles(title="Listed title", year="Listed year", imdb="Listed IMDb id"),
        hand_made=True,
    ),
)
