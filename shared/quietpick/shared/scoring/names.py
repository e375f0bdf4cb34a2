"""An index of the names in a catalogue's list columns: who made what, and what has which genre."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.catalogue import SEPARATOR, Column
from quietpick.shared.release.model import Floats, Rows, positions_in

Hashes = NDArray[np.uint64]

_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, as in SplitMix64
_WORD = 8  # bytes


class NameIndex:
    """A sparse matrix of items by distinct names, with one entry for each name that an item bears.

    Entries are sorted by name. Entry `i` says that item `rows[i]` bears name number `names[i]`.
    """

    def __init__(self, columns: Sequence[Column], items: int) -> None:
        parts = [_hashed_names(column) for column in columns if column.filled]
        rows = np.concatenate([np.empty(0, np.intp), *(rows for rows, _ in parts)])
        hashes = np.concatenate([np.empty(0, np.uint64), *(hashes for _, hashes in parts)])
        # With the row in each hash's low bits, a plain sort does the work of a slower argsort.
        self._row_bits = np.uint64(items.bit_length())
        keys = np.sort(hashes >> self._row_bits << self._row_bits | rows.astype(np.uint64))
        hashes = keys >> self._row_bits
        firsts = np.append(True, hashes[1:] != hashes[:-1])[: len(keys)]
        self.items = items
        self.rows: Rows = (keys - (hashes << self._row_bits)).astype(np.intp)
        self._starts: Rows = np.flatnonzero(firsts)
        self._hashes: Hashes = hashes[self._starts]
        self.bearers: Rows = np.diff(self._starts, append=len(keys))
        """How many items bear each name."""
        self.names: Rows = np.repeat(np.arange(len(self._starts)), self.bearers)

    @cached_property
    def counts(self) -> Rows:
        """How many names each item bears."""
        return np.bincount(self.rows, minlength=self.items)

    def sum_by_name(self, item_values: Floats) -> Floats:
        """For each name, add up the values of the items that bear it."""
        return np.bincount(self.names, item_values[self.rows]).astype(float, copy=False)

    def sum_by_item(self, name_values: Floats) -> Floats:
        """For each item, add up the values of the names that it bears."""
        sums = np.bincount(self.rows, name_values[self.names], self.items)
        return sums.astype(float, copy=False)

    def sum_of_texts(self, cells: Sequence[Sequence[str]], values: Floats) -> Floats:
        """Do as `sum_by_name` does for titles outside the catalogue, given their names as text."""
        sums = np.zeros(len(self.bearers))
        if len(sums) and any(cells):
            places, hashes = _hashed_names(Column.of(map(SEPARATOR.join, cells)))
            hashes >>= self._row_bits
            names = self._hashes.searchsorted(hashes).clip(max=len(sums) - 1)
            np.add.at(sums, names, values[places] * (self._hashes[names] == hashes))
        return sums

    def sharing(self, rows: Rows, most_bearers: int) -> tuple[Rows, Rows, Rows]:
        """List the items that share a name with any of `rows`, once for each name shared.

        The arrays give an index into `rows`, the other item, and how many items bear the name.
        A name with more than `most_bearers` is passed over. Each item shares its own names.
        """
        entries = self._by_item[positions_in(self._item_starts[rows], self.counts[rows])]
        places, names = np.repeat(np.arange(len(rows)), self.counts[rows]), self.names[entries]
        sizes = np.where(self.bearers[names] <= most_bearers, self.bearers[names], 0)
        others = self.rows[positions_in(self._starts[names], sizes)]
        return places.repeat(sizes), others, sizes.repeat(sizes)

    @cached_property
    def _by_item(self) -> Rows:
        entries = len(self.rows)
        keys = np.sort(self.rows.astype(np.int64) * entries + np.arange(entries))
        return (keys % max(entries, 1)).astype(np.intp)

    @cached_property
    def _item_starts(self) -> Rows:
        return np.asarray(self.counts.cumsum() - self.counts)


def scrambled(numbers: Hashes) -> Hashes:
    """Hash 64-bit integers, so that every bit of the result depends on every bit of the input."""
    for _ in range(2):
        numbers = numbers * _ODD
        numbers ^= numbers >> np.uint64(32)
    return numbers


def _hashed_names(column: Column) -> tuple[Rows, Hashes]:
    """Return the row of each name in a list column, and a hash of its length and its two ends.

    Decoding the names of a large catalogue would take longer than all the rest of a command.
    """
    data = column.data
    ends = np.flatnonzero((data == 0) | (data == ord(SEPARATOR)))
    lengths, closes_row = np.diff(ends, prepend=-1) - 1, data[ends] == 0
    named = np.flatnonzero(lengths)
    rows, ends, lengths = (closes_row.cumsum() - closes_row)[named], ends[named], lengths[named]
    padded = np.append(data, np.zeros(_WORD, np.uint8))
    words: Hashes = np.ndarray(len(data), "<u8", padded, strides=1)  # one starts at every byte
    taken = np.minimum(lengths, _WORD)
    beyond_the_name = (8 * (_WORD - taken)).astype(np.uint64)
    head, tail = words[ends - lengths] << beyond_the_name, words[ends - taken] << beyond_the_name
    return rows, scrambled(scrambled(head) + tail + lengths.astype(np.uint64))
