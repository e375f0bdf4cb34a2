"""The services for anime, board games and music.

No catalogue has a column for their ids, so those are not read.
"""

from quietpick.client.entries import Kind
from quietpick.client.formats.services import quirks
from quietpick.client.formats.services.record import EVERYTHING, TEN, Service, roles
from quietpick.shared.titles.reference import Medium

_MAL = roles(rating="my_score", status="my_status", date="my_finish_date")

OTHERS = (
    Service(
        "myanimelist",
        "MyAnimeList's anime",
        ("series_title, my_status",),
        _MAL | roles(title="series_title", form="series_type"),
        Medium.ANIME,
        TEN,
        zero_is_unrated=True,
        unrated=Kind.SEEN,
        complete=EVERYTHING,
        rating_dates=False,
        quirk=quirks.myanimelist,
    ),
    Service(
        "myanimelist manga",
        "MyAnimeList's manga",
        ("manga_title, my_status",),
        _MAL | roles(title="manga_title"),
        Medium.MANGA,
        TEN,
        zero_is_unrated=True,
        unrated=Kind.SEEN,
        complete=EVERYTHING,
        rating_dates=False,
    ),
    Service(
        "boardgamegeek",
        "BoardGameGeek",
        ("objectname, objectid",),
        roles(title="objectname", other_title="originalname", year="yearpublished")
        | roles(rating="rating", plays="numplays", wishlist="wishlist", want="want")
        | roles(to_play="wanttoplay", to_buy="wanttobuy", ordered="preordered"),
        Medium.GAME,
        TEN,
        zero_is_unrated=True,
        unrated=Kind.SEEN,
        complete=EVERYTHING,
        quirk=quirks.boardgamegeek,
    ),
    Service(
        "rateyourmusic",
        "RateYourMusic",
        ("RYM Album",),
        roles(title="Title", year="Release_Date", first_name="First Name", author="Last Name")
        | roles(rating="Rating", ownership="Ownership"),
        Medium.MUSIC,
        TEN,
        zero_is_unrated=True,
        unrated=Kind.SEEN,
        complete=EVERYTHING,
        quirk=quirks.rateyourmusic,
    ),
)
