"""Titles of several parts, and what it means when one title is another with a part left out."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from quietpick.shared.titles import names
from quietpick.shared.titles.volumes import volume_of, without_series

_DIVIDER = re.compile(r"(?<! or): | [-\u2013\u2014] |[,;] or,? | (?=or: )|(?<= [pP]resents) ")
_OWNER = re.compile(r"(?!(?:The|An?|My) )[A-Z][\w.]+ [A-Z]\w+['\u2019]s? (?=(?:The|An?) )")
_LAST_WORDS = re.compile(r" (?:(3-?D)|\(([^()]+)\))$")  # which count as a subtitle
_NUMBER = r"\d\d?|[IVX]{1,4}|(?i:one|two|three|four|five|six|seven|eight|nine|ten)"
_COUNTER = r"(?i:part|pt\.?|vol\.?|volume|episode|chapter|book) "
_NUMBERED = re.compile(rf"(?:(.*?),? )??(?:{_COUNTER})?({_NUMBER})")
# These words are about the same work, and those about a work that only goes with it.
_FORMAT = re.compile(
    r"(the |an? )?(movie|motion picture|film|novel|memoir|3-?d|.*\b(edition|text|cut))", re.I
)
_COMPANION = re.compile(
    r"making|behind the|story of|(real|true|untold|inside) story|documentary|unmasked|revisited"
    r"|graphic|manga|companion|guide|workbook|journal|cookbook|screenplay|colou?ring|adaptation|play$",
    re.I,
)


class Relation(Enum):
    """How two titles that are not the same may yet name one work."""

    RESTYLED = auto()  # but for an inner article, a maker's name, or words such as "The Movie"
    RENUMBERED = auto()  # only one says which of a series it is, and both have its subtitle
    NUMBERED_START = auto()  # one lacks the other's number, and any subtitle after that
    START = auto()  # one lacks the other's subtitle
    END = auto()  # one is the other's subtitle
    RELATED = auto()  # they share a part, but one is another volume, or only goes with the other


class Parts(NamedTuple):
    """A title's parts as written, their keys, and the number that closes each, or nothing."""

    texts: list[str]
    keys: list[bytes]
    bare_keys: list[bytes]
    """The keys without those numbers. A part that is only a number is left out."""
    numbers: list[bytes]


@lru_cache(2**14)
def is_divided(title: str) -> bool:
    return bool(_DIVIDER.search(title) or _OWNER.match(title) or title.endswith(("3D", "3-D", ")")))


def ends_in_brackets(title: str) -> bool:
    return without_series(title).endswith(")")


def divide(title: str) -> list[str]:
    title = without_series(title)
    title = _LAST_WORDS.sub(lambda found: f": {found[1] or found[2]}", title)
    if owner := _OWNER.match(title):
        title = title[owner.end() :]
    texts = [text for text in _DIVIDER.split(title) if text.strip(" :")] or [title]
    return [texts[0], *(text for text in texts[1:] if not _FORMAT.fullmatch(text))]


def series_in(title: str) -> str:
    """Return the series that a book's title names in brackets, as in "Dune (Dune, #1)"."""
    volume = volume_of(title)
    return volume.series if volume else ""


def are_two_volumes(first: str, second: str) -> bool:
    """Say whether two books' brackets give them different places in one series."""
    one, other = volume_of(first), volume_of(second)
    return bool(one and other and one.key == other.key and one.first != other.first)


def is_companion(title: str) -> bool:
    """Say whether a title is that of a guide, an adaptation or the like, or a piece of a book."""
    return bool(_COMPANION.search(title)) or is_split_volume(title)


def is_split_volume(title: str) -> bool:
    """Say whether a book is a piece of another, as "(Harry Potter, #5, Part 1)" is."""
    return bool(re.search(r"\([^()]*\bpart #?\d[^()]*\)$", title, re.I))


def parts_of(titles: Iterable[str]) -> dict[str, Parts]:
    divided = {title: divide(title) for title in titles}
    split = {text: _split_number(text) for texts in divided.values() for text in texts}
    pieces = list({piece for text, both in split.items() for piece in (text, *both)})
    key = dict(zip(pieces, names.keys(pieces), strict=True))
    return {
        title: Parts(
            texts,
            [key[text] for text in texts],
            [key[split[text][0]] for text in texts if split[text][0]],
            [key[split[text][1]] for text in texts if split[text][1]],
        )
        for title, texts in divided.items()
    }


def _split_number(text: str) -> tuple[str, str]:
    found = _NUMBERED.fullmatch(text)
    return (found[1] or "", f"part {found[2]}") if found else (text, "")


def length(title: Parts) -> int:
    return sum(map(len, title.keys))


def relation(first: Parts, second: Parts) -> Relation | None:
    short, long = sorted((first, second), key=length)
    whole = b"".join(short.keys)
    if whole == b"".join(long.keys):
        return Relation.RESTYLED
    if not short.bare_keys:
        return None
    if short.numbers and long.numbers and not set(short.numbers) & set(long.numbers):
        return None
    if len(short.bare_keys) > 1 and short.bare_keys == long.bare_keys:
        return Relation.RENUMBERED
    for cut in range(1, len(long.keys)):
        is_start = whole == b"".join(long.keys[:cut])
        if is_start or whole == b"".join(long.keys[cut:]):
            dropped = long.texts[cut:] if is_start else long.texts[:cut]
            return _shortening(dropped, is_start)
    if short.bare_keys == long.bare_keys[: len(short.bare_keys)]:
        return Relation.RELATED
    # The same start, and subtitles of which one is only cut short.
    if len(short.keys) > 1 and short.keys[0] == long.keys[0]:
        return Relation.START if b"".join(long.keys).startswith(whole) else Relation.RELATED
    return None


def _shortening(dropped: Sequence[str], is_start: bool) -> Relation:
    if any(map(_COMPANION.search, dropped)):
        return Relation.RELATED
    if not is_start:
        return Relation.END
    return Relation.NUMBERED_START if _split_number(dropped[0])[1] else Relation.START
