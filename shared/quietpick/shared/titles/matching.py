"""Deciding which item of a catalogue a reference means. In doubt, none is chosen."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import islice
from operator import attrgetter

from quietpick.shared.release.catalogue import SEPARATOR, Catalogue
from quietpick.shared.titles import agreement, names, subtitles
from quietpick.shared.titles.grades import MOST_OFFERED, Grade, Match, with_rivals
from quietpick.shared.titles.index import Names
from quietpick.shared.titles.people import nearly_share_a_person
from quietpick.shared.titles.reference import Medium, Reference, Wanted, medium_of, reference_at
from quietpick.shared.titles.spelling import natural, split_aliases
from quietpick.shared.titles.volumes import volume_of, without_series

__all__ = ["Grade", "Match", "Matcher"]

_OUTSIDE_IDS = ("imdb", "tmdb", "goodreads", "isbn")


class Matcher:
    """Threads may share one."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.names = Names(catalogue)
        self.medium = medium_of(catalogue)
        self._item = lru_cache(None)(partial(reference_at, catalogue, self.medium == Medium.FILM))

    def match(self, references: Sequence[Reference]) -> list[Match]:
        """Match a whole list at once, in which a title with two years is two films."""
        return with_rivals(self.match_each(references))

    def match_each(self, references: Sequence[Reference], exact: bool = False) -> list[Match]:
        """Match each reference by itself: by id, and then by title.

        `exact` is for an earlier catalogue's own descriptions, which must agree in everything.
        """
        by_id = {name: self._rows_by_id(name, references) for name in _OUTSIDE_IDS}
        matches = [self._by_id(reference, by_id) for reference in references]
        wanted = _wanted(
            {
                at: reference
                for at, reference in enumerate(references)
                if not matches[at].rows and agreement.goes_by_title(reference)
            }
        )
        places = self.names.with_keys(key for want in wanted.values() for key in want.keys)
        for at, want in wanted.items():
            match = self._by_title(want, places, exact)
            grade, rows, *_ = match if exact else self._by_volume(want.reference, match)
            is_exact = grade is Grade.SURE and bool(want.reference.year)
            matches[at] = Match(grade, rows, is_exact, inexact=grade is Grade.YEAR_OFF)
        rest = [at for at in wanted if matches[at].grade in (Grade.NONE, Grade.LIKELY)]
        if rest and not exact:
            from quietpick.shared.titles.inexact import match_inexactly  # rapidfuzz is slow to load

            found = match_inexactly(self.names, self._titled, [wanted[at] for at in rest])
            for at, match in zip(rest, found, strict=True):
                matches[at] = _together(matches[at], match)
        return matches

    def anchors(self, rows: Iterable[int]) -> dict[int, Reference]:
        """Describe items so that a later release can be searched for them."""
        items: dict[int, Reference] = {row: self._item(row) for row in rows}
        bare = [row for row, item in items.items() if not item.imdb and not item.tmdb]
        keys = {row: self.names.keys[row] for row in bare}
        places = self.names.with_keys(keys.values())
        for row, key in keys.items():
            item, namesakes = items[row], places.get(key, ())
            others = (self._item(other) for other in map(self._row, namesakes) if other != row)
            if any(_are_twins(item, other) for other in others):
                items[row] = item._replace(twin=True)
        return items

    def _row(self, place: int) -> int:
        return int(self.names.titles.rows.item(place))

    def _titled(self, place: int) -> Reference:
        """Return the item that has one of the titles, with the year that goes with that title."""
        item, year = self._item(self._row(place)), self.names.titles.years.item(place) or None
        return item if item.year == year else item._replace(year=year)

    def _rows_by_id(self, name: str, references: Sequence[Reference]) -> dict[str, list[int]]:
        wanted = set("|".join(set(map(attrgetter(name), references))).split("|")) - {""}
        rows = defaultdict(list)
        for row, cell in enumerate(self.catalogue.columns[name].tolist() if wanted else ()):
            if cell in wanted or SEPARATOR in cell:
                for value in cell.split(SEPARATOR):
                    rows[value].append(row)
        return rows

    def _by_id(self, reference: Reference, by_id: dict[str, dict[str, list[int]]]) -> Match:
        own = self.catalogue.rows.get(reference.item_id) if reference.item_id else None
        for name, index in by_id.items():
            values = getattr(reference, name).split("|") if index else ()
            rows = sorted({row for value in values for row in index.get(value, ())})
            if name == "tmdb" and not reference.medium:
                # It may be a show's number, which some film has too.
                rows = [row for row in rows if self._is_like(reference, row)]
            if rows:
                fitting = [r for r in rows if not agreement.contradict(reference, self._item(r))]
                fitting = [own] if own in fitting else fitting
                return _one_of(fitting) if fitting else Match(Grade.AMBIGUOUS, rows)
        is_own = own is not None and self._is_still(reference, own)
        return Match(Grade.SURE, [own]) if own is not None and is_own else Match(Grade.NONE)

    def _is_like(self, reference: Reference, row: int) -> bool:
        item = self._item(row)
        if not reference.title or self._has_title(reference, row):
            return True
        return bool(reference.year and item.year) and agreement.distance(reference, item) <= 1

    def _is_still(self, reference: Reference, row: int) -> bool:
        """Say whether an item with the reference's own id is still the same item."""
        item = self._item(row)
        if agreement.contradict(reference, item) or agreement.have_other_directors(reference, item):
            return False
        if reference.title in ("", item.item_id) or item.title == item.item_id:
            return True  # with no title on one side, the id is all there is to go by
        is_titled = reference.title == item.title or self._has_title(reference, row)
        return is_titled and agreement.distance(reference, item) == 0

    def _has_title(self, reference: Reference, row: int) -> bool:
        known = names.keys([self._item(row).title, *self.catalogue.values("aliases", row)])
        return not set(known).isdisjoint(names.keys(_titles(reference)))

    def _by_title(self, want: Wanted, places: dict[bytes, list[int]], exact: bool) -> Match:
        """Try each of a reference's titles, best first, on the items that have its key."""
        if places.keys().isdisjoint(want.keys):
            return Match(Grade.NONE)
        reference = want.reference
        year_off: dict[int, None] = {}
        likely: dict[int, int] = {}
        for title, key in zip(want.titles, want.keys, strict=True):
            items = self._namesakes(reference, places.get(key, ()))
            if exact:
                items = {
                    at: item
                    for at, item in items.items()
                    if not agreement.have_other_directors(reference, item)
                }
            distances = {at: agreement.distance(reference, item) for at, item in items.items()}
            fitting = [at for at, distance in distances.items() if distance == 0]
            # An item of unknown year fits any year, so one that has the very year comes first.
            if reference.year and not reference.authors and len(items) > 1:
                fitting = [at for at in fitting if items[at].year] or fitting
            if fitting and (exact or self._is_plain(reference, title, fitting, items)):
                return _one_of([self._row(at) for at in self._closest(reference, title, fitting)])
            for at, distance in distances.items() if not exact else ():
                # With the year in doubt, the article must agree: The Frozen is not Frozen.
                is_off = distance == 1 and not fitting and self._spelt(title, [at])
                if is_off and not agreement.needs_confirming(reference, items[at]):
                    year_off[self._row(at)] = None
                elif distance <= agreement.LATE_RELEASE or nearly_share_a_person(
                    reference.authors.split("|"), items[at].authors.split("|")
                ):
                    likely[self._row(at)] = distance if items[at].year else agreement.LATE_RELEASE
        if year_off:
            return Match(Grade.YEAR_OFF if len(year_off) == 1 else Grade.AMBIGUOUS, list(year_off))
        best = sorted(likely, key=likely.__getitem__)[:MOST_OFFERED]
        return Match(Grade.LIKELY if best else Grade.NONE, best)

    def _by_volume(self, reference: Reference, by_title: Match) -> Match:
        """A book's place in its series outranks a title that is only the start of that volume's.

        So "Wool (Silo #1)" is "Wool Omnibus (Silo, #1)", and not "Wool (Wool, #1)".
        """
        volume = volume_of(reference.title) if reference.authors else None
        if volume is None:
            return by_title
        rows = self.names.volumes.get((volume.key, volume.first, volume.last), [])
        if not rows or not set(rows).isdisjoint(by_title.rows):
            return by_title
        own = names.words(without_series(reference.title))
        fitting = []
        for row in rows:
            item = self._item(row)
            listed = names.words(without_series(item.title))
            if (
                own[: len(listed)] == listed[: len(own)]
                and agreement.by_author(reference, item)
                and agreement.distance(reference, item) == 0
                and not any(map(subtitles.is_companion, (reference.title, item.title)))
            ):
                fitting.append(row)
        return Match(Grade.SURE, fitting) if len(fitting) == 1 else by_title

    def _namesakes(self, reference: Reference, places: Sequence[int]) -> dict[int, Reference]:
        """Keep the items that the reference may be. A number that is only an id is no title."""
        items = ((at, self._titled(at)) for at in places)
        return {
            at: item
            for at, item in items
            if agreement.may_be(reference, item)
            and not (item.title == item.item_id and item.title.isdigit() and not item.year)
        }

    def _is_plain(
        self, reference: Reference, title: str, fitting: list[int], items: dict[int, Reference]
    ) -> bool:
        """Say whether nothing casts doubt on the items that fit, out of all the namesakes."""
        if any(agreement.needs_confirming(reference, items[at]) for at in fitting):
            return False
        first = items[fitting[0]]
        if agreement.by_author(reference, first):
            # Catalogues often give a book its series' name, or a sibling's, as its original title.
            is_alias = min(fitting) >= len(self.catalogue)
            return not (is_alias and subtitles.are_two_volumes(reference.title, first.title))
        if reference.year and first.year:
            return True
        if reference.year and len(items) > len(fitting):
            return False  # the title is used in several years, and this item's is unknown
        # With nothing but the title, an article may be left out, but none added: The Heat.
        has_article = names.keys([title]) != names.spellings([title])
        return not has_article or bool(self._spelt(title, fitting))

    def _spelt(self, title: str, places: list[int]) -> list[int]:
        own, *listed = names.spellings([title, *(self.names.titles.texts[at] for at in places)])
        return [at for at, spelling in zip(places, listed, strict=True) if spelling == own]

    def _closest(self, reference: Reference, title: str, places: list[int]) -> list[int]:
        """Among titles with one key, prefer the same article, then punctuation, then brackets."""
        if len(places) == 1:
            return places
        if reference.authors:  # an omnibus or an adaptation has the book's title as its other title
            places = [at for at in places if at < len(self.catalogue)] or places
        places = self._spelt(title, places) or places
        own, texts = title.casefold(), {at: self.names.titles.texts[at].casefold() for at in places}
        for form in (lambda text: text.partition(" (")[0], str, subtitles.is_split_volume):
            places = [at for at in places if form(texts[at]) == form(own)] or places
        return places


