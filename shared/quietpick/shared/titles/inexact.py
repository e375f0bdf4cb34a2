"""Matching references whose very title the catalogue does not have in their year."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from quietpick.shared.titles import agreement, names, subtitles
from quietpick.shared.titles.grades import MOST_OFFERED, Grade, Match
from quietpick.shared.titles.index import Names
from quietpick.shared.titles.neighbours import resemblances
from quietpick.shared.titles.reference import Reference, Wanted
from quietpick.shared.titles.subtitles import Parts, Relation

# Set on MovieTweetings' titles against MovieLens's, where most pairs below these are two films.
_ALIKE_IN_THE_YEAR = 0.85
_ALIKE_OTHERWISE = 0.9
_LEAST_LIKENESS = 0.6
_SHORT_KEY = 5
"""Under this many letters, one letter makes another word: Heat, Heart."""
_LONG_KEY = 12
"""From this many letters, a title is seldom within another of its year by chance."""
_DISTINCT_WORDS = 4
_FRANCHISE = 3
"""The titles that start alike in a franchise. Two may be one film's title and its original."""
_ARTICLE = re.compile("(the|an?|or:?) ", re.I)
_DIGITS = re.compile(rb"\d+")


class _Pair(NamedTuple):
    """One of the catalogue's titles, beside one of a reference's."""

    row: int
    item: Reference
    listed: str
    own: str
    keys: tuple[bytes, bytes]
    likeness: float


def match_inexactly(
    index: Names, described: Callable[[int], Reference], wanted: Sequence[Wanted]
) -> list[Match]:
    """`described` gives the item that has a place in `index.titles`."""
    candidates = _candidates(index, described, wanted)
    divided = (pair for group in candidates for pair in group if _has_parts(pair))
    parts = subtitles.parts_of({title for pair in divided for title in (pair.own, pair.listed)})
    return [
        _graded(index, want.reference, group, parts) if group else Match(Grade.NONE)
        for want, group in zip(wanted, candidates, strict=True)
    ]


def _candidates(
    index: Names, described: Callable[[int], Reference], wanted: Sequence[Wanted]
) -> list[list[_Pair]]:
    """Look for each title, and for the first and last parts of one that has several."""
    asked = [
        (at, title, key, True)
        for at, want in enumerate(wanted)
        for title, key in zip(want.titles, want.keys, strict=True)
    ]
    divided = {title for _, title, _, _ in asked if subtitles.is_divided(title)}
    ends = [
        (at, title, subtitles.divide(title)[end])
        for at, title, _, _ in asked
        if title in divided
        for end in ((0,) if subtitles.ends_in_brackets(title) else (0, -1))
    ]
    keys = names.keys(text for _, _, text in ends)
    asked += [(at, title, key, False) for (at, title, _), key in zip(ends, keys, strict=True)]
    years = [0 if want.reference.authors else want.reference.year or 0 for want in wanted]
    found: list[dict[tuple[str, int], _Pair]] = [{} for _ in wanted]
    texts, rows = index.titles.texts, index.titles.rows
    similar = resemblances(index, [key for _, _, key, _ in asked], [years[at] for at, *_ in asked])
    for number, place, likeness in similar:
        at, title, key, is_whole = asked[number]
        is_alike = is_whole and likeness >= _LEAST_LIKENESS
        if not is_alike and not _is_a_part(key, index.keys[place], texts[place]):
            continue
        item = described(place)
        if agreement.may_be(wanted[at].reference, item):
            both = (key, index.keys[place])
            candidate = _Pair(
                rows.item(place), item, texts[place], title, both, likeness * is_whole
            )
            found[at].setdefault((title, place), candidate)
    return [list(group.values()) for group in found]


def _is_a_part(key: bytes, listed_key: bytes, listed: str) -> bool:
    is_at_an_end = listed_key.startswith(key) or listed_key.endswith(key)
    return key == listed_key or (is_at_an_end and subtitles.is_divided(listed))


def _has_parts(candidate: _Pair) -> bool:
    return subtitles.is_divided(candidate.own) or subtitles.is_divided(candidate.listed)


def _graded(
    index: Names, reference: Reference, candidates: list[_Pair], parts: dict[str, Parts]
) -> Match:
    """A match is sure if one item has the title but for a part, and no other comes close."""
    ranks: dict[int, list[tuple[bool, int, float]]] = defaultdict(list)
    sure, rivals = set(), set()
    for pair in candidates:
        distance = agreement.distance(reference, pair.item)
        is_dated = bool(reference.year and pair.item.year)
        is_confirmed = distance == 0 and (is_dated or agreement.by_author(reference, pair.item))
        relation = (
            subtitles.relation(parts[pair.own], parts[pair.listed]) if _has_parts(pair) else None
        )
        if relation and distance <= 1 and (is_confirmed or _is_telling(pair, relation, parts)):
            is_placed = is_confirmed or (distance == 0 and _is_in_full(pair, relation, parts))
            is_sure = is_placed and _suffices(index, reference, pair, relation, parts)
            sure |= {pair.row} if is_sure else set()
            # As with a whole title, an item of unknown year gives way to one of the very year.
            gives_way = reference.year and not pair.item.year and not reference.authors
            rivals |= {pair.row} if is_sure or (distance == 0 and not gives_way) else set()
            ranks[pair.row].append((not is_sure, distance, -pair.likeness))
        elif distance <= 1 and _is_alike(pair, is_confirmed):
            ranks[pair.row].append((True, distance, -pair.likeness))
    if len(sure) == 1 and sure == rivals:
        return Match(Grade.SURE, list(sure))
    best = sorted(ranks, key=lambda row: (min(ranks[row]), row))[:MOST_OFFERED]
    return Match(Grade.LIKELY if best else Grade.NONE, best)


