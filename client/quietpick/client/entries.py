"""What the user has told us: each rating or mark, with the item as their own source named it."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from quietpick.shared.release.model import Scale
from quietpick.shared.titles.reference import Reference


class Kind(StrEnum):
    RATED = "rated"
    SEEN = "seen"
    WATCHLIST = "watchlist"
    HIDDEN = "hidden"


class State(StrEnum):
    MATCHED = "matched"
    REVIEW = "review"  # matched, though the year is one off
    CHOSEN = "chosen"  # the user named the item; its rows stay with it
    AMBIGUOUS = "ambiguous"
    MISSING = "missing"
    IGNORED = "ignored"  # the user said that it is none of the catalogue's items


class Entry(NamedTuple):
    """`rating` is on its source's scale, from `low` to `high`, and `at` is in Unix seconds.

    `item_id` is its item in the installed release. `anchor` is that item as the catalogue named
    it, by which it is found again in later releases. `number` and `batch` come from the store.
    """

    kind: Kind
    reference: Reference
    rating: float | None = None
    low: float | None = None
    high: float | None = None
    at: float | None = None
    source: str = ""
    state: State = State.MISSING
    item_id: str | None = None
    anchor: Reference | None = None
    stored: float = 0.0
    batch: int | None = None
    number: int | None = None


class History(NamedTuple):
    """What the entries amount to, by item id, on the release's scale."""

    ratings: dict[str, float]
    rated_at: dict[str, float | None]
    seen: list[str]
    watchlist: list[str]
    hidden: list[str]

    def marked(self, kind: Kind) -> list[str]:
        lists = {Kind.SEEN: self.seen, Kind.WATCHLIST: self.watchlist, Kind.HIDDEN: self.hidden}
        return lists.get(kind, list(self.ratings))


Fact = tuple[str, str, float, float, float, float | None]
"""A matched entry's kind, item id, rating, low, high and time."""


def history_of(facts: Iterable[Fact], scale: Scale) -> History:
    """Sum up facts, oldest first: a newer rating wins, and a rated item leaves the other lists."""
    ratings, times = {}, {}
    marks: dict[str, dict[str, None]] = {kind: {} for kind in Kind}
    for kind, item_id, rating, low, high, at in facts:
        if kind == "rated":
            ratings[item_id], times[item_id] = scale.convert(rating, low, high), at
        else:
            marks[kind][item_id] = None
    seen, watchlist = (
        [i for i in marks[k] if i not in ratings] for k in (Kind.SEEN, Kind.WATCHLIST)
    )
    return History(ratings, times, seen, watchlist, list(marks[Kind.HIDDEN]))
