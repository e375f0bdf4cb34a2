"""Comparing titles as people type them, whatever their case, accents, punctuation and articles.

A whole column of titles is reduced in a few passes over its bytes, so no index need be stored.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

import numpy as np

from quietpick.shared.release.catalogue import SEPARATOR, Catalogue

_LETTERS = str.maketrans(
    {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "\u0131": "i"}
)
_PLAIN = bytes(
    c if c > 127 or c == 0 else ord(chr(c).lower() if chr(c).isalnum() else " ") for c in range(256)
)
_FOREIGN = re.compile(r"[^\x00-\x7f]+")
_SERIES = re.compile(rb"\([^()\0#]{0,200}#[^()\0]{0,200}\)")
# A maker's name before a title, like an article, is often left out.
_MAKERS = (
    b"monty python|national lampoon|william shakespeare|wes craven|bram stoker|mary shelley"
    b"|tyler perry|tim burton|john carpenter|stephen king|disney|marvel"
)
_ARTICLE = re.compile(
    rb"\0 +(?:the|an?|l[aeo]s?|l|il|el|der|die|das|une?|(?:%b) s(?: the)?) +(?=[^\0 ])" % _MAKERS
)
_SPELT = "one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {
    word.encode(): b" %d" % number
    for first, names in ((1, _SPELT), (2, "ii iii iv v vi vii viii ix"))
    for number, word in enumerate(names.split(), first)
} | {b"volume": b" vol", b"versus": b" vs", b"doctor": b" dr"}
_NUMBER = re.compile(rb" (%b)(?= )" % b"|".join(_NUMBERS))


@cache
def _unaccented(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_LETTERS)
    kept = (c for c in letters if not unicodedata.combining(c))
    return "".join(c if c.isalnum() else " " for c in kept)


def _plain(titles: str) -> bytes:
    """Drop accents, and put spaces around the zero character that ends each of `titles`."""
    if not titles.isascii():
        titles = _FOREIGN.sub(lambda found: _unaccented(found[0]), titles)
    data = titles.encode().replace(b"&", b" and ")
    return (b"\0" + data).replace(b"\0", b" \0 ")


def _reduced(plain: bytes) -> bytes:
    if b"#" in plain:
        plain = _SERIES.sub(b"", plain)
    return _NUMBER.sub(_as_digits, plain.translate(_PLAIN))


def _as_digits(word: re.Match[bytes]) -> bytes:
    """Write a number one way, unless it is the whole title: Nine is not 9."""
    text, (start, end) = word.string, word.span()
    return word[0] if text[start - 1] == text[end + 1] == 0 else _NUMBERS[word[1]]


def _joined(titles: Iterable[str]) -> str:
    return "".join([title.replace("\0", " ") + "\0" for title in titles])


def _keys(plain: bytes) -> list[bytes]:
    return _ARTICLE.sub(b"\0", _reduced(plain)).translate(None, b" ").split(b"\0")[1:-1]


def keys(titles: Iterable[str]) -> list[bytes]:
    """Return a key for each title. Titles that a person would call the same have the same key."""
    return _keys(_plain(_joined(titles)))


def spellings(titles: Iterable[str]) -> list[bytes]:
    """Return finer keys, which keep articles."""
    return _reduced(_plain(_joined(titles))).translate(None, b" ").split(b"\0")[1:-1]


def words(text: str) -> list[str]:
    """Return a text's words, without an opening article."""
    plain = _ARTICLE.sub(b" ", _plain(_joined([text])).translate(_PLAIN))
    return plain.replace(b"\0", b" ").decode().split()


class Names:
    """Finds a catalogue's items by any of their titles."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    @cached_property
    def _titles(self) -> tuple[bytes, list[int]]:
        """Every title and other title, end to end, and the row of each."""
        columns = self._catalogue.columns
        others = columns["aliases"].data
        ends = np.flatnonzero((others == 0) | (others == ord(SEPARATOR)))
        owners = np.cumsum(others[ends] == 0) - (others[ends] == 0)
        filled = np.diff(ends, prepend=-1) > 1
        text = np.delete(others, ends[~filled]).tobytes().replace(SEPARATOR.encode(), b"\0")
        plain = _plain((columns["title"].data.tobytes() + text).decode())
        return plain, [*range(len(self._catalogue)), *owners[filled].tolist()]

    @cached_property
    def _keys(self) -> list[bytes]:
        return _keys(self._titles[0])

    def rows_by_key(self, wanted: set[bytes]) -> dict[bytes, list[int]]:
        found, owners = defaultdict(list), self._titles[1]
        for at in [at for at, key in enumerate(self._keys) if key in wanted]:
            found[self._keys[at]].append(owners[at])
        return found

    def containing(self, text: str) -> list[int]:
        """Return the rows that hold all of the words in a title or an author: closest first."""
        typed, (key,) = [word.encode() for word in words(text)], keys([text])
        if not typed:
            return []
        plain, owners = self._titles
        titles = plain.translate(_PLAIN).split(b"\0")[1:-1]
        authors = _plain(self._catalogue.columns["authors"].data.tobytes().decode())
        if authors.strip(b" \0"):
            names = authors.translate(_PLAIN).split(b"\0")[1:-1]
            titles = [title + names[row] for title, row in zip(titles, owners, strict=True)]
        hits: Iterable[int] = range(len(titles))
        for word in sorted(typed, key=len, reverse=True):
            hits = [at for at in hits if word in titles[at]]
        distance: dict[int, int] = {}
        for at in hits:
            whole = all(b" %b " % word in titles[at] for word in typed)
            distance[owners[at]] = min(distance.get(owners[at], 2), 2 - whole)
        distance |= dict.fromkeys(self.rows_by_key({key}).get(key, []) if key else [], 0)
        return sorted(distance, key=lambda row: (distance[row], row))

    def resembling(self, text: str, most: int) -> list[int]:
        """Return rows to suggest. These are never taken for a match."""
        rows = self.containing(text)[:most]
        if len(rows) < most:
            from rapidfuzz import fuzz, process

            near = process.extract(
                keys([text])[0], self._keys, scorer=fuzz.ratio, limit=most, score_cutoff=75
            )
            rows += [self._titles[1][at] for _, _, at in near]
        return list(dict.fromkeys(rows))[:most]
