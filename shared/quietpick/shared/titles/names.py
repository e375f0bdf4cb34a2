"""Comparing titles as people type them, whatever their case, accents, punctuation and articles.

A whole column of titles is reduced in a few passes over its bytes, so no index need be stored.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from quietpick.shared.titles.volumes import SERIES_MARK

_LETTERS = str.maketrans(
    {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "\u0131": "i"}
)
# Greek and Cyrillic letters whose capitals look like these Latin ones.
_LOOKALIKES = str.maketrans("αβεζηικμνορτυχавеѕіјкмнорстух", "abezhikmnoptyxabesijkmhopctyx")
_PLAIN = bytes(
    c if c > 127 or c == 0 else ord(chr(c).lower() if chr(c).isalnum() else " ") for c in range(256)
)
_SERIES = re.compile(SERIES_MARK.removeprefix(" *").encode())
# A maker's name before a title, like an article, is often left out.
_MAKERS = (
    b"monty python|national lampoon|william shakespeare|wes craven|bram stoker|mary shelley"
    b"|tyler perry|tim burton|john carpenter|stephen king|disney|marvel"
)
_ARTICLE = re.compile(
    rb"\0 +(?:the|an?|l[aeo]s?|l|il|el|der|die|das|une?|(?:%b) s(?: the)?) +(?=[^\0 ])" % _MAKERS
)
_COUNTING = {
    range(1, 14): "one two three four five six seven eight nine ten eleven twelve thirteen",
    range(20, 70, 10): "twenty thirty forty fifty sixty",
    range(2, 10): "ii iii iv v vi vii viii ix",
}
_NUMBERS = {
    word.encode(): b" %d" % number
    for numbers, spelt in _COUNTING.items()
    for number, word in zip(numbers, spelt.split(), strict=True)
}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_NUMBERS |= {
    word: b" %d%b" % (number, word[-2:])
    for number, word in enumerate(_ORDINALS.encode().split(), 1)
} | {b"versus": b" vs", b"doctor": b" dr"}
_NUMBER = re.compile(rb" (%b)(?= )" % b"|".join(_NUMBERS))
# "Part 2" is "2". After such a word, I and X are numbers too.
_PART = re.compile(rb" (?:part|pt|vol(?:ume)?|episode|chapter) +(\d+|i|x)(?= )")
_LETTER_NUMBERS = {b"i": b"1", b"x": b"10"}


@lru_cache(2**14)
def _plain_letters(run: bytes, in_latin_word: bool) -> bytes:
    """Within a Latin word, a Greek or Cyrillic lookalike is a Latin letter."""
    letters = unicodedata.normalize("NFKD", run.decode()).casefold().translate(_LETTERS)
    kept = "".join(c if c.isalnum() else " " for c in letters if not unicodedata.combining(c))
    return (kept.translate(_LOOKALIKES) if in_latin_word else kept).encode()


def unaccented(text: bytes) -> bytes:
    """Reduce each run of non-ASCII characters in UTF-8 to plain letters and spaces."""
    if text.isascii():
        return text
    foreign = np.frombuffer(b" " + text + b" ", np.uint8) > 127
    edges = np.flatnonzero(foreign[1:] != foreign[:-1]).tolist()
    pieces, done = [], 0
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        in_latin_word = text[start - 1 : start].isalpha() or text[end : end + 1].isalpha()
        pieces += [text[done:start], _plain_letters(text[start:end], in_latin_word)]
        done = end
    return b"".join([*pieces, text[done:]])


def _plain(titles: str) -> bytes:
    """Drop accents, and put spaces around the zero character that ends each of `titles`."""
    data = unaccented(titles.encode(errors="replace")).replace(b"&", b" and ")
    return (b"\0" + data).replace(b"\0", b" \0 ")


def _reduced(plain: bytes) -> bytes:
    if b"#" in plain:
        plain = _SERIES.sub(b"", plain)
    plain = _NUMBER.sub(_as_digits, plain.translate(_PLAIN))
    return _PART.sub(lambda found: b" " + _LETTER_NUMBERS.get(found[1], found[1]), plain)


def _as_digits(word: re.Match[bytes]) -> bytes:
    """Write a number one way, unless it is the whole title: Nine is not 9."""
    text, (start, end) = word.string, word.span()
    return word[0] if text[start - 1] == text[end + 1] == 0 else _NUMBERS[word[1]]


def _joined(titles: Iterable[str]) -> str:
    return "".join([title.replace("\0", " ") + "\0" for title in titles])


def key_text(titles: str) -> bytes:
    """Reduce titles that each end in a zero character to their keys, which each end in one too."""
    return _ARTICLE.sub(b"\0", _reduced(_plain(titles))).translate(None, b" ")[1:]


def word_text(titles: str) -> bytes:
    """Reduce titles that each end in a zero character to plain words, with spaces around each."""
    return _plain(titles).translate(_PLAIN)[2:]


def keys(titles: Iterable[str]) -> list[bytes]:
    """Return a key for each title. Titles that a person would call the same have the same key."""
    return key_text(_joined(titles)).split(b"\0")[:-1]


def spellings(titles: Iterable[str]) -> list[bytes]:
    """Return finer keys, which keep articles."""
    return _reduced(_plain(_joined(titles))).translate(None, b" ").split(b"\0")[1:-1]


def words(text: str) -> list[str]:
    """Return a text's words, without an opening article."""
    plain = _ARTICLE.sub(b" ", _plain(_joined([text])).translate(_PLAIN))
    return plain.replace(b"\0", b" ").decode().split()