def _wanted(references: dict[int, Reference]) -> dict[int, Wanted]:
    titles = {at: _titles(reference) for at, reference in references.items()}
    keys = iter(names.keys(title for forms in titles.values() for title in forms))
    return {
        at: Wanted(references[at], forms, list(islice(keys, len(forms))))
        for at, forms in titles.items()
    }


def _titles(reference: Reference) -> list[str]:
    """Return the titles to try: as given, and then without brackets.

    What a bracket holds is never a title by itself: "Glass Harbour (Pilot)" is not "The Pilot".
    """
    given = [title for title in (reference.title, reference.other_title) if title]
    forms = list(given)
    for title in given:
        if title.endswith(")") or ", " in title:
            forms += [natural(title), split_aliases(title)[0]]
    return list(dict.fromkeys(forms))


def _are_twins(item: Reference, namesake: Reference) -> bool:
    is_alike = (item.year, item.authors) == (namesake.year, namesake.authors)
    return is_alike and not agreement.have_other_directors(item, namesake)


def _one_of(rows: list[int]) -> Match:
    rows = list(dict.fromkeys(rows))
    return Match(Grade.SURE if len(rows) == 1 else Grade.AMBIGUOUS, rows)


def _together(by_title: Match, inexact: Match) -> Match:
    """An item that has the very title, though in doubt, keeps any other from being sure."""
    if not by_title.rows:
        return inexact._replace(inexact=inexact.row is not None)
    return Match(Grade.LIKELY, list(dict.fromkeys([*by_title.rows, *inexact.rows]))[:MOST_OFFERED])
