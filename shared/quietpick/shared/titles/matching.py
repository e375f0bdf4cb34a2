"""Deciding which item of a catalogue a reference means. In doubt, none is chosen."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from quietpick.shared.release.catalogue import SEPARATOR, Catalogue, Item
from quietpick.shared.titles import names
from quietpick.shared.titles.reference import Reference
from quietpick.shared.titles.spelling import natural, split_aliases

_OUTSIDE_IDS = ("imdb", "tmdb", "goodreads", "isbn")


class Grade(StrEnum):
    SURE = "sure"
    YEAR_OFF = "year off"  # the very title, one year off
    AMBIGUOUS = "ambiguous"  # several items fit equally
    LIKELY = "likely"  # it resembles these items, best first; only the user can say
    NONE = "none"


class Match(NamedTuple):
    """One row if matched; the candidates if ambiguous."""

    grade: Grade
    rows: Sequence[int] = ()

    @property
    def row(self) -> int | None:
        return self.rows[0] if self.grade in (Grade.SURE, Grade.YEAR_OFF) else None


class Matcher:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.names = names.Names(catalogue)
        self._item = lru_cache(None)(catalogue.item)

    def match(self, references: Sequence[Reference], exact: bool = False) -> list[Match]:
        """Match by id, then by title and year. `exact` is for an earlier catalogue's own names."""
        by_id = {name: self._rows_by_id(name, references) for name in _OUTSIDE_IDS}
        matches = [self._by_id(reference, by_id) for reference in references]
        waiting = [
            at
            for at, reference in enumerate(references)
            if not matches[at] and reference.medium != "episode" and not reference.twin
        ]
        forms = [_forms(references[at]) for at in waiting]
        keys = names.keys(title for titles in forms for title in titles)
        found = self.names.rows_by_key(set(keys) - {b""}) if keys else {}
        remaining = iter(keys)
        for at, titles in zip(waiting, forms, strict=True):
            groups = [found.get(next(remaining), []) for _ in titles]
            matches[at] = self._by_title(references[at], titles, groups, exact)
        return [match or Match(Grade.NONE) for match in matches]

    def anchors(self, rows: Iterable[int]) -> dict[int, Reference]:
        """Describe items so that a later release can be searched for them."""
        items = {row: self._item(row) for row in rows}
        bare = {row: item for row, item in items.items() if not item.imdb and not item.tmdb}
        keys = dict(zip(bare, names.keys(item.title for item in bare.values()), strict=True))
        found = self.names.rows_by_key(set(keys.values())) if keys else {}

        def twin(row: int, item: Item) -> bool:
            others = (
                self._item(other) for other in found.get(keys.get(row, b""), ()) if other != row
            )
            return any((it.year, it.authors) == (item.year, item.authors) for it in others)

        return {
            row: Reference(
                item.title,
                item.year,
                item.aliases[0] if item.aliases else "",
                "|".join(item.authors),
                item.imdb,
                item.tmdb,
                "|".join(item.goodreads),
                "|".join(item.isbn),
                item.item_id,
                _medium(item),
                twin(row, item),
            )
            for row, item in items.items()
        }

    def _rows_by_id(self, name: str, references: Sequence[Reference]) -> dict[str, list[int]]:
        wanted = {value for it in references for value in getattr(it, name).split("|")} - {""}
        rows = defaultdict(list)
        for row, cell in enumerate(self.catalogue.columns[name].tolist() if wanted else ()):
            if cell in wanted or SEPARATOR in cell:
                for value in cell.split(SEPARATOR):
                    rows[value].append(row)
        return rows

    def _by_id(self, reference: Reference, by_id: dict[str, dict[str, list[int]]]) -> Match | None:
        own = self.catalogue.rows.get(reference.item_id) if reference.item_id else None
        for name, index in by_id.items():
            value = getattr(reference, name)
            rows = (
                sorted({r for one in value.split("|") for r in index.get(one, ())}) if value else []
            )
            if rows:
                fitting = [row for row in rows if not _forbidden(reference, self._item(row))]
                fitting = [own] if own in fitting else fitting
                return _one_of(fitting) or Match(Grade.AMBIGUOUS, rows)
        if own is not None and _agrees(reference, self._item(own)):
            return Match(Grade.SURE, [own])
        return None

    def _by_title(
        self, reference: Reference, titles: list[str], groups: list[list[int]], exact: bool
    ) -> Match | None:
        """`groups` hold the rows that share a key with each of `titles`, best title first."""
        near: list[int] = []
        for title, rows in zip(titles, groups, strict=True):
            items = {row: self._item(row) for row in rows}
            gaps = {r: _gap(reference, i) for r, i in items.items() if not _forbidden(reference, i)}
            fitting = [row for row, gap in gaps.items() if gap == 0]
            # An item of unknown year fits any year, so one that has the very year comes first.
            if reference.year and not reference.authors:
                fitting = [row for row in fitting if items[row].year] or fitting
            if fitting:
                return _one_of(self._closest(title, fitting))
            # With the year in doubt, the article must agree: The Frozen is not Frozen.
            near += self._spelt(title, [r for r, gap in gaps.items() if gap == 1 and r not in near])
        if exact or not near:
            return None
        return Match(Grade.YEAR_OFF if len(near) == 1 else Grade.AMBIGUOUS, near)

    def _titles(self, row: int) -> list[str]:
        return [self._item(row).title, *self._item(row).aliases]

    def _spelt(self, title: str, rows: list[int]) -> list[int]:
        return [r for r in rows if names.spellings([title])[0] in names.spellings(self._titles(r))]

    def _closest(self, title: str, rows: list[int]) -> list[int]:
        """Among titles with one key, prefer the same article, and then the same punctuation."""
        if len(rows) > 1:
            rows = self._spelt(title, rows) or rows
            bare = {r: [t.casefold().partition(" (")[0] for t in self._titles(r)] for r in rows}
            rows = [row for row in rows if title.casefold() in bare[row]] or rows
        return rows


