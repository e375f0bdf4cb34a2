"""What the user has told us: each rating or mark, with the item as their own source named it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cache, cached_property
from typing import Any, NamedTuple

from quietpick.shared.errors import UserError
from quietpick.shared.release.model import Scale
from quietpick.shared.scoring.history import History, UnmatchedTitle
from quietpick.shared.titles.reference import Reference

BY_HAND = "quietpick"
"""The source of what the user said here, and not in an export."""


class Kind(StrEnum):
    RATED = "rated"
    SEEN = "seen"
    WATCHLIST = "watchlist"
    HIDDEN = "hidden"
    AVAILABLE = "available"


SHELVES = {
    Kind.SEEN: "marked as seen",
    Kind.WATCHLIST: "on your watchlist",
    Kind.HIDDEN: "hidden",
    Kind.AVAILABLE: "available",
}
"""Each shelf, and what an item on it is."""


def shelf_named(name: str) -> Kind:
    if name not in list(SHELVES):
        raise UserError(f"A shelf is one of: {', '.join(SHELVES)}.")
    return Kind(name)


class State(StrEnum):
    MATCHED = "matched"
    REVIEW = "review"  # matched, though the year is one off
    CHOSEN = "chosen"  # the user named the item
    AMBIGUOUS = "ambiguous"
    LIKELY = "likely"  # it resembles an item, and counts for none until the user says
    MISSING = "missing"
    IGNORED = "ignored"  # the user said that it is none of the items that were offered


ANSWERED = (State.CHOSEN, State.IGNORED)
"""The states that hold the user's own answer."""


class Entry(NamedTuple):
    """One rating or mark. `rating` is from `low` to `high`, and times are in Unix seconds.

    `item_id` is its item in the installed release, or else `candidates` are the items that it may
    mean. `anchor` describes its item as a catalogue did, so that later releases can be searched for
    it. `rejected` describes the items that were on offer when the user ignored it.

    `batch` is the import that added it, and `removed` the import that took its place. A `withdrawn`
    entry is an imported one that the user took back. Neither kind counts. They are kept so that the
    import can be undone, and so that importing the same file again does not bring the entry back.

    The store gives each entry a `number`, which is never used again. `revision` counts the changes
    that were made to its item by hand.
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
    withdrawn: bool = False
    rejected: tuple[Reference, ...] | None = None
    revision: int = 0

    def rating_on(self, scale: Scale) -> float | None:
        if self.rating is None or self.low is None or self.high is None:
            return None
        return scale.convert(self.rating, self.low, self.high)

    def with_match_of(self, other: "Entry") -> "Entry":
        """Take over what is known of the item that another entry of the same title means."""
        return self._replace(
            state=other.state,
            item_id=other.item_id,
            anchor=other.anchor,
            candidates=other.candidates,
            rejected=other.rejected,
        )


class Change(NamedTuple):
    """What one action by hand did: the entries that it replaced, and those that it wrote.

    `erasures` is how often the whole library had been erased by then.
    """

    before: Sequence[Entry]
    after: Sequence[Entry]
    erasures: int


Fact = tuple[str, str, float, float, float, float | None]
"""A matched entry's kind, item id, rating, low, high and time: all that a command reads of it."""
UnmatchedFact = tuple[str, float | None, float, float, float | None]
"""An unmatched entry's reference, as JSON, and its rating, low, high and time."""


class _UnmatchedTitles(Sequence[UnmatchedTitle]):
    """Each title once, with its latest rating. They are parsed when first asked for."""

    def __init__(self, facts: list[UnmatchedFact], scale: Scale) -> None:
        self._facts, self._scale = facts, scale

    @cached_property
    def _titles(self) -> list[UnmatchedTitle]:
        latest: dict[str, UnmatchedFact] = {}
        for fact in self._facts:
            if fact[1] is not None or fact[0] not in latest:
                latest[fact[0]] = fact
        convert = cache(self._scale.convert)
        titles = (Reference(*fields) for fields in json.loads(f"[{','.join(latest)}]"))
        return [
            UnmatchedTitle(
                None if rating is None else convert(rating, low, high),
                at,
                title.year,
                _values(title.authors or title.directors),
                _values(title.genres),
            )
            for title, (_, rating, low, high, at) in zip(titles, latest.values(), strict=True)
        ]

    def __len__(self) -> int:
        return len(self._titles)

    def __getitem__(self, index: Any) -> Any:
        return self._titles[index]

    def __iter__(self) -> Iterator[UnmatchedTitle]:
        return iter(self._titles)


def _values(field: str) -> tuple[str, ...]:
    return tuple(field.split("|")) if field else ()


def history_of(
    facts: Iterable[Fact], doubtful: list[str], unmatched: list[UnmatchedFact], scale: Scale
) -> History:
    """Sum up facts, which come oldest first.

    A newer rating wins. A rated item is not also seen, and rating or seeing an item takes it off
    the watchlist.
    """
    ratings, convert = {}, cache(scale.convert)
    times: dict[str, dict[str, float | None]] = {kind.value: {} for kind in Kind}
    for kind, item_id, rating, low, high, at in facts:
        times[kind].pop(item_id, None)  # so that the item moves to the end
        times[kind][item_id] = at
        if kind == "rated":
            ratings[item_id] = convert(rating, low, high)
        elif kind == "seen":
            times["watchlist"].pop(item_id, None)
    seen, watchlist = (
        {item_id: at for item_id, at in times[kind].items() if item_id not in ratings}
        for kind in (Kind.SEEN, Kind.WATCHLIST)
    )
    rated_at, hidden, available = times[Kind.RATED], times[Kind.HIDDEN], times[Kind.AVAILABLE]
    titles = _UnmatchedTitles(unmatched, scale)
    return History(ratings, rated_at, seen, watchlist, hidden, doubtful, titles, available)
