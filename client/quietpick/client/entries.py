"""What the user has told us: each rating or mark, with the item as their own source named it."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from quietpick.shared.release.model import Scale
from quietpick.shared.scoring.history import History
from quietpick.shared.titles.reference import Reference

BY_HAND = "quietpick"
"""The source of what the user said here, and not in an export."""


class Kind(StrEnum):
    RATED = "rated"
    SEEN = "seen"
    WATCHLIST = "watchlist"
    HIDDEN = "hidden"


SHELVES = {Kind.SEEN: "marked as seen", Kind.WATCHLIST: "on your watchlist", Kind.HIDDEN: "hidden"}
"""Each shelf, and what an item on it is."""


class State(StrEnum):
    MATCHED = "matched"
    REVIEW = "review"  # matched, though the year is one off
    CHOSEN = "chosen"  # the user named the item; its rows stay with it
    AMBIGUOUS = "ambiguous"
    LIKELY = "likely"  # it resembles an item, and counts for none until the user says
    MISSING = "missing"
    IGNORED = "ignored"  # the user said that it is none of the catalogue's items


class Entry(NamedTuple):
    """`rating` is on its source's scale, from `low` to `high`, and `at` is in Unix seconds.

    `item_id` is its item in the installed release, or else `candidates` are the items that it may
    mean. `anchor` is its item as the catalogue named it, by which later releases are searched.
    The store gives it a `number`. `batch` is the import that added it, and `removed` the import
    that took its place: it then counts for nothing, and is kept so that this can be undone.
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
    candidates: tuple[str, ...] = ()
    removed: int | None = None


Fact = tuple[str, str, float, float, float, float | None]
"""A matched entry's kind, item id, rating, low, high and time: all that a command reads of it."""


def history_of(facts: Iterable[Fact], doubtful: list[str], scale: Scale) -> History:
    """Sum up facts, oldest first: a newer rating wins, and a rated item leaves the other lists."""
    ratings, convert = {}, cache(scale.convert)
    times: dict[str, dict[str, float | None]] = {kind.value: {} for kind in Kind}
    for kind, item_id, rating, low, high, at in facts:
        times[kind][item_id] = at
        if kind == "rated":
            ratings[item_id] = convert(rating, low, high)
    seen, watchlist = (
        {key: at for key, at in times[kind].items() if key not in ratings}
        for kind in (Kind.SEEN, Kind.WATCHLIST)
    )
    return History(ratings, times[Kind.RATED], seen, watchlist, times[Kind.HIDDEN], doubtful)