def _one_of(rows: list[int]) -> Match | None:
    return Match(Grade.SURE if len(rows) == 1 else Grade.AMBIGUOUS, rows) if rows else None


def _forms(reference: Reference) -> list[str]:
    """Return the titles to try: as given, then without brackets, then what the brackets hold."""
    given = [title for title in (reference.title, reference.other_title) if title]
    forms = list(given)
    for title in given:
        if title.endswith(")") or ", " in title:
            main, aliases = split_aliases(title)
            forms += [natural(title), main, *(() if reference.authors else aliases)]
    return list(dict.fromkeys(forms))


def _medium(item: Item) -> str:
    return "film" if item.imdb or item.tmdb else "book" if item.authors or item.isbn else ""


def _forbidden(reference: Reference, item: Item) -> bool:
    """Differing IMDb or TMDB ids forbid a match. ISBNs and Goodreads ids only name editions."""
    pairs = ((reference.imdb, item.imdb), (reference.tmdb, item.tmdb))
    return any(a and b and a != b for a, b in pairs) or {reference.medium, _medium(item)} == {
        "film",
        "book",
    }


def _gap(reference: Reference, item: Item) -> int:
    """Return how many years apart they are. A book goes by its author instead: 0, or far."""
    if reference.authors and item.authors:
        own, listed = reference.authors.split("|"), item.authors
        return 0 if set(map(_author, own)) & set(map(_author, listed)) else 99
    return abs(reference.year - item.year) if reference.year and item.year else 0


def _author(name: str) -> tuple[str, ...]:
    """Reduce a name to its first initial and its surname: J.R.R. Tolkien is John Tolkien."""
    surname, comma, given = name.partition(",")
    parts = [
        w
        for w in names.words(f"x {given} {surname}" if comma else f"x {name}")[1:]
        if w not in ("jr", "sr")
    ]
    return (parts[0][0], parts[-1]) if parts else (name,)


def _agrees(reference: Reference, item: Item) -> bool:
    """Say whether an item with the reference's own id is still the same item."""
    if _forbidden(reference, item):
        return False
    if reference.title in ("", item.item_id) or item.title == item.item_id:
        return True  # with no title on one side, the id is all there is to go by
    known = set(names.keys([item.title, *item.aliases]))
    return _gap(reference, item) == 0 and not known.isdisjoint(names.keys(_forms(reference)))
