"""The services for films and television."""

import re

from quietpick.client.entries import Kind
from quietpick.client.formats.services import quirks
from quietpick.client.formats.services.record import (
    EVERYTHING,
    HALF_STARS,
    RATINGS,
    STARS,
    TEN,
    Service,
    roles,
)
from quietpick.shared.release.model import Scale
from quietpick.shared.text.dates import DateOrder
from quietpick.shared.titles.reference import Medium

_LETTERBOXD = roles(title="Name", year="Year", added="Date")
_IMDB = roles(
    imdb="Const",
    title="Title",
    other_title="Original Title",
    year="Year",
    type="Title Type",
    rating="Your Rating, You rated",
    date="Date Rated",
    added="Created, Date Added",
    directors="Directors",
    genres="Genres",
)
_TRAKT_DATES = "rated_at, last_watched_at, watched_at, listed_at, collected_at"
_NETFLIX = roles(person="Profile Name", title="Title Name")

FILMS = (
    Service(
        "letterboxd diary",
        "Letterboxd's diary",
        ("Letterboxd URI, Name, Watched Date, Rewatch",),
        _LETTERBOXD | roles(rating="Rating", date="Watched Date"),
        Medium.FILM,
        HALF_STARS,
        unrated=Kind.SEEN,
    ),
    Service(
        "letterboxd",
        "Letterboxd's ratings",
        ("Letterboxd URI, Name, Rating",),
        _LETTERBOXD | roles(rating="Rating"),
        Medium.FILM,
        HALF_STARS,
        complete=RATINGS,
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
        roles(title="Name", year="Year"),
        Medium.FILM,
    ),
    Service(
        "imdb",
        "an IMDb list",
        ("Const, Position",),
        _IMDB,
        Medium.FILM,
        TEN,
        unrated=Kind.WATCHLIST,
        complete_if_named=True,
    ),
    Service(
        "imdb",
        "IMDb's ratings",
        ("Const",),
        _IMDB,
        Medium.FILM,
        TEN,
        unrated=Kind.WATCHLIST,
        complete=RATINGS,
    ),
    Service(
        "movielens",
        "MovieLens",
        ("movie_id, imdb_id, average_rating",),
        roles(item_id="movie_id", imdb="imdb_id", tmdb="tmdb_id", title="title", rating="rating"),
        Medium.FILM,
        HALF_STARS,
        complete=RATINGS,
        complete_if_named=True,
    ),
    Service(
        "tmdb",
        "TMDB",
        ("TMDb ID, Type, Name, Release Date, Your Rating",),
        roles(tmdb="TMDb ID", imdb="IMDb ID", type="Type", title="Name", year="Release Date")
        | roles(rating="Your Rating", date="Date Rated"),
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
        roles(title="Title", type="Type", year="Year", tmdb="TMDB, TMDB_ID", imdb="IMDB, IMDB_ID")
        | roles(status="Watchlist", rating="Rating", date="WatchedDate"),
        Medium.FILM,
        TEN,
        zero_is_unrated=True,
        unrated=Kind.SEEN,
        complete=EVERYTHING,
        rating_dates=False,
        date_order=DateOrder.MONTH_FIRST,
    ),
    Service(
        "simkl",
        "Simkl's JSON",
        ("movie.ids.simkl", "show.ids.simkl"),
        roles(title="movie.title", year="movie.year, show.year", show="show.title")
        | roles(imdb="movie.ids.imdb", tmdb="movie.ids.tmdb", show_imdb="show.ids.imdb")
        | roles(show_tmdb="show.ids.tmdb", form="anime_type")
        | roles(status="status", rating="user_rating", date="user_rated_at, last_watched_at"),
        Medium.FILM,
        TEN,
        unrated=Kind.SEEN,
        complete=EVERYTHING,
        rating_dates=False,
        quirk=quirks.television,
    ),
    Service(
        "trakt",
        "Trakt's JSON",
        tuple(
            f"{kind}.ids.{key}" for kind in ("movie", "show") for key in ("trakt", "imdb", "tmdb")
        ),
        roles(title="movie.title", year="movie.year, show.year", rating="rating")
        | roles(imdb="movie.ids.imdb", tmdb="movie.ids.tmdb", date=_TRAKT_DATES)
        | roles(show="show.title", show_imdb="show.ids.imdb", listed="listed_at")
        | roles(season="season.number, episode.season", episode="episode.title, episode.number")
        | roles(episode_imdb="episode.ids.imdb"),
        Medium.FILM,
        TEN,
        unrated=Kind.SEEN,
        complete_if_named=True,
        quirk=quirks.television,
    ),
    Service(
        "trakt",
        "Trakt's CSV",
        ("trakt_id, type, title",),
        roles(title="title", year="year", type="type", imdb="imdb_id", tmdb="tmdb_id")
        | roles(rating="rating", date=_TRAKT_DATES, listed="listed_at", season="season_number")
        | roles(episode="episode_title, episode_number", episode_imdb="episode_imdb_id"),
        Medium.FILM,
        TEN,
        unrated=Kind.SEEN,
        complete_if_named=True,
        quirk=quirks.television,
    ),
    Service(
        "criticker",
        "Criticker",
        ("Film Name, Mini Review",),
        roles(title="Film Name", year="Year", imdb="IMDB ID", url="URL")
        | roles(rating="Score, Rating", date="Date Rated"),
        Medium.FILM,
        Scale(0, 100),
        own_scales=True,
        unrated=Kind.SEEN,
        complete=RATINGS,
        quirk=quirks.criticker,
    ),
    Service(
        "letterboxd import",
        "Letterboxd's import columns",
        ("LetterboxdURI", "imdbID, WatchedDate, Rating", "tmdbID, WatchedDate, Rating"),
        roles(title="Title", year="Year", imdb="imdbID", tmdb="tmdbID", type="Type")
        | roles(rating="Rating, Rating10", date="WatchedDate", status="Status"),
        Medium.FILM,
        HALF_STARS,
        own_scales=True,
        hand_made=True,
    ),
    Service(
        "netflix",
        "Netflix's ratings",
        ("Title Name, Thumbs Value", "Title Name, Star Value"),
        _NETFLIX | roles(rating="Star Value", thumbs="Thumbs Value", date="Event Utc Ts"),
        Medium.FILM_OR_SERIES,
        STARS,
        unrated=Kind.SEEN,
        complete=RATINGS,
        quirk=quirks.netflix_rating,
    ),
    Service(
        "netflix",
        "Netflix's My List",
        ("Title Name, Utc Title Add Date",),
        _NETFLIX | roles(added="Utc Title Add Date"),
        Medium.FILM_OR_SERIES,
        unrated=Kind.WATCHLIST,
        complete=frozenset({Kind.WATCHLIST}),
    ),
    Service(
        "netflix",
        "Netflix's viewing activity",
        ("Title, Start Time, Supplemental Video Type",),
        _NETFLIX
        | roles(title="Title", date="Start Time", duration="Duration")
        | roles(extra="Supplemental Video Type"),
        Medium.FILM,
        unrated=Kind.SEEN,
        quirk=quirks.netflix_viewing,
    ),
    Service(
        "netflix",
        "Netflix's viewing history",
        ("Title, Date",),
        roles(title="Title", date="Date"),
        Medium.FILM,
        unrated=Kind.SEEN,
        file_name=re.compile("netflix.?viewing.?history", re.I),
        quirk=quirks.netflix_viewing,
    ),
)
