"""Giving entries their items: one function of the entries, the user's answers and the release.

Import, restore, undo and sync all call `Rematcher.rematch`, so a library means the same however it
got there. Besides the user's answers, an entry remembers only two things from earlier releases:
the work that it was matched to, which it follows or waits for, and that it was ambiguous.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from quietpick.client.entries import BY_HAND, Entry, Kind, State
from quietpick.shared.titles import agreement
from quietpick.shared.titles.grades import Grade, Match
from quietpick.shared.titles.matching import Matcher
from quietpick.shared.titles.reference import Medium, Reference

MOST_CANDIDATES = 20

_STATES = {
    Grade.SURE: State.MATCHED,
    Grade.YEAR_OFF: State.REVIEW,
    Grade.AMBIGUOUS: State.AMBIGUOUS,
    Grade.LIKELY: State.LIKELY,
    Grade.NONE: State.MISSING,
}


class Rematcher:
    """Matches entries to one catalogue, and looks no title up twice."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher, self._ids = matcher, matcher.catalogue.columns["item_id"]
        self._found: dict[Reference, Match] = {}
        self._followed: dict[Reference, Match] = {}
        self._described: dict[int, Reference] = {}

    def rematch(self, entries: Sequence[Entry]) -> list[Entry]:
        """Return the entries with their items or candidates, in the same order."""
        sought = _sought(entries)
        self._look_up(entries, sought)
        matches = list(map(self._found.__getitem__, sought))
        matched = list(map(self._alone, entries, sought, matches))
        # An item that one imported title names exactly is seldom meant by another that nearly does.
        by_title = [
            at
            for at, (entry, match) in enumerate(zip(matched, matches, strict=True))
            if (match.exact or match.inexact) and entry.item_id == self._ids[match.rows[0]]
        ]
        taken = {_claim(matched[at]) for at in by_title if matches[at].exact}
        for at in by_title:
            entry = matched[at]
            if matches[at].inexact and entry.state is not State.CHOSEN and _claim(entry) in taken:
                matched[at] = waiting(entry)
        return matched

    def _look_up(self, entries: Sequence[Entry], sought: list[Reference]) -> None:
        anchors = [entry.anchor for entry in entries if entry.anchor and _is_held(entry)]
        rejected = [item for entry in entries for item in entry.rejected or ()]
        self._fill(self._followed, [*anchors, *rejected], exact=True)
        lost = [anchor for anchor in anchors if self._followed[anchor].row is None]
        self._fill(self._found, [*sought, *lost], exact=False)
        ignored = (
            reference
            for entry, reference in zip(entries, sought, strict=True)
            if entry.state is State.IGNORED
        )
        rows = {match.row for match in (*self._found.values(), *self._followed.values())}
        for reference in (*lost, *ignored):
            rows.update(self._found[reference].rows[:MOST_CANDIDATES])
        new = (row for row in rows if row is not None and row not in self._described)
        self._described |= self._matcher.anchors(new)

    def _fill(
        self, cache: dict[Reference, Match], wanted: Iterable[Reference], exact: bool
    ) -> None:
        if new := [reference for reference in dict.fromkeys(wanted) if reference not in cache]:
            cache.update(zip(new, self._matcher.match_each(new, exact), strict=True))

    def _alone(self, entry: Entry, sought: Reference, match: Match) -> Entry:
        if entry.anchor and _is_held(entry):
            return self._follow(entry, entry.anchor, match)
        if entry.state is State.IGNORED:
            return self._offer_again(entry, match)
        return self._as_found(entry, sought, match)

    def _as_found(self, entry: Entry, sought: Reference, match: Match) -> Entry:
        state = _state(entry, match.grade)
        if state in (State.MATCHED, State.REVIEW):
            anchor = self._described[match.rows[0]]
            return entry._replace(state=state, item_id=anchor.item_id, anchor=anchor, candidates=())
        hint = self._with_medium(sought) if _is_bare(sought) else None
        candidates = self._candidates(match.rows)
        return entry._replace(state=state, item_id=None, anchor=hint, candidates=candidates)

    def _follow(self, entry: Entry, anchor: Reference, own_match: Match) -> Entry:
        """Keep an entry with its work, under whatever id and title that has now."""
        row = self._followed[anchor].row
        if row is None and _is_bare(anchor):
            return entry._replace(item_id=None, anchor=self._with_medium(anchor), candidates=())
        if row is None:
            # The user may have chosen the item because the entry's own title fits another.
            matches = [own_match] * (entry.state is State.MATCHED) + [self._found[anchor]]
            if (
                entry.state is State.MATCHED
                and entry.source != BY_HAND
                and self._fits_too(anchor, own_match)
            ):
                return self._as_found(entry, entry.reference, own_match)
            row = self._renamed(anchor, self._found[anchor])
            if row is None:
                candidates = self._candidates([row for match in matches for row in match.rows])
                return entry._replace(item_id=None, candidates=candidates)
        item = self._described[row]
        if item != anchor and not _is_bare(anchor):
            item = _merged(item, anchor)
        return entry._replace(item_id=item.item_id, anchor=item, candidates=())

    def _fits_too(self, anchor: Reference, match: Match) -> bool:
        """Catalogues often date one film a year apart, which an import allows for as well."""
        return match.row is not None and agreement.is_same_work(
            anchor, self._described[match.row], 1
        )

    def _renamed(self, anchor: Reference, match: Match) -> int | None:
        """Find a work that is now described otherwise. A mere resemblance needs the same id."""
        for row in match.rows[:MOST_CANDIDATES]:
            has_its_id = match.grade is Grade.LIKELY and self._ids[row] == anchor.item_id
            if (row == match.row or has_its_id) and agreement.is_same_work(
                anchor, self._described[row], 0
            ):
                return row
        return None

    def _offer_again(self, entry: Entry, match: Match) -> Entry:
        """Ignoring rejects the items that were on offer then, and says nothing of any other."""
        rows = match.rows[:MOST_CANDIDATES]
        if entry.rejected is None:
            rejected = tuple(map(self._described.__getitem__, rows))
            return entry._replace(item_id=None, anchor=None, candidates=(), rejected=rejected)
        declined = {self._followed[item].row for item in entry.rejected}
        candidates = self._candidates([row for row in rows if row not in declined])
        return entry._replace(item_id=None, candidates=candidates)

    def _candidates(self, rows: Sequence[int]) -> tuple[str, ...]:
        return tuple(self._ids[row] for row in dict.fromkeys(rows[:MOST_CANDIDATES]))

    def _with_medium(self, bare: Reference) -> Reference:
        """An id has meaning in one kind of catalogue only, so it keeps to the first it meets."""
        return bare._replace(medium=bare.medium or str(self._matcher.medium))


