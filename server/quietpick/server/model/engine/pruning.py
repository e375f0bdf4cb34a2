"""Keeping each item's strongest neighbours, while weights arrive in any order.

A weight and its neighbour are packed into one integer key, so that keys sort by the weight's
magnitude and then by the earlier neighbour. The result never depends on the order of arrival.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from quietpick.server.compiling import compiled, compiled_bare, inlined, read_only

PackedWeights = NDArray[np.uint64]

_TINY = np.float32(1e-20)  # a smaller weight is zero
_UNREACHABLE = 0x7F << 56  # the key of a weight of 2^127


class Candidates(NamedTuple):
    """Keys that may belong among their owners' strongest."""

    owners: NDArray[np.uint32]
    keys: PackedWeights


class Cutoffs(NamedTuple):
    """How many neighbours an item keeps, and the key under which none can be among them.

    A weight is multiplied by its neighbour's entry in `factors` before it is compared and kept.
    """

    size: int
    bars: PackedWeights
    factors: NDArray[np.float32]


@dataclass(frozen=True)
class CutoffsPart:
    """Cutoffs as far as they concern some rows and columns. No more travels to a worker."""

    cutoffs: Cutoffs
    rows: NDArray[np.intp]
    columns: range

    def __reduce__(self) -> tuple[Any, ...]:
        size, bars, factors = self.cutoffs
        items = np.r_[self.rows, self.columns.start : self.columns.stop]
        return _restore, (Cutoffs(size, bars[items], factors[items]), self.rows, self.columns)


def _restore(packed: Cutoffs, rows: NDArray[np.intp], columns: range) -> CutoffsPart:
    items = np.r_[rows, columns.start : columns.stop]
    bars, factors = np.zeros(items.max() + 1, np.uint64), np.zeros(items.max() + 1, np.float32)
    bars[items], factors[items] = packed.bars, packed.factors
    return CutoffsPart(Cutoffs(packed.size, bars, factors), rows, columns)


def combine(parts: list[Candidates]) -> Candidates:
    return Candidates(
        np.concatenate([np.empty(0, np.uint32), *(part.owners for part in parts)]),
        np.concatenate([np.empty(0, np.uint64), *(part.keys for part in parts)]),
    )


class Strongest:
    """The strongest `size` neighbours of each item so far."""

    def __init__(self, factors: NDArray[np.float32], size: int) -> None:
        items = len(factors)
        self.cutoffs = Cutoffs(min(size, items), np.zeros(items, np.uint64), factors)
        # With room for half as many again, an item is cut back only now and then.
        self._keys = np.empty((items, size + size // 2 + 1 if size < items else 0), np.uint64)
        self._filled = np.zeros(items, np.intp)
        self._unpruned: list[Candidates] = []

    def close(self, items: range) -> None:
        """Take no neighbours for `items`."""
        self.cutoffs.bars[items] = _UNREACHABLE

    def add(self, candidates: Candidates) -> None:
        if self._keys.size:
            _add(read_only(candidates), self.cutoffs, self._keys, self._filled)
        else:
            self._unpruned.append(candidates)

    def matrix(self) -> csr_array:
        """Return the kept weights, with an item's neighbours in its row."""
        items = len(self._filled)
        if self._keys.size:
            keys = _kept(self.cutoffs, self._keys, self._filled)
        else:
            candidates = combine(self._unpruned)
            keys = candidates.keys[np.argsort(candidates.owners)]
            self._filled = np.bincount(candidates.owners, minlength=items)
        low, high = keys.view(np.uint32).reshape(-1, 2).T
        weights = (high | low << 31).view(np.float32)
        starts = np.concatenate([[0], np.cumsum(self._filled)]).astype(np.int32)
        return csr_array((weights, (~low >> 1).view(np.int32), starts), shape=(items, items))


@inlined
def _key(weight: np.float32, neighbour: np.intp) -> np.uint64:
    magnitude = np.uint64(np.float32(abs(weight)).view(np.uint32)) << np.uint64(32)
    return magnitude | np.uint64((0x7FFFFFFF - neighbour) << 1 | (weight < 0))


def find_candidates(
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    weights: NDArray[np.float32],
    cutoffs: Cutoffs,
) -> Candidates:
    """Put each symmetric weight forward for those of its two items whose bar it reaches.

    Pairs that share a row are adjacent. A weight of zero is no neighbour.
    """
    return _find_candidates(rows, columns, weights, read_only(cutoffs))


@compiled
def _find_candidates(
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    weights: NDArray[np.float32],
    cutoffs: Cutoffs,
) -> Candidates:
    size, bars, factors = cutoffs
    heights = bars.view(np.float32)[1::2]  # the magnitudes in the bars, for a quick first test
    owners, keys = np.empty(2 * len(rows), np.uint32), np.empty(2 * len(rows), np.uint64)
    scaled, own = np.empty(len(rows), np.float32), np.empty(len(rows), np.uint64)
    count, start = 0, 0
    while start < len(rows):
        row, stop, beyond = rows[start], start, len(rows)
        while stop < beyond:  # bisect for the end of the row
            middle = (stop + beyond) // 2
            stop, beyond = (middle + 1, beyond) if rows[middle] <= row else (stop, middle)
        others, values, own_factor = columns[start:stop], weights[start:stop], factors[row]
        for at in range(len(values)):
            scaled[at] = abs(values[at]) * factors[np.uintp(others[at])]
        height, found = max(heights[row], _safe_bar(scaled[: len(values)], size), _TINY), 0
        for at in range(len(values)):
            column = np.uintp(others[at])
            if scaled[at] >= height:
                own[found] = _key(values[at] * factors[column], others[at])
                found += 1
            if abs(values[at]) * own_factor >= max(heights[column], _TINY):
                owners[count], keys[count] = column, _key(values[at] * own_factor, row)
                count += keys[count] > bars[column]
        if found > size:
            _select(own[:found], size)
        for at in range(min(found, size)):
            owners[count], keys[count] = row, own[at]
            count += 1
        start = stop
    return Candidates(owners[:count].copy(), keys[:count].copy())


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
def _select(keys: PackedWeights, size: int) -> np.uint64:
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
def _add(
    candidates: Candidates, cutoffs: Cutoffs, keys: PackedWeights, filled: NDArray[np.intp]
) -> None:
    for at in range(len(candidates.keys)):
        owner, key = candidates.owners[at], candidates.keys[at]
        if key > cutoffs.bars[owner]:
            keys[owner, filled[owner]] = key
            filled[owner] += 1
            first = filled[owner] == cutoffs.size and not cutoffs.bars[owner]
            if first or filled[owner] == keys.shape[1]:
                cutoffs.bars[owner] = _select(keys[owner, : filled[owner]], cutoffs.size)
                filled[owner] = cutoffs.size


@compiled
def _kept(cutoffs: Cutoffs, keys: PackedWeights, filled: NDArray[np.intp]) -> PackedWeights:
    """Cut each row to size, and close the gaps between the rows in place."""
    flat, count = keys.reshape(-1), 0
    for owner in range(len(keys)):
        if filled[owner] > cutoffs.size:
            _select(keys[owner, : filled[owner]], cutoffs.size)
            filled[owner] = cutoffs.size
        for at in range(filled[owner]):
            flat[count + at] = keys[owner, at]
        count += filled[owner]
    return flat[:count]
