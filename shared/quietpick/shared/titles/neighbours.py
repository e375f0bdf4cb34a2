"""Finding the titles that resemble each of many keys, without comparing every pair.

A slip of the keyboard, or a dropped subtitle, leaves one end of a title whole. So the titles are
sorted by year and by each end in turn, and a key is compared with only its neighbours there.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import distance, process

from quietpick.shared.titles.index import Names

_SORTED_BYTES = 6  # with the year's two, they fill a 64-bit number
_SHARED_BYTES = (2, 4)
"""Neighbours begin, or end, with the same bytes: half of the key's, within these bounds."""
_REACH = 16
"""The most neighbours on either side, which keeps the work in proportion to the keys."""
_SHARED_LETTERS = 0.8
"""The share of the shorter key's letters that the longer must have, in the same order."""
_BATCH = 10_000

Codes = NDArray[np.uint64]
Places = NDArray[np.intp]


def resemblances(
    names: Names, keys: Sequence[bytes], years: Sequence[int]
) -> Iterator[tuple[int, int, float]]:
    """Yield a key's place, a similar title's place in `names.titles`, and their likeness to 1.

    The title's year is unknown or at most one from the key's. A key's year of 0 fits any.
    """
    wanted_years = np.array(years, np.int64)
    wanted_ends, lengths = _ends(b"\0".join([*keys, b""]))
    listed_ends, listed_lengths = _ends(names.key_text)
    for dated in (True, False):
        asking = np.flatnonzero(((wanted_years != 0) == dated) & (lengths > 0))
        if not len(asking):
            continue
        sorted_ends = [_sorted(_coded(names.titles.years * dated, end)) for end in listed_ends]
        for batch in np.split(asking, range(_BATCH, len(asking), _BATCH)):
            own = wanted_years[batch]
            pairs = [
                batch[at] * len(listed_lengths) + order[places]
                for (codes, order), end in zip(sorted_ends, wanted_ends, strict=True)
                for year in ((own - 1, own, own + 1, own * 0) if dated else (own,))
                for at, places in [_neighbours(codes, _coded(year, end[batch]), lengths[batch])]
            ]
            merged = np.sort(np.concatenate(pairs))
            key, title = np.divmod(merged[np.diff(merged, prepend=-1) > 0], len(listed_lengths))
            shared = _shared_letters(keys, key, names.keys, title)
            sizes = np.stack([lengths[key], listed_lengths[title]])
            near = shared >= _SHARED_LETTERS * sizes.min(0)
            likeness = 2 * shared / sizes.sum(0)
            yield from zip(
                *(column[near].tolist() for column in (key, title, likeness)), strict=True
            )


def _ends(text: bytes) -> tuple[list[Codes], Places]:
    """Return each key's first bytes, and its last bytes backwards, as numbers; and its length."""
    data = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(data == 0)
    lengths = np.diff(ends, prepend=-1) - 1
    codes = []
    for first, step in ((ends - lengths, 1), (ends - 1, -1)):
        digits = np.zeros((len(ends), 8), np.uint8)
        for place in range(_SORTED_BYTES):
            byte = data.take(first + step * place, mode="clip")
            digits[:, _SORTED_BYTES - 1 - place] = byte * (place < lengths)
        codes.append(digits.view("<u8")[:, 0])
    return codes, lengths


def _coded(years: NDArray[np.integer], ends: Codes) -> Codes:
    return years.astype(np.uint16).astype(np.uint64) << np.uint64(8 * _SORTED_BYTES) | ends


def _sorted(codes: Codes) -> tuple[Codes, Places]:
    order = np.argsort(codes)
    return codes[order], order


def _neighbours(codes: Codes, wanted: Codes, lengths: Places) -> tuple[Places, Places]:
    """Pair places in `wanted` with the nearest places in the sorted `codes` that begin alike."""
    free_bits = 8 * (_SORTED_BYTES - np.clip((lengths - 1) // 2, *_SHARED_BYTES))
    free = ((1 << free_bits) - 1).astype(np.uint64)
    middle = np.searchsorted(codes, wanted)
    first = np.maximum(np.searchsorted(codes, wanted & ~free), middle - _REACH)
    counts = np.minimum(np.searchsorted(codes, wanted | free, "right"), middle + _REACH) - first
    at = np.repeat(np.arange(len(wanted)), counts)
    return at, np.arange(len(at)) + (first - np.cumsum(counts) + counts)[at]


def _shared_letters(
    left: Sequence[bytes], left_at: Places, right: Sequence[bytes], right_at: Places
) -> NDArray[np.int32]:
    sides = ([left[at] for at in left_at.tolist()], [right[at] for at in right_at.tolist()])
    return np.asarray(process.cpdist(*sides, scorer=distance.LCSseq.similarity), np.int32)
