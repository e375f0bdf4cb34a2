"""Finding a word among many short texts at once: whole, begun, or with one slip of the keyboard."""

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.catalogue import SEPARATOR, Column
from quietpick.shared.release.model import Floats, Rows
from quietpick.shared.titles import names

# How well a typed word fits a word of a text.
WHOLE, BEGUN, SLIPPED, WITHIN = 1.0, 0.8, 0.7, 0.5
_LONG_WORD = 9
"""From this many letters, a word may have two slips."""


def values_of(column: Column) -> tuple[Column, Rows]:
    """Return each value of a list column as a text of its own, and the row that holds it."""
    data = column.data
    ends = np.flatnonzero((data == 0) | (data == ord(SEPARATOR)))
    rows = np.cumsum(data[ends] == 0) - (data[ends] == 0)
    filled = np.diff(ends, prepend=-1) > 1
    values = np.delete(data, ends[~filled])
    values[values == ord(SEPARATOR)] = 0
    return Column(values), rows[filled]


class Words:
    """Texts as plain words, end to end, so that no search needs a loop over them."""

    def __init__(self, texts: Column) -> None:
        self._text = names.word_text(texts.data.tobytes().decode())
        self._bytes = np.frombuffer(self._text, np.uint8)
        self._text_ends = np.flatnonzero(self._bytes == 0)
        edges = np.flatnonzero(np.diff(self._bytes > ord(" "), prepend=False))
        self._starts, self._lengths = edges[::2], edges[1::2] - edges[::2]

    def counts(self) -> Rows:
        """Return the number of words in each text."""
        return np.diff(self._starts.searchsorted(self._text_ends), prepend=0)

    def literal_fit(self, word: bytes) -> Floats:
        """Give each text WHOLE, BEGUN or WITHIN if it holds the word so, and otherwise 0."""
        places = np.flatnonzero(self._bytes == word[0])
        for offset, byte in enumerate(word[1:], 1):
            places = places[self._bytes[places + offset] == byte]
        begins = self._bytes[places - 1] == ord(" ")
        ends = self._bytes[places + len(word)] == ord(" ")
        fit = np.zeros(len(self._text_ends))
        for chosen, value in ((slice(None), WITHIN), (begins, BEGUN), (begins & ends, WHOLE)):
            fit[self._text_ends.searchsorted(places[chosen])] = value
        return fit

    def slipped_fit(self, word: bytes) -> Floats:
        """Give each text SLIPPED if it has a word that is one slip away, and otherwise 0."""
        from rapidfuzz import distance, process

        slips = 1 + (len(word) >= _LONG_WORD)
        # In a very short word, the only slip that can be told is a letter left out.
        longer = self._lengths - len(word)
        near = np.flatnonzero(longer == 1 if len(word) < 4 else abs(longer) <= slips)
        starts, ends = self._starts[near], self._starts[near] + self._lengths[near]
        # One slip leaves the start or the end of a word as it was.
        intact = 2 if len(word) > 4 else 1
        kept = self._hold(starts, word[:intact]) | self._hold(ends - intact, word[-intact:])
        starts, ends = starts[kept], ends[kept]
        words = [
            self._text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        ]
        distances = process.cdist([word], words, scorer=distance.OSA.distance, score_cutoff=slips)
        fit = np.zeros(len(self._text_ends))
        fit[self._text_ends.searchsorted(starts[distances[0] <= slips])] = SLIPPED
        return fit

    def _hold(self, places: Rows, letters: bytes) -> NDArray[np.bool_]:
        held = [self._bytes[places + offset] == byte for offset, byte in enumerate(letters)]
        return np.asarray(np.all(held, axis=0))