def _shorter(pair: _Pair, parts: dict[str, Parts]) -> Parts:
    return min(parts[pair.own], parts[pair.listed], key=subtitles.length)


def _is_in_full(pair: _Pair, relation: Relation, parts: dict[str, Parts]) -> bool:
    """Say whether both have the title and the subtitle, which need no year to confirm them."""
    own, listed = parts[pair.own].keys, parts[pair.listed].keys
    is_whole = relation in (Relation.RESTYLED, Relation.RENUMBERED)
    return is_whole and min(len(own), len(listed)) > 1 and own[-1] == listed[-1]


def _is_telling(pair: _Pair, relation: Relation, parts: dict[str, Parts]) -> bool:
    """Say whether a relation is worth offering when neither year nor author confirms it."""
    if relation is Relation.END:
        return len(names.words(" ".join(_shorter(pair, parts).texts))) > 1
    return relation is not Relation.RELATED


def _suffices(
    index: Names, reference: Reference, pair: _Pair, relation: Relation, parts: dict[str, Parts]
) -> bool:
    """Say whether a relation is proof, given the same year or the same author."""
    if agreement.needs_confirming(reference, pair.item) or relation is Relation.RELATED:
        return False
    if relation is Relation.RESTYLED:
        return True
    own, listed = parts[pair.own], parts[pair.listed]
    if agreement.by_author(reference, pair.item):
        # With no year to go by, a volume's or a series' name may be that of any of its books.
        series = names.keys(map(subtitles.series_in, (pair.own, pair.listed, pair.item.title)))
        is_series = b"".join(_shorter(pair, parts).keys) in series
        return own.numbers == listed.numbers and (relation is Relation.END or not is_series)
    if relation is Relation.RENUMBERED:
        return True
    # A film that the catalogue knows by a short title is seldom one with a longer title: that is
    # more often a short or a documentary that came out with it.
    return _shorter(pair, parts) is own and _is_short_for(index, reference, own, listed, relation)


def _is_short_for(
    index: Names, reference: Reference, short: Parts, long: Parts, relation: Relation
) -> bool:
    """Say whether a film's start or end is enough to name it in its year.

    These rules are what was left once films taken out of MovieLens 32M stopped matching the rest.
    """
    key, words = b"".join(short.keys), len(names.words(" ".join(short.texts)))
    if relation is Relation.NUMBERED_START or (relation is Relation.START and short.numbers):
        return words > 1
    if relation is Relation.START:
        is_described = bool(_ARTICLE.match(long.texts[-1]))
        return is_described and len(key) >= _SHORT_KEY and _starting(index, key) == 1
    is_franchise = _starting(index, long.keys[0]) >= _FRANCHISE
    is_distinct = (
        words >= _DISTINCT_WORDS
        or (len(key) >= _LONG_KEY and (is_franchise or bool(long.numbers)))
        or (is_franchise and bool(_ARTICLE.match(short.texts[0])))
    )
    return words > 1 and is_distinct and _ending(index, key, reference.year) == 1


def _ending(index: Names, key: bytes, year: int | None) -> int:
    """Count the titles that end so, and that are not from a clearly different year."""
    if (count := index.key_text.count(key + b"\0")) == 1 or not year:
        return count
    years = index.titles.years
    near = np.flatnonzero((years == 0) | (abs(years - year) <= agreement.LATE_RELEASE))
    return sum(index.keys[place].endswith(key) for place in near.tolist())


def _starting(index: Names, key: bytes) -> int:
    """Count the titles that start so."""
    return index.key_text.count(b"\0" + key) + index.key_text.startswith(key)


def _is_alike(pair: _Pair, is_confirmed: bool) -> bool:
    if pair.likeness < _LEAST_LIKENESS:
        return False
    own, listed = pair.keys
    numbers = [_DIGITS.findall(key) for key in pair.keys]
    if numbers[0] != numbers[1] and (all(numbers) or not is_confirmed):
        return False  # one is the other's sequel
    shortest = min(len(own), len(listed))
    is_one_slip = OSA.distance(own, listed) <= 1
    if not is_confirmed:
        return shortest > _SHORT_KEY + 1 and (is_one_slip or pair.likeness >= _ALIKE_OTHERWISE)
    is_within = shortest >= _LONG_KEY and (own in listed or listed in own)
    is_close = is_one_slip or pair.likeness >= _ALIKE_IN_THE_YEAR
    return is_within or (shortest >= _SHORT_KEY and is_close)
