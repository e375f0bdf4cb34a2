"""The page's own words, which are those of someone who loves films or books."""

import re
from datetime import date
from typing import NamedTuple

from quietpick.client import wording
from quietpick.client.results import ReleaseFacts


class Vocabulary(NamedTuple):
    """The words that depend on what a catalogue holds. `seen` and `wanted` label buttons."""

    verb: str
    seen: str
    wanted: str
    wish_list: str
    maker: str
    example: str

    @property
    def shelves(self) -> dict[str, str]:
        """The heading of each list in the library."""
        return {
            "rated": "Rated",
            "seen": self.seen,
            "watchlist": self.wanted,
            "available": "Available",
            "hidden": "Hidden",
        }


_FILMS = Vocabulary("watch", "Seen", "Watchlist", "watchlist", "Director", "a slow-burn heist")
_BOOKS = Vocabulary("read", "Read", "To read", "reading list", "Author", "a voyage at sea")
_ANYTHING = Vocabulary("try", "Had it", "Wish list", "wish list", "Maker", "a mystery")

# The library's messages are shared with the commands. These are the terms that the page replaces,
# unless they are part of a path, an address or a quotation.
_TERMS = {
    "release(?! date| year)": "catalogue",
    "releases": "catalogues",
    "row": "line",
    "rows": "lines",
    "item(?! id)": "title",
    "items": "titles",
    "sync again": "try again",
    "Sync again": "Try again",
    "a guest": "your friend",
}
_ALONE = r"(?<![\w/\\'\"“.=-])%s(?![\w/\\'\"”-]|\.\w)"


def vocabulary(release: ReleaseFacts | None) -> Vocabulary:
    """A catalogue that was built from loans or sales, and names no authors, may hold anything."""
    if release and release.books:
        return _BOOKS
    return _FILMS if not release or release.predicts else _ANYTHING


def in_plain_words(message: str, words: Vocabulary = _FILMS) -> str:
    for term, plain in {**_TERMS, "watchlist": words.wish_list}.items():
        message = re.sub(_ALONE % term, plain, message)
    return message


def library_title(name: str) -> str:
    """Libraries are stored under their names in lower case."""
    return "My library" if name == "default" else name[:1].upper() + name[1:]


def long_date(seconds: float | None) -> str:
    if (day := wording.day(seconds)) is None:
        return ""
    when = date.fromisoformat(day)
    return f"{when.day} {when:%b} {when.year}"


def whole_sentences(text: str, most: int = 2000) -> str:
    """End a description at a full stop, as its source or `most` characters may cut a sentence."""
    text = text.strip()
    if len(text) <= most and re.search(r"(?<!\.\.)[.!?。][\"'”)]?$", text):
        return text
    text = text[:most].rstrip(".… ")
    # A full stop after a short capitalised word, as in "J. Smith" or "Dr. No", ends nothing.
    ends = list(re.finditer(r"(?:\w{4}|\b[a-z\d]\w*|[)\"”])[.!?][\"”)]?(?= [A-Z\"“])|。", text))
    if ends:
        return text[: ends[-1].end()]
    return f"{text.rpartition(' ')[0] if len(text) == most and ' ' in text else text}…"
