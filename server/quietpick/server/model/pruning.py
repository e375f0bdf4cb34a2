"""Keeping each item's strongest neighbours, while weights arrive in any order.

A weight and its neighbour are packed into one integer key, so that keys sort by the weight's
magnitude and then by the earlier neighbour. The result never depends on the order of arrival.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from quietpick.server.model.compiling import compiled, compiled_bare, inlined, read_only

Keys = NDArray[np.uint64]

_TINY = np.float32(1e-20)


class Offer(NamedTuple):
    """Keys that may belong among their owners' best."""

    owners: NDArray[np.uint32]
    keys: Keys


class Contest(NamedTuple):
    """How many neighbours an item keeps, and the key under which none can be among them.

    A weight is multiplied by its neighbour's `pull` before it is compared and kept.
    """

    size: int
    bars: Keys
    pull: NDArray[np.float32]


@dataclass(frozen=True)
class Stake:
    """A contest as far as it concerns some rows and columns. No more of it travels to a worker."""

    contest: Contest
    rows: NDArray[np.intp]
    columns: range

    def __reduce__(self) -> tuple[Any, ...]:
        size, bars, pull = self.contest
        items = np.r_[self.rows, self.columns.start : self.columns.stop]
        return _restore, (Contest(size, bars[items], pull[items]), self.rows, self.columns)


def _restore(packed: Contest, rows: NDArray[np.intp], columns: range) -> Stake:
    items = np.r_[rows, columns.start : columns.stop]
    bars, pull = np.zeros(items.max() + 1, np.uint64), np.zeros(items.max() + 1, np.float32)
    bars[items], pull[items] = packed.bars, packed.pull
    return Stake(Contest(packed.size, bars, pull), rows, columns)


def combine(offers: list[Offer]) -> Offer:
    return Offer(
        np.concatenate([np.empty(0, np.uint32), *(offer.owners for offer in offers)]),
        np.concatenate([np.empty(0, np.uint64), *(offer.keys for offer in offers)]),
    )


