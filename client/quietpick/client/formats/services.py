"""One record for each service's export. To read another service, add a record here."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from quietpick.client.entries import Kind
from quietpick.client.formats import quirks
from quietpick.shared.release.model import Scale
from quietpick.shared.text.dates import DateOrder
from quietpick.shared.titles.reference import Medium

_RATINGS = frozenset({Kind.RATED})
_EVERYTHING = frozenset({Kind.RATED, Kind.SEEN, Kind.WATCHLIST})
_STARS, _HALF_STARS, _TEN = Scale(1, 5), Scale(0.5, 5), Scale(1, 10)


class Service(NamedTuple):
    """How to recognise and read one kind of file.

    Columns are named as the service spells them, divided by commas.
    """

    source: str
    """Stored with each row. It tells which rows a later export speaks of."""
    name: str
    marks: tuple[str, ...]
    """A table is this service's if it has all the columns of any one mark."""
    columns: Mapping[str, str]
    """Each role's columns. In each row, the first of them that is filled counts."""
    medium: str = ""
    """What its titles and ids name, unless a row's `type` says."""
    scale: Scale | None = None
    own_scales: bool = False
    """Whether members may rate on a scale of their own in place of `scale`."""
    zero_is_unrated: bool = False
    unrated: Kind | None = None
    """What a row is that has no rating and no status. If None, the file's name must say."""
    own_shelves: bool = False
    """Whether members may invent statuses, which then mean `unrated`."""
    complete: frozenset[Kind] = frozenset()
    """The kinds of which any such file has the account's whole list."""
    complete_if_named: bool = False
    """Whether a file that is named for a list, as watchlist.csv is, has the whole of it."""
    rating_dates: bool = True
    """Whether a rated row's date is that of its rating."""
    date_order: DateOrder | None = None
    file_name: re.Pattern[str] | None = None
    """Part of the mark, where the columns alone say too little."""
    quirk: Callable[[quirks.Row], None] | None = None


def _roles(**columns: str) -> dict[str, str]:
    return columns


_LETTERBOXD = _roles(title="Name", year="Year", added="Date")
_IMDB = _roles(
    imdb="Const",
    title="Title",
    other_title="Original Title",
    year="Year",
    type="Title Type",
    rating="Your Rating, You rated",
    date="Date Rated",
    added="Created",
)
_TRAKT_DATES = "rated_at, last_watched_at, watched_at, listed_at, collected_at"
_MAL = _roles(rating="my_score", status="my_status", date="my_finish_date")
_NETFLIX = _roles(person="Profile Name", title="Title Name")

