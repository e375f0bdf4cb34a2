"""Finding a catalogue's items by any of their titles: exactly, by words, or by likeness."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.catalogue import SEPARATOR, Catalogue, Column
from quietpick.shared.titles import names
from quietpick.shared.titles.volumes import volume_of

_DATED_SLUG = re.compile(r"(.+?)[-_ ]\(?(18[89]\d|19\d\d|20[0-3]\d)\)?(?:-\d)?")
_SUGGESTED = 75
"""The least likeness, of 100, at which a title is suggested for a typed one."""


class Titles(NamedTuple):
    """Every title and other title of a catalogue, with its item's row and its year, or 0.

    The items' own titles come first, in the order of their rows.
    """

    texts: Column
    rows: NDArray[np.intp]
    years: NDArray[np.int16]


class _Words:
    """Texts, as plain words end to end, in which a word is found without a loop over them."""

    def __init__(self, texts: Column) -> None:
        self._bytes = np.frombuffer(names.word_text(texts.data.tobytes().decode()), np.uint8)
        self._ends = np.flatnonzero(self._bytes == 0)

    def holding(self, word: bytes) -> NDArray[np.int8]:
        """Give each text 2 if it has the whole word, 1 if a longer word holds it, or else 0."""
        starts = np.flatnonzero(self._bytes == word[0])
        for offset, byte in enumerate(word[1:], 1):
            starts = starts[self._bytes[starts + offset] == byte]
        whole = (self._bytes[starts - 1] == ord(" ")) & (
            self._bytes[starts + len(word)] == ord(" ")
        )
        texts, held = np.searchsorted(self._ends, starts), np.zeros(len(self._ends), np.int8)
        held[texts] = 1
        held[texts[whole]] = 2
        return held


class Names:
    """Each part is built when it is first needed, and then never changes: threads may share it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    @cached_property
    def titles(self) -> Titles:
        catalogue = self._catalogue
        others = catalogue.columns["aliases"].data
        ends = np.flatnonzero((others == 0) | (others == ord(SEPARATOR)))
        owners = np.cumsum(others[ends] == 0) - (others[ends] == 0)
        filled = np.diff(ends, prepend=-1) > 1
        aliases = np.delete(others, ends[~filled])
        aliases[aliases == ord(SEPARATOR)] = 0
        rows = np.append(np.arange(len(catalogue)), owners[filled])
        slugs = self._dated_slugs()
        texts = [catalogue.columns["title"].data, aliases, Column.of(it[1] for it in slugs).data]
        return Titles(
            Column(np.concatenate(texts)),
            np.append(rows, np.array([row for row, _, _ in slugs], np.intp)),
            np.append(catalogue.years[rows], np.array([year for _, _, year in slugs], np.int16)),
        )

    def _dated_slugs(self) -> list[tuple[int, str, int]]:
        """An item that has only an id, such as dune-2021, may have a title and a year in it."""
        ids, titles = self._catalogue.columns["item_id"], self._catalogue.columns["title"]
        return [
            (row, found[1], int(found[2]))
            for row in np.flatnonzero(self._catalogue.years == 0).tolist()
            if (found := _DATED_SLUG.fullmatch(titles[row])) and ids[row] == found[0]
        ]

    @cached_property
    def key_text(self) -> bytes:
        return names.key_text(self.titles.texts.data.tobytes().decode())

    @cached_property
    def keys(self) -> list[bytes]:
        """The key of each of `titles`."""
        return self.key_text.split(b"\0")[:-1]

    @cached_property
    def volumes(self) -> dict[tuple[str, float | None, float | None], list[int]]:
        """The rows at each place of each series, by its key and its first and last number."""
        columns = (self._catalogue.columns[name] for name in ("title", "series", "series_position"))
        rows = defaultdict(list)
        for row, volume in enumerate(map(volume_of, *(column.tolist() for column in columns))):
            if volume:
                rows[volume.key, volume.first, volume.last].append(row)
        return dict(rows)

    def with_keys(self, wanted: Iterable[bytes]) -> dict[bytes, list[int]]:
        """Return the places in `titles` that have each key."""
        found, keys = defaultdict(list), set(wanted) - {b""}
        if keys:
            for at in compress(range(len(self.keys)), map(keys.__contains__, self.keys)):
                found[self.keys[at]].append(at)
        return dict(found)

    @cached_property
    def _title_words(self) -> _Words:
        return _Words(self.titles.texts)

    @cached_property
    def _author_words(self) -> _Words:
        return _Words(self._catalogue.columns["authors"])

    def containing(self, text: str) -> list[int]:
        """Return the rows that hold all of the words in a title or an author: closest first."""
        words, (key,), rows = names.words(text), names.keys([text]), self.titles.rows
        if not words:
            return []
        closeness = np.full(len(rows), 2, np.int8)
        for word in sorted({word.encode() for word in words}, key=len, reverse=True):
            held = self._title_words.holding(word)
            if self._catalogue.columns["authors"].filled:
                held = np.maximum(held, self._author_words.holding(word)[rows])
            if not np.minimum(closeness, held, out=closeness).any():
                break
        closeness[self.with_keys([key]).get(key, [])] = 3
        best = np.zeros(len(self._catalogue), np.int8)
        np.maximum.at(best, rows, closeness)
        return [row for level in (3, 2, 1) for row in np.flatnonzero(best == level).tolist()]

    def resembling(self, text: str, most: int) -> list[int]:
        """Return rows to suggest. These are never taken for a match."""
        rows = self.containing(text)[:most]
        if len(rows) < most:
            from rapidfuzz import fuzz, process

            (key,) = names.keys([text])
            near = process.extract(
                key, self.keys, scorer=fuzz.ratio, limit=most, score_cutoff=_SUGGESTED
            )
            rows += [self.titles.rows.item(at) for _, _, at in near if key]
        return list(dict.fromkeys(rows))[:most]
