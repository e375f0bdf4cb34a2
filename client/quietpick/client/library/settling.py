"""Giving entries their items in one catalogue. An entry that had an item keeps it, or waits."""

from collections.abc import Sequence

from quietpick.client.entries import BY_HAND, Entry, State
from quietpick.shared.titles.matching import Grade, Matcher
from quietpick.shared.titles.reference import Reference

MOST_CANDIDATES = 20

_STATES = {
    Grade.SURE: State.MATCHED,
    Grade.YEAR_OFF: State.REVIEW,
    Grade.AMBIGUOUS: State.AMBIGUOUS,
    Grade.LIKELY: State.LIKELY,
    Grade.NONE: State.MISSING,
}


def settle(matcher: Matcher, entries: Sequence[Entry]) -> list[Entry]:
    """Return the entries, matched to this catalogue."""
    anchors = list({e.anchor: None for e in entries if e.anchor and _is_held(e)})
    kept = dict(zip(anchors, matcher.match(anchors, exact=True), strict=True))
    loose = list(
        {_sought(e): None for e in entries if not _is_held(e) and e.state is not State.IGNORED}
    )
    fresh = dict(zip(loose, matcher.match(loose), strict=True))
    needed = [*fresh.values(), *(match for anchor, match in kept.items() if _is_bare(anchor))]
    described = matcher.anchors({0, *(match.row for match in needed if match.row is not None)})
    ids, medium = matcher.catalogue.columns["item_id"], described[0].medium

    def follow(entry: Entry, anchor: Reference) -> Entry:
        row = kept[anchor].row
        if _is_bare(anchor):
            # An id means something in one kind of catalogue only, so it learns what it can here.
            anchor = (
                anchor._replace(medium=anchor.medium or medium) if row is None else described[row]
            )
        return entry._replace(
            item_id=None if row is None else ids[row], anchor=anchor, candidates=()
        )

    def find(entry: Entry, sought: Reference) -> Entry:
        match = fresh[sought]
        candidates = tuple(ids[row] for row in match.rows[:MOST_CANDIDATES])
        state = _state(entry, match.grade, candidates)
        if match.row is not None and state in (State.MATCHED, State.REVIEW):
            anchor = described[match.row]
            return entry._replace(state=state, item_id=anchor.item_id, anchor=anchor, candidates=())
        hint = sought._replace(medium=sought.medium or medium) if _is_bare(sought) else None
        return entry._replace(state=state, item_id=None, anchor=hint, candidates=candidates)

    return [
        follow(entry, entry.anchor)
        if entry.anchor and _is_held(entry)
        else entry._replace(item_id=None, candidates=())
        if entry.state is State.IGNORED
        else find(entry, _sought(entry))
        for entry in entries
    ]


def _is_held(entry: Entry) -> bool:
    return entry.anchor is not None and entry.state in (State.MATCHED, State.CHOSEN)


def _is_bare(reference: Reference) -> bool:
    """Say whether a release's own id is all that names the item."""
    untitled = reference.title in ("", reference.item_id)
    return bool(reference.item_id) and untitled and not _has_outside_id(reference)


def _has_outside_id(reference: Reference) -> bool:
    return any((reference.imdb, reference.tmdb, reference.goodreads, reference.isbn))


def _sought(entry: Entry) -> Reference:
    """The anchor of a bare id that was not found says what kind of catalogue lacked it."""
    return entry.anchor if entry.anchor and _is_bare(entry.reference) else entry.reference


def _state(entry: Entry, grade: Grade, candidates: tuple[str, ...]) -> State:
    """A doubt is not lifted just because a rival has left the catalogue, or the import."""
    if grade is Grade.SURE and _has_outside_id(entry.reference):
        return State.MATCHED
    if entry.state is State.AMBIGUOUS:
        return State.AMBIGUOUS
    # Someone who rated an unlisted title was shown the item a year off, and said it is not theirs.
    doubted = entry.source == BY_HAND or (
        entry.state is State.LIKELY and candidates[:1] == entry.candidates[:1]
    )
    return State.LIKELY if grade is Grade.YEAR_OFF and doubted else _STATES[grade]
