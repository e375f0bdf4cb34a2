"""What some services' rows need beyond their columns' names. Each function changes one row."""

import html
import re

from quietpick.client.entries import Kind
from quietpick.client.formats.values import STATUSES, YES
from quietpick.shared.text.tables import label, parse_number
from quietpick.shared.titles.people import given_name_first

Row = dict[str, str]
"""The filled cells, by role. A row with a `skip` is passed over, for the reason that it gives."""

_THUMBS = {1: "1.5", 2: "4", 3: "5"}
"""Netflix's dislike, like and love, as stars out of five."""
_NETFLIX_NOT_INTERESTED = -1
_NETFLIX_EPISODE = re.compile(
    r": (limited series|(season|series|staffel|saison|temporada|stagione) \d+)\b"
    r"|: (part|volume|book|collection) \d+: |\(episode \d+\)",
    re.I,
)
_BRIEF = re.compile(r"0?0:0\d:\d\d")  # under ten minutes


def television(row: Row) -> None:
    """Trakt and Simkl give a season or an episode its show's title, year and ids."""
    if "listed" in row:
        row["status"] = Kind.WATCHLIST
    if "show" in row:
        row |= {"title": row["show"], "imdb": row.get("show_imdb", ""), "type": "series"}
    if "episode" in row or "season" in row:
        part = row.get("episode") or f"Season {row['season']}"
        title = f"{row['title']}: {part}" if "title" in row else part
        row |= {"title": title, "year": "", "imdb": row.get("episode_imdb", ""), "type": "episode"}


def criticker(row: Row) -> None:
    if "/tv/" in row.get("url", ""):
        row["type"] = "series"


def netflix_rating(row: Row) -> None:
    thumbs, stars = (parse_number(row.get(role, "")) or 0 for role in ("thumbs", "rating"))
    if thumbs:
        row["rating"] = _THUMBS.get(int(thumbs), "unknown")
    elif stars == _NETFLIX_NOT_INTERESTED:
        row |= {"rating": "", "status": Kind.HIDDEN}
    elif stars <= 0:
        row["skip"] = "with no rating"


def netflix_viewing(row: Row) -> None:
    if "extra" in row or _BRIEF.fullmatch(row.get("duration", "")):
        row["skip"] = "of trailers, or of under ten minutes' viewing"
    elif _NETFLIX_EPISODE.search(row.get("title", "")):
        row["skip"] = "of episodes"


def librarything(row: Row) -> None:
    """A book may be in several collections. One that is only owned is kept out of the picks."""
    wanted = Kind.WATCHLIST in {STATUSES.get(label(it)) for it in row.get("status", "").split(",")}
    row["status"] = Kind.WATCHLIST if wanted and "date" not in row else Kind.SEEN
    row["author"] = given_name_first(row.get("author", ""))
    row |= {role: row[role].strip("[]") for role in ("isbn", "date", "added") if role in row}


def myanimelist(row: Row) -> None:
    if row.get("form", "").lower() == "movie":
        row["type"] = "film"


def boardgamegeek(row: Row) -> None:
    wishes = (row.get(role, "") for role in ("wishlist", "want", "to_play", "to_buy", "ordered"))
    wanted = any(wish.lower() in YES or parse_number(wish) for wish in wishes)
    if wanted and not parse_number(row.get("plays", "")):
        row["status"] = Kind.WATCHLIST


def rateyourmusic(row: Row) -> None:
    row["author"] = html.unescape(f"{row.get('first_name', '')} {row.get('author', '')}")
    row["title"] = html.unescape(row.get("title", ""))
    if row.get("ownership", "").lower() == "w":
        row["status"] = Kind.WATCHLIST
