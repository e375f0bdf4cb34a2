"""Finding a catalogue's items by any of their titles: exactly, by words, or by likeness."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.catalogue import Catalogue, Column
from quietpick.shared.titles import names
from quietpick.shared.titles.volumes import volume_of
from quietpick.shared.titles.words import Words, values_of

_DATED_SLUG = re.compile(r"(.+?)[-_ ]\(?(18[89]\d|19\d\d|20[0-3]\d)\)?(?:-\d)?")
_PEOPLE = ("authors", "directors", "writers", "cast")
_SUGGESTED = 75
"""The least likeness, of 100, at which a title is suggested for a typed one."""


class KnownTitles(NamedTuple):
    """Every title and other title of a catalogue, with its item's row and its year, or 0.

    The items' own titles come first, in the order of their rows.
    """

    texts: Column
    rows: NDArray[np.intp]
    years: NDArray[np.int16]


class Credits(NamedTuple):
    """The name of each author, director, writer and actor of each item, and that item's row."""

    words: Words
    rows: NDArray[np.intp]


class Names:
    """Each part is built when it is first needed, and then never changes: threads may share it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    @cached_property
    def titles(self) -> KnownTitles:
        catalogue = self._catalogue
        aliases, owners = values_of(catalogue.columns["aliases"])
        rows = np.append(np.arange(len(catalogue)), owners)
        slugs = self._dated_slugs()
        texts = [
            catalogue.columns["title"].data,
            aliases.data,
            Column.of(slug[1] for slug in slugs).data,
        ]
        return KnownTitles(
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

    def keys_starting(self, key: bytes) -> NDArray[np.bool_]:
        """Return whether each of `titles` has a key that starts so."""
        text, starting = b"\0" + self.key_text, np.zeros(len(self.titles.rows), bool)
        places = [found.start() for found in re.finditer(re.escape(b"\0" + key), text) if key]
        starting[np.flatnonzero(np.frombuffer(text, np.uint8) == 0).searchsorted(places)] = True
        return starting

    def with_keys(self, wanted: Iterable[bytes]) -> dict[bytes, list[int]]:
        """Return the places in `titles` that have each key."""
        found, keys = defaultdict(list), set(wanted) - {b""}
        if keys:
            for at in compress(range(len(self.keys)), map(keys.__contains__, self.keys)):
                found[self.keys[at]].append(at)
        return dict(found)

    @cached_property
    def title_words(self) -> Words:
        return Words(self.titles.texts)

    @cached_property
    def people(self) -> Credits:
        columns = [self._catalogue.columns[name] for name in _PEOPLE]
        parts = [values_of(column) for column in columns]
        texts = Column(np.concatenate([values.data for values, _ in parts]))
        return Credits(Words(texts), np.concatenate([rows for _, rows in parts]))

    def containing(self, text: str) -> list[int]:
        """Return the rows that hold all of the words, as typed, in a title or a person's name."""
        held = np.ones(len(self._catalogue), bool)
        for word in names.words(text):
            rows = np.zeros(len(held), bool)
            rows[self.titles.rows[self.title_words.literal_fit(word.encode()) > 0]] = True
            rows[self.people.rows[self.people.words.literal_fit(word.encode()) > 0]] = True
            held &= rows
        return list(np.flatnonzero(held).tolist()) if names.words(text) else []

    def resembling(self, text: str, most: int) -> list[int]:
        """Return the rows whose whole title is spelt most like the text."""
        from rapidfuzz import fuzz, process

        (key,) = names.keys([text])
        near = process.extract(
            key, self.keys, scorer=fuzz.ratio, limit=most, score_cutoff=_SUGGESTED
        )
        return list(dict.fromkeys(self.titles.rows.item(at) for _, _, at in near if key))