def waiting(entry: Entry) -> Entry:
    """Return a matched entry as one that waits, with its item as the candidate."""
    candidates = (entry.item_id or "",)
    if entry.state is State.REVIEW:
        entry = entry._replace(state=State.LIKELY, anchor=None)
    return entry._replace(item_id=None, candidates=candidates)


def related(entries: Sequence[Entry], changed: Iterable[Entry]) -> list[Entry]:
    """Return the entries whose match can depend on the `changed` ones, and all that theirs need.

    Rematching these gives the same as rematching the whole library, in less time.
    """
    changed = list(changed)
    items = {item_id for entry in changed for item_id in (entry.item_id, *entry.candidates)}
    items.discard(None)
    near = (e for e in entries if e.item_id in items or not items.isdisjoint(e.candidates))
    titles = {entry.reference.title for entry in (*changed, *near)}
    sharing = [entry for entry in entries if entry.reference.title in titles]
    # A namesake of another year may have a rival of its own.
    items = {item_id for entry in sharing for item_id in (entry.item_id, *entry.candidates)}
    items.discard(None)
    return [e for e in entries if e.reference.title in titles or e.item_id in items]


def _sought(entries: Sequence[Entry]) -> list[Reference]:
    """Return what to look up for each entry.

    A title that may be a film or a series is a film if its service also lists it as one. The anchor
    of a bare id that was not found says what kind of catalogue lacked it.
    """
    films = defaultdict(set)
    if any(entry.reference.medium == Medium.FILM_OR_SERIES for entry in entries):
        for entry in entries:
            if entry.reference.medium == Medium.FILM:
                films[entry.source].add(entry.reference.title)
    sought = []
    for entry in entries:
        own = entry.reference
        if own.medium == Medium.FILM_OR_SERIES and own.title in films[entry.source]:
            own = own._replace(medium=Medium.FILM.value)
        elif entry.anchor and not _is_held(entry) and _is_bare(own):
            own = entry.anchor
        sought.append(own)
    return sought


def _claim(entry: Entry) -> tuple[str | None, bool, bool]:
    """Titles are rivals within the imported history, within collections, or among those typed."""
    return entry.item_id, entry.kind is Kind.AVAILABLE, entry.source == BY_HAND


def _state(entry: Entry, grade: Grade) -> State:
    if grade is Grade.SURE and _has_outside_id(entry.reference):
        return State.MATCHED
    if entry.state is State.AMBIGUOUS:
        return State.AMBIGUOUS  # the doubt is not lifted just because a rival has left
    # Someone who rated an unlisted title was shown the item a year off, and said it is not theirs.
    return State.LIKELY if grade is Grade.YEAR_OFF and entry.source == BY_HAND else _STATES[grade]


def _merged(item: Reference, earlier: Reference) -> Reference:
    """Describe a work as it is listed now, keeping the facts that this catalogue lacks."""
    if item.title == item.item_id:
        item = item._replace(title="")
    facts = (new or old for new, old in zip(item, earlier, strict=True))
    return Reference._make(facts)._replace(twin=item.twin)


def _is_held(entry: Entry) -> bool:
    return entry.anchor is not None and entry.state in (State.MATCHED, State.CHOSEN)


def _is_bare(reference: Reference) -> bool:
    """Say whether a release's own id is all that names the item."""
    untitled = reference.title in ("", reference.item_id)
    return bool(reference.item_id) and untitled and not _has_outside_id(reference)


def _has_outside_id(reference: Reference) -> bool:
    return any((reference.imdb, reference.tmdb, reference.goodreads, reference.isbn))
