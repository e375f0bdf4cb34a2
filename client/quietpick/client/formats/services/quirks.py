"""What some services' rows need beyond their columns' names. Each function changes one row."""

import html
import re
import unicodedata

from quietpick.client.entries import Kind
from quietpick.client.formats.values import STATUSES, YES
from quietpick.shared.text.tables import label, parse_number
from quietpick.shared.titles.people import given_name_first

Cells = dict[str, str]
"""The filled cells, by role. A row with a `skip` is passed over, for the reason that it gives.
One that `withdraws` also takes back the earlier rows of its title."""

_THUMBS = {1: "1.5", 2: "4", 3: "5"}
"""Netflix's dislike, like and love, as stars out of five."""
_NETFLIX_NOT_INTERESTED = -1
# In any language, an episode ends in a numbered bracket, or has a season between show and title.
_EPISODE = re.compile(
    r"\((?=[^()]*[^\W\d])[^()\d]*\d{1,3}(?!D\))[^()\d]*\)$"
    r"|:(?:[^:\d]*\d{1,2}[^:\d]*|[^:]*s[eé]rie[^:]*): "
    r"|: ?(?:season|series|staffel|saison|temporada|stagione) \d",
    re.I,
)
_CODE_POINT = re.compile(r"\\u\{([0-9a-fA-F]{1,6})\}")
_BRIEF = re.compile(r"0?0:0\d:\d\d")  # under ten minutes


def television(row: Cells) -> None:
    """Trakt and Simkl give a season or an episode its show's title, year and ids."""
    if "listed" in row:
        row["status"] = Kind.WATCHLIST
    if "show" in row:
        row |= {"title": row["show"], "imdb": row.get("show_imdb", ""), "type": "series"}
        if row.get("form") == "movie":  # Simkl lists an anime film as a show
            row |= {"type": "film", "tmdb": row.get("show_tmdb", "")}
    if "episode" in row or "season" in row:
        part = row.get("episode") or f"Season {row['season']}"
        title = f"{row['title']}: {part}" if "title" in row else part
        row |= {"title": title, "year": "", "imdb": row.get("episode_imdb", ""), "type": "episode"}


def criticker(row: Cells) -> None:
    if "/tv/" in row.get("url", ""):
        row["type"] = "series"


def netflix_rating(row: Cells) -> None:
    thumbs, stars = (parse_number(row.get(role, "")) or 0 for role in ("thumbs", "rating"))
    if thumbs:
        row["rating"] = _THUMBS.get(int(thumbs), "unknown")
    elif stars == _NETFLIX_NOT_INTERESTED:
        row |= {"rating": "", "status": Kind.HIDDEN}
    elif stars <= 0:
        row |= {"skip": "with no rating", "withdraws": "yes"}


def netflix_viewing(row: Cells) -> None:
    if "extra" in row or _BRIEF.fullmatch(row.get("duration", "")):
        row["skip"] = "of trailers, or of under ten minutes' viewing"
    elif _EPISODE.search(unicodedata.normalize("NFKC", row.get("title", "")[:1000])):
        row["skip"] = "of episodes"


def librarything(row: Cells) -> None:
    """A book may be in several collections. One that is only owned is kept out of the picks."""
    wanted = Kind.WATCHLIST in {
        STATUSES.get(label(name)) for name in row.get("status", "").split(",")
    }
    row["status"] = Kind.WATCHLIST if wanted and "date" not in row else Kind.SEEN
    row["author"] = given_name_first(row.get("author", ""))
    row |= {role: row[role].strip("[]") for role in ("isbn", "date", "added") if role in row}


def myanimelist(row: Cells) -> None:
    if row.get("form", "").lower() == "movie":
        row["type"] = "film"


def boardgamegeek(row: Cells) -> None:
    wishes = (row.get(role, "") for role in ("wishlist", "want", "to_play", "to_buy", "ordered"))
    wanted = any(wish.lower() in YES or parse_number(wish) for wish in wishes)
    if wanted and not parse_number(row.get("plays", "")):
        row["status"] = Kind.WATCHLIST


def rateyourmusic(row: Cells) -> None:
    row["author"] = _unescaped(f"{row.get('first_name', '')} {row.get('author', '')}")
    row["title"] = _unescaped(row.get("title", ""))
    if row.get("ownership", "").lower() == "w":
        row["status"] = Kind.WATCHLIST


def _unescaped(text: str) -> str:
    r"""RateYourMusic writes a character as an HTML entity, or as \u{30cf}."""
    return html.unescape(_CODE_POINT.sub(r"&#x\1;", text))
