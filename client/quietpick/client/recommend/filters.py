"""Narrowing the items that may be recommended."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import SEPARATOR, Catalogue, Column
from quietpick.shared.release.file import Release
from quietpick.shared.scoring.facts import ItemFacts
from quietpick.shared.scoring.profile import Mask

_MAKERS = ("authors", "directors", "writers", "cast")
_CHOICES_SHOWN = 50


class Filters(NamedTuple):
    """A pick has one of `genres`, none of `without_genres`, and a year within `years`.

    A narrower genre, such as slasher, also counts under its wider one.
    `well_known` keeps the best-known tenth of the items if true, and the long tail if false.
    `only` and `exclude` hold item ids. A pick is `by` one of those authors, directors, writers or
    actors, is in one of `languages`, and runs for at most `max_runtime` minutes.
    """

    genres: Collection[str] = ()
    without_genres: Collection[str] = ()
    years: tuple[int | None, int | None] = (None, None)
    well_known: bool | None = None
    only: Collection[str] | None = None
    exclude: Collection[str] = ()
    by: Collection[str] = ()
    languages: Collection[str] = ()
    max_runtime: int | None = None

    def narrowed_to(self, item_ids: Iterable[str]) -> "Filters":
        """Return filters that keep only those of `item_ids` which these filters keep."""
        self.check()
        kept = set(item_ids)
        return self._replace(only=kept if self.only is None else kept.intersection(self.only))

    def without(self, item_ids: Iterable[str]) -> "Filters":
        """Return filters that also leave out `item_ids`."""
        self.check()
        return self._replace(exclude=[*self.exclude, *item_ids])

    def allowed(self, release: Release) -> Mask:
        """Return whether each item of the release passes every filter."""
        self.check()
        catalogue, facts = release.catalogue, ItemFacts(release.model, release.catalogue)
        allowed = ~_with_ids(catalogue, self.exclude)
        if self.only is not None:
            allowed &= _with_ids(catalogue, self.only)
        if self.genres:
            allowed &= _in_genres(catalogue, self.genres)
        if self.without_genres:
            allowed &= ~_in_genres(catalogue, self.without_genres)
        if self.languages:
            allowed &= _in_languages(catalogue, self.languages)
        if self.by:
            allowed &= np.any([_made_by(catalogue, name) for name in self.by], axis=0)
        if self.max_runtime is not None:
            if not catalogue.numbers["runtime"].any():
                raise UserError("This release has no running times, so leave that filter out.")
            allowed &= _within(catalogue.numbers["runtime"], None, self.max_runtime)
        if any(year is not None for year in self.years):
            allowed &= _within(catalogue.years, *self.years)
        if self.well_known is not None and facts.rated.any():
            allowed &= facts.well_known if self.well_known else facts.little_known
        return allowed

    def check(self) -> None:
        """Refuse a filter of the wrong type, such as one string in place of a list."""
        lists = (self.genres, self.without_genres, self.exclude, self.by, self.languages)
        if not all(map(_is_list_of_strings, (*lists, self.only or ()))):
            raise UserError("A filter takes a list of strings, and not one string or numbers.")
        paired = isinstance(self.years, Collection) and len(self.years) == 2
        if not paired or not all(
            isinstance(number, Integral | None) for number in (*self.years, self.max_runtime)
        ):
            raise UserError(
                "Give years as (first, last) and a running time in minutes. Each is a "
                "whole number or None."
            )


class Facets(NamedTuple):
    """What a release can be filtered by. Genres and languages come commonest first."""

    genres: list[str]
    languages: list[str]
    years: tuple[int, int] | None
    runtimes: bool
    makers: bool
    books: bool

    @classmethod
    def of(cls, catalogue: Catalogue) -> "Facets":
        years, columns = catalogue.years[catalogue.years != 0], catalogue.columns
        return cls(
            _commonest_first(columns["genres"].tolist()),
            _commonest_first(columns["language"].tolist()),
            (int(years.min()), int(years.max())) if len(years) else None,
            bool(catalogue.numbers["runtime"].any()),
            any(columns[name].filled for name in _MAKERS),
            holds_books(catalogue),
        )


def holds_books(catalogue: Catalogue) -> bool:
    return catalogue.columns["authors"].filled and not catalogue.columns["directors"].filled


def _is_list_of_strings(texts: object) -> bool:
    if isinstance(texts, str) or not isinstance(texts, Collection):
        return False
    return all(isinstance(text, str) for text in texts)


def _commonest_first(cells: list[str]) -> list[str]:
    """Return the distinct values of a list column."""
    counts: Counter[str] = Counter()
    for cell, count in Counter(cells).items():
        counts.update(dict.fromkeys(filter(None, cell.split(SEPARATOR)), count))
    return [value for value, _ in counts.most_common()]


def _with_ids(catalogue: Catalogue, item_ids: Collection[str]) -> Mask:
    listed = np.zeros(len(catalogue), bool)
    listed[[catalogue.rows[item_id] for item_id in item_ids if item_id in catalogue.rows]] = True
    return listed


def _within(numbers: NDArray[np.integer], first: int | None, last: int | None) -> Mask:
    """A number that is unknown, which a catalogue stores as zero, is within no range."""
    low, high = -np.inf if first is None else first, np.inf if last is None else last
    return np.asarray((numbers != 0) & (numbers >= low) & (numbers <= high))


def _in_genres(catalogue: Catalogue, genres: Collection[str]) -> Mask:
    from quietpick.shared.titles.genres import genre_key, with_wider_genres

    wanted = {genre: genre_key(genre) for genre in genres}
    return _having(catalogue.columns["genres"], "genre", wanted, with_wider_genres)


def _in_languages(catalogue: Catalogue, languages: Collection[str]) -> Mask:
    from quietpick.shared.text.tables import label

    wanted = {language: label(language) for language in languages}
    return _having(catalogue.columns["language"], "language", wanted, lambda name: {label(name)})


def _having(
    column: Column, noun: str, wanted: Mapping[str, str], keys_of: Callable[[str], Set[str]]
) -> Mask:
    """Return whether each row has a value that is wanted, and refuse one that no row has.

    `wanted` maps each value as it was typed to its key, and `keys_of` gives the keys under which a
    value of the column counts.
    """
    cells = column.tolist()
    keys = {value: keys_of(value) for value in _commonest_first(cells)}
    for typed, key in wanted.items():
        if not any(key in known for known in keys.values()):
            choices = ", ".join(sorted(list(keys)[:_CHOICES_SHOWN]))
            advice = (
                f"Choose from: {choices}." if keys else "It has none, so leave that filter out."
            )
            raise UserError(f"This release has no {noun} {typed!r}. {advice}")
    fitting = {value for value, known in keys.items() if not known.isdisjoint(wanted.values())}
    fits = {cell for cell in set(cells) if not fitting.isdisjoint(cell.split(SEPARATOR))}
    return np.fromiter(map(fits.__contains__, cells), bool, len(cells))


def _made_by(catalogue: Catalogue, name: str) -> Mask:
    from quietpick.client.recommend.people import rows_of_person

    if not any(catalogue.columns[column].filled for column in _MAKERS):
        raise UserError(
            "This release names no authors, directors or actors, so leave that filter out."
        )
    made = np.zeros(len(catalogue), bool)
    made[rows_of_person([catalogue.columns[column] for column in _MAKERS], name)] = True
    if not made.any():
        raise UserError(
            f"Nothing in this release is by {name!r}. Check the spelling, or "
            "give the surname alone."
        )
    return made