# The first that fits is taken, so a narrower mark comes before a wider one.
SERVICES = (
    Service(
        "letterboxd diary",
        "Letterboxd's diary",
        ("Letterboxd URI, Name, Watched Date, Rewatch",),
        _LETTERBOXD | _roles(rating="Rating", date="Watched Date"),
        Medium.FILM,
        _HALF_STARS,
        unrated=Kind.SEEN,
    ),
    Service(
        "letterboxd",
        "Letterboxd's ratings",
        ("Letterboxd URI, Name, Rating",),
        _LETTERBOXD | _roles(rating="Rating"),
        Medium.FILM,
        _HALF_STARS,
        complete=_RATINGS,
    ),
    Service(
        "letterboxd",
        "Letterboxd's films",
        ("Letterboxd URI, Name",),
        _LETTERBOXD,
        Medium.FILM,
        complete_if_named=True,
    ),
    Service(
        "letterboxd list",
        "a Letterboxd list",
        ("Position, Name, Year, URL, Description",),
        _roles(title="Name", year="Year"),
        Medium.FILM,
    ),
    Service(
        "imdb",
        "an IMDb list",
        ("Const, Position",),
        _IMDB,
        Medium.FILM,
        _TEN,
        unrated=Kind.WATCHLIST,
        complete_if_named=True,
    ),
    Service(
        "imdb",
        "IMDb's ratings",
        ("Const",),
        _IMDB,
        Medium.FILM,
        _TEN,
        unrated=Kind.WATCHLIST,
        complete=_RATINGS,
    ),
    Service(
        "movielens",
        "MovieLens",
        ("movie_id, imdb_id, average_rating",),
        _roles(item_id="movie_id", imdb="imdb_id", tmdb="tmdb_id", title="title", rating="rating"),
        Medium.FILM,
        _HALF_STARS,
        complete=_RATINGS,
        complete_if_named=True,
    ),
    Service(
        "tmdb",
        "TMDB",
        ("TMDb ID, Type, Name, Release Date, Your Rating",),
        _roles(tmdb="TMDb ID", imdb="IMDb ID", type="Type", title="Name", year="Release Date")
        | _roles(rating="Your Rating", date="Date Rated"),
        Medium.FILM,
        Scale(0.5, 10),
        zero_is_unrated=True,
        unrated=Kind.WATCHLIST,
        complete_if_named=True,
    ),
    Service(
        "simkl",
        "Simkl's CSV",
        ("SIMKL_ID",),
        _roles(title="Title", type="Type", year="Year", tmdb="TMDB, TMDB_ID", imdb="IMDB, IMDB_ID")
        | _roles(status="Watchlist", rating="Rating", date="WatchedDate"),
        Medium.FILM,
        _TEN,
        zero_is_unrated=True,
        unrated=Kind.SEEN,
        complete=_EVERYTHING,
        rating_dates=False,
        date_order=DateOrder.MONTH_FIRST,
    ),
    Service(
        "simkl",
        "Simkl's JSON",
        ("movie.ids.simkl", "show.ids.simkl"),
        _roles(title="movie.title", year="movie.year, show.year", show="show.title")
        | _roles(imdb="movie.ids.imdb", tmdb="movie.ids.tmdb", show_imdb="show.ids.imdb")
        | _roles(status="status", rating="user_rating", date="user_rated_at, last_watched_at"),
        Medium.FILM,
        _TEN,
        unrated=Kind.SEEN,
        complete=_EVERYTHING,
        rating_dates=False,
        quirk=quirks.television,
    ),
    Service(
        "trakt",
        "Trakt's JSON",
        tuple(f"{it}.ids.{key}" for it in ("movie", "show") for key in ("trakt", "imdb", "tmdb")),
        _roles(title="movie.title", year="movie.year, show.year", rating="rating")
        | _roles(imdb="movie.ids.imdb", tmdb="movie.ids.tmdb", date=_TRAKT_DATES)
        | _roles(show="show.title", show_imdb="show.ids.imdb", listed="listed_at")
        | _roles(season="season.number, episode.season", episode="episode.title, episode.number")
        | _roles(episode_imdb="episode.ids.imdb"),
        Medium.FILM,
        _TEN,
        unrated=Kind.SEEN,
        complete_if_named=True,
        quirk=quirks.television,
    ),
    Service(
        "trakt",
        "Trakt's CSV",
        ("trakt_id, type, title",),
        _roles(title="title", year="year", type="type", imdb="imdb_id", tmdb="tmdb_id")
        | _roles(rating="rating", date=_TRAKT_DATES, listed="listed_at", season="season_number")
        | _roles(episode="episode_title, episode_number", episode_imdb="episode_imdb_id"),
        Medium.FILM,
        _TEN,
        unrated=Kind.SEEN,
        complete_if_named=True,
        quirk=quirks.television,
    ),
    Service(
        "criticker",
        "Criticker",
        ("Film Name, Mini Review",),
        _roles(title="Film Name", year="Year", imdb="IMDB ID", url="URL")
        | _roles(rating="Score, Rating", date="Date Rated"),
        Medium.FILM,
        Scale(0, 100),
        own_scales=True,
        unrated=Kind.SEEN,
        complete=_RATINGS,
        quirk=quirks.criticker,
    ),
    Service(
        "letterboxd",
        "Letterboxd's import columns",
        ("LetterboxdURI", "imdbID, WatchedDate, Rating", "tmdbID, WatchedDate, Rating"),
        _roles(title="Title", year="Year", imdb="imdbID", tmdb="tmdbID", type="Type")
        | _roles(rating="Rating, Rating10", date="WatchedDate", status="Status"),
        Medium.FILM,
        _HALF_STARS,
        own_scales=True,
    ),
    Service(
        "netflix",
        "Netflix's ratings",
        ("Title Name, Thumbs Value", "Title Name, Star Value"),
        _NETFLIX | _roles(rating="Star Value", thumbs="Thumbs Value", date="Event Utc Ts"),
        Medium.FILM,
        _STARS,
        complete=_RATINGS,
        quirk=quirks.netflix_rating,
    ),
    Service(
        "netflix",
        "Netflix's My List",
        ("Title Name, Utc Title Add Date",),
        _NETFLIX | _roles(added="Utc Title Add Date"),
        Medium.FILM,
        unrated=Kind.WATCHLIST,
        complete=frozenset({Kind.WATCHLIST}),
    ),
    Service(
        "netflix",
        "Netflix's viewing activity",
        ("Title, Start Time, Supplemental Video Type",),
        _NETFLIX
        | _roles(title="Title", date="Start Time", duration="Duration")
        | _roles(extra="Supplemental Video Type"),
        Medium.FILM,
        unrated=Kind.SEEN,
        quirk=quirks.netflix_viewing,
    ),
    Service(
        "netflix",
        "Netflix's viewing history",
        ("Title, Date",),
        _roles(title="Title", date="Date"),
        Medium.FILM,
        unrated=Kind.SEEN,
        file_name=re.compile("netflix.?viewing.?history", re.I),
        quirk=quirks.netflix_viewing,
    ),
    Service(
        "librarything",
        "LibraryThing",
        ("Primary Author, Collections", "Primary Author, Entry Date"),
        # Its Date is the edition's year, and its Book Id is the member's own copy.
        _roles(title="Title", author="Primary Author", isbn="ISBN", rating="Rating")
        | _roles(status="Collections", date="Date Read", added="Entry Date"),
        Medium.BOOK,
        _HALF_STARS,
        zero_is_unrated=True,
        unrated=Kind.SEEN,
        complete=_EVERYTHING,
        rating_dates=False,
        quirk=quirks.librarything,
    ),
    Service(
        "goodreads",
        "Goodreads",
        ("Exclusive Shelf", "Book Id, My Rating"),
        _roles(goodreads="Book Id", title="Title", year="Original Publication Year")
        | _roles(author="Author", more_authors="Additional Authors", isbn="ISBN", isbn13="ISBN13")
        | _roles(rating="My Rating", status="Exclusive Shelf", date="Date Read")
        | _roles(added="Date Added"),
        Medium.BOOK,
        _STARS,
        zero_is_unrated=True,
        unrated=Kind.WATCHLIST,
        own_shelves=True,
        complete=_EVERYTHING,
        rating_dates=False,
    ),
    Service(
        "storygraph",
        "StoryGraph",
        ("Read Status, Star Rating",),
        _roles(title="Title", author="Authors, Author", isbn="ISBN/UID, ISBN", rating="Star Rating")
        | _roles(status="Read Status", date="Last Date Read", added="Date Added"),
        Medium.BOOK,
        Scale(0, 5),
        zero_is_unrated=True,
        unrated=Kind.WATCHLIST,
        own_shelves=True,
        complete=_EVERYTHING,
        rating_dates=False,
    ),
    Service(
        "bookwyrm",
        "BookWyrm",
        ("author_text, remote_id",),
        _roles(title="title", author="author_text", isbn="isbn_10", isbn13="isbn_13")
        | _roles(goodreads="goodreads_key", rating="rating", status="shelf")
        | _roles(date="finish_date, stopped_date, start_date", added="shelf_date"),
        Medium.BOOK,
        _HALF_STARS,
        zero_is_unrated=True,
        unrated=Kind.WATCHLIST,
        own_shelves=True,
        complete=_EVERYTHING,
        rating_dates=False,
    ),
    # No catalogue has a column for the ids of the services below, so those ids are not read.
    Service(
        "myanimelist",
        "MyAnimeList's anime",
        ("series_title, my_status",),
        _MAL | _roles(title="series_title", form="series_type"),
        Medium.ANIME,
        _TEN,
        zero_is_unrated=True,
        unrated=Kind.SEEN,
        complete=_EVERYTHING,
        rating_dates=False,
        quirk=quirks.myanimelist,
    ),
    Service(
        "myanimelist manga",
        "MyAnimeList's manga",
        ("manga_title, my_status",),
        _MAL | _roles(title="manga_title"),
        Medium.MANGA,
        _TEN,
        zero_is_unrated=True,
        unrated=Kind.SEEN,
        complete=_EVERYTHING,
        rating_dates=False,
    ),
    Service(
        "boardgamegeek",
        "BoardGameGeek",
        ("objectname, objectid",),
        _roles(title="objectname", other_title="originalname", year="yearpublished")
        | _roles(rating="rating", plays="numplays", wishlist="wishlist", want="want")
        | _roles(to_play="wanttoplay", to_buy="wanttobuy", ordered="preordered"),
        Medium.GAME,
        _TEN,
        zero_is_unrated=True,
        unrated=Kind.SEEN,
        complete=_EVERYTHING,
        quirk=quirks.boardgamegeek,
    ),
    Service(
        "rateyourmusic",
        "RateYourMusic",
        ("RYM Album",),
        _roles(title="Title", year="Release_Date", first_name="First Name", author="Last Name")
        | _roles(rating="Rating", ownership="Ownership"),
        Medium.MUSIC,
        _TEN,
        zero_is_unrated=True,
        unrated=Kind.SEEN,
        complete=_EVERYTHING,
        quirk=quirks.rateyourmusic,
    ),
)

PLAIN = Service(
    "table",
    "a plain table",
    (),
    _roles(
        title="title, movie title, film title, book title, film name, movie name, book name, film, "
        "movie, book, name, titel, titre, titulo, título, titolo",
        other_title="original title",
        year="year, release year, original publication year, year released, publication year, "
        "release date, released, jahr, année, annee, año, anno, ano, jaar",
        author="author, authors, artist, autor, auteur, autore",
        more_authors="additional authors",
        imdb="imdb id, imdb, tconst, imdb url, imdb link",
        tmdb="tmdb id, tmdb",
        goodreads="goodreads id, goodreads book id",
        isbn="isbn, isbn uid, isbn10",
        isbn13="isbn13",
        item_id="item id, movie id, book id, item",
        rating="your rating, you rated, my rating, my score, your score, user rating, star rating, "
        "rating, score, stars, bewertung, voto",
        date="date rated, rated at, watched date, date read, last date read, date watched, "
        "watched at, watched, read",
        added="date, created, date added, timestamp, datum",
        type="title type, media type, type",
        status="status, read status, watch status, shelf, watched, seen, read",
        person="user id, profile name, profile",
    ),
)
"""Any other table. Of each role's names, the first that the table has is the one column used."""
