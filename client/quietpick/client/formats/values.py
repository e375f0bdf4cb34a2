"""What the text of one cell means: a rating, a year, a status or a kind of item."""

import re
from functools import lru_cache

from quietpick.client.entries import Kind
from quietpick.shared.release.model import Scale
from quietpick.shared.text import identifiers
from quietpick.shared.text.dates import parse_dates
from quietpick.shared.text.tables import label, parse_count, parse_number
from quietpick.shared.titles.reference import Medium

BLANKS = ("", "-", "\u2013", "\u2014", "?", "n/a", "#n/a", "na", "nan", "null", "none", "unrated")
YES, NO = ("yes", "y", "true", "x", "1"), ("no", "n", "false", "0")

_STATUS_WORDS = {
    Kind.SEEN: "seen watched read completed complete finished done played listened rated watching "
    "reading currentlyreading currentlywatching playing inprogress started rewatching rereading "
    "paused hold onhold dropped abandoned dnf didnotfinish stoppedreading unfinished",
    Kind.WATCHLIST: "watchlist wishlist backlog planned planning tbr toread towatch tosee toplay "
    "plantowatch plantoread plantoplay wanttoread wanttowatch wanttosee wanttoplay want "
    "unwatched unread unseen notseen notwatched notread notstarted",
    Kind.HIDDEN: "hidden notinterested notinteresting",
}
STATUSES = {word: kind for kind, words in _STATUS_WORDS.items() for word in words.split()}

# The first that fits wins. IMDb translates its types into the account's language.
_MEDIA = {
    Medium.EPISODE: "[eé]pis[oó]d|epizod|folge|odcinek|aflevering|avsnitt|afsnit|jakso|bölüm"
    "|эпизод|एपिसोड|エピソード|에피소드|剧集|season",
    Medium.GAME: "board ?game",
    Medium.OTHER: "game|spiel$|gioco|juego|jogo|^jeu|podcast",
    Medium.SERIES: "s[eé]rie|serial|show|^tv$|сериал|सीरीज़|シリーズ",
    Medium.FILM: "film|movie",
    Medium.BOOK: "book|novel",
    Medium.ANIME: "anime",
    Medium.MANGA: "manga",
    Medium.MUSIC: "album",
}
_OUT_OF = re.compile(r"(.+?) ?(?:/|out of) ?(\d{1,3})")
_STATED_SCALE = re.compile(
    r"(.+?)[ _(\[]*(?:/|out[ _]of|(-?[\d.]+) ?(?:-|\u2013|to))?[ _]?(\d{1,3})[)\] ]*", re.I
)


@lru_cache(256)
def parse_rating(text: str) -> tuple[float, float | None] | None:
    """Read "4.5", "4,5 stars", "9/10" or "★★★★½", and the top of the scale if that says it."""
    if (number := parse_number(text)) is not None:
        return number, None
    stars = text.replace("\ufe0f", "")
    if re.fullmatch("[★⭐*]*½?☆*", stars) and stars.strip("☆"):
        return len(stars.rstrip("½☆")) + 0.5 * ("½" in stars), 5
    found = _OUT_OF.fullmatch(re.sub(" ?%$", "/100", text))
    number = parse_number(found[1] if found else re.sub(" ?stars?$", "", text.lower()))
    return None if number is None else (number, float(found[2]) if found else None)


@lru_cache(256)
def split_scale(heading: str) -> tuple[str, Scale | None]:
    """Take the scale from a column's name, such as "Rating /10", "Rating10" or "Score (1-5)"."""
    found = _STATED_SCALE.fullmatch(heading.strip()[:100])
    low = parse_number(found[2] or "0") if found else None
    # "Rating 2" is a second rating, and no scale is that short.
    if not found or low is None or int(found[3]) < max(4, low + 1):
        return heading, None
    return found[1], Scale(low, int(found[3]))


@lru_cache(1024)
def parse_year(text: str) -> int | None:
    """Read a year, or the year of a date. Raise ValueError for other digits."""
    if re.fullmatch(r"\d{5}", text):  # a spreadsheet's number for a day
        return 1970 + int(parse_dates([text])[text] / 86400 // 365.25)
    if re.fullmatch(r"\d\d?[-/. ]\w{1,9}[-/. ]\d\d", text):
        return None  # the century is not given
    year = identifiers.year(text) or identifiers.year(f"{parse_count(text) or 0:g}")
    if year is None and re.search("[1-9]", text):
        raise ValueError("the year cannot be read. Write it like 1999.")
    return year


@lru_cache(256)
def medium_named(word: str) -> str:
    return next((medium for medium, form in _MEDIA.items() if re.search(form, word, re.I)), "")


def kind_named(file_name: str) -> Kind | None:
    """Say which list a file is, if its name tells. A denial, as in "unwatched", is no "watched"."""
    stem = file_name.replace("\\", "/").rpartition("/")[2]
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", stem).lower()
    if re.search("watchlist|wishlist", label(words)):
        return Kind.WATCHLIST
    if not re.search("watched|seen", words):
        return None
    denied = r"(?<![a-z])(un|non|not|never|yet|to[\W_]*be|haven.?t)[\W_]*(watched|seen)"
    return Kind.WATCHLIST if re.search(denied, words) else Kind.SEEN