class Best:
    """The best `size` neighbours of each item so far."""

    def __init__(self, pull: NDArray[np.float32], size: int) -> None:
        items = len(pull)
        self.contest = Contest(min(size, items), np.zeros(items, np.uint64), pull)
        # With room for half as many again, an item is cut back only now and then.
        self._keys = np.empty((items, size + size // 2 + 1 if size < items else 0), np.uint64)
        self._filled = np.zeros(items, np.intp)
        self._unpruned: list[Offer] = []

    def add(self, offer: Offer) -> None:
        if self._keys.size:
            _add(read_only(offer), self.contest, self._keys, self._filled)
        else:
            self._unpruned.append(offer)

    def matrix(self) -> csr_array:
        """Return the kept weights, with an item's neighbours in its row."""
        items = len(self._filled)
        if self._keys.size:
            keys = _kept(self.contest, self._keys, self._filled)
        else:
            offer = combine(self._unpruned)
            keys = offer.keys[np.argsort(offer.owners)]
            self._filled = np.bincount(offer.owners, minlength=items)
        low, high = keys.view(np.uint32).reshape(-1, 2).T
        weights = (high | low << 31).view(np.float32)
        starts = np.concatenate([[0], np.cumsum(self._filled)]).astype(np.int32)
        return csr_array((weights, (~low >> 1).view(np.int32), starts), shape=(items, items))


@inlined
def _key(weight: np.float32, neighbour: np.intp) -> np.uint64:
    magnitude = np.uint64(np.float32(abs(weight)).view(np.uint32)) << np.uint64(32)
    return magnitude | np.uint64((0x7FFFFFFF - neighbour) << 1 | (weight < 0))


def shortlist(
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    weights: NDArray[np.float32],
    contest: Contest,
) -> Offer:
    """Offer each symmetric weight to those of its two items whose bar it reaches.

    Pairs that share a row are adjacent. A weight of zero is no neighbour.
    """
    return _shortlist(rows, columns, weights, read_only(contest))


@compiled
def _shortlist(
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    weights: NDArray[np.float32],
    contest: Contest,
) -> Offer:
    size, bars, pull = contest
    heights = bars.view(np.float32)[1::2]  # the magnitudes in the bars, for a quick first test
    owners, keys = np.empty(2 * len(rows), np.uint32), np.empty(2 * len(rows), np.uint64)
    pulled, own = np.empty(len(rows), np.float32), np.empty(len(rows), np.uint64)
    count, start = 0, 0
    while start < len(rows):
        row, stop, beyond = rows[start], start, len(rows)
        while stop < beyond:  # bisect for the end of the row
            middle = (stop + beyond) // 2
            stop, beyond = (middle + 1, beyond) if rows[middle] <= row else (stop, middle)
        others, values, own_pull = columns[start:stop], weights[start:stop], pull[row]
        for at in range(len(values)):
            pulled[at] = abs(values[at]) * pull[np.uintp(others[at])]
        height, found = max(heights[row], _safe_bar(pulled[: len(values)], size), _TINY), 0
        for at in range(len(values)):
            column = np.uintp(others[at])
            if pulled[at] >= height:
                own[found] = _key(values[at] * pull[column], others[at])
                found += 1
            if abs(values[at]) * own_pull >= max(heights[column], _TINY):
                owners[count], keys[count] = column, _key(values[at] * own_pull, row)
                count += keys[count] > bars[column]
        if found > size:
            _select(own[:found], size)
        for at in range(min(found, size)):
            owners[count], keys[count] = row, own[at]
            count += 1
        start = stop
    return Offer(owners[:count].copy(), keys[:count].copy())


@compiled
def _safe_bar(values: NDArray[np.float32], size: int) -> np.float32:
    """Return a value that `size` of them reach: the least of the greatest of as many groups."""
    if len(values) < 4 * size:
        return np.float32(0)
    tops = np.zeros(size, np.int32)
    for first in range(0, len(values) - size + 1, size):
        part = values[first : first + size].view(np.int32)  # the same order, and vectorised
        for group in range(size):
            tops[group] = max(tops[group], part[group])
    return np.float32(np.int32(tops.min()).view(np.float32))


@compiled_bare
def _select(keys: Keys, size: int) -> np.uint64:
    """Move the `size` largest keys to the front, and return the least of them."""
    low, high = 0, len(keys)
    while True:
        middle = (low + high) // 2
        pivot, keys[middle] = keys[middle], keys[high - 1]
        edge = low
        for at in range(np.uintp(low), np.uintp(high - 1)):  # swaps always: a branch costs more
            key = keys[at]
            keys[at], keys[np.uintp(edge)] = keys[np.uintp(edge)], key
            edge += key > pivot
        keys[high - 1] = keys[edge]
        keys[edge] = pivot
        if edge == size - 1:
            return np.uint64(pivot)
        low, high = (edge + 1, high) if edge < size else (low, edge)


@compiled_bare
def _add(offer: Offer, contest: Contest, keys: Keys, filled: NDArray[np.intp]) -> None:
    for at in range(len(offer.keys)):
        owner, key = offer.owners[at], offer.keys[at]
        if key > contest.bars[owner]:
            keys[owner, filled[owner]] = key
            filled[owner] += 1
            first = filled[owner] == contest.size and not contest.bars[owner]
            if first or filled[owner] == keys.shape[1]:
                contest.bars[owner] = _select(keys[owner, : filled[owner]], contest.size)
                filled[owner] = contest.size


@compiled
def _kept(contest: Contest, keys: Keys, filled: NDArray[np.intp]) -> Keys:
    """Cut each row to size, and close the gaps between the rows in place."""
    flat, count = keys.reshape(-1), 0
    for owner in range(len(keys)):
        if filled[owner] > contest.size:
            _select(keys[owner, : filled[owner]], contest.size)
            filled[owner] = contest.size
        for at in range(filled[owner]):
            flat[count + at] = keys[owner, at]
        count += filled[owner]
    return flat[:count]
