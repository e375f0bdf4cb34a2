"""Giving entries their items in one catalogue."""

from collections.abc import Sequence

from quietpick.client.entries import Entry, State
from quietpick.shared.titles.matching import Grade, Matcher

_STATES = {
    Grade.SURE: State.MATCHED,
    Grade.YEAR_OFF: State.REVIEW,
    Grade.AMBIGUOUS: State.AMBIGUOUS,
    Grade.NONE: State.MISSING,
}


def settle(matcher: Matcher, entries: Sequence[Entry]) -> list[Entry]:
    """Return the entries, matched to this catalogue. One that had an item keeps it or waits."""
    held = (State.MATCHED, State.CHOSEN)
    anchors = list({e.anchor: None for e in entries if e.anchor and e.state in held})
    kept = dict(zip(anchors, matcher.match(anchors, exact=True), strict=True))
    loose = list(
        {e.reference: None for e in entries if e.anchor not in kept or e.state not in held}
    )
    fresh = dict(zip(loose, matcher.match(loose), strict=True))
    ids = matcher.catalogue.columns["item_id"]
    described = matcher.anchors(m.row for m in fresh.values() if m.row is not None)
    settled = []
    for entry in entries:
        if entry.anchor and entry.state in held:
            row = kept[entry.anchor].row
            entry = entry._replace(item_id=None if row is None else ids[row])
        elif entry.state is not State.IGNORED:
            match = fresh[entry.reference]
            anchor = None if match.row is None else described[match.row]
            entry = entry._replace(
                state=_STATES[match.grade], item_id=anchor and anchor.item_id, anchor=anchor
            )
        settled.append(entry)
    return settled
