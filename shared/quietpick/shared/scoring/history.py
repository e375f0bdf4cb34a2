"""One person's history: the only form in which it reaches the scoring."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

Times = Mapping[str, float | None]
"""Item ids, each with a time in Unix seconds, or with None if it has no date."""

_EMPTY: Times = MappingProxyType({})


class UnmatchedTitle(NamedTuple):
    """What an export says of a title that the person has had and that the catalogue lacks.

    `rating` is on the release's scale, and is None for a title that was only seen. `makers` are
    its authors or directors, with the given name first.
    """

    rating: float | None = None
    at: float | None = None
    year: int | None = None
    makers: tuple[str, ...] = ()
    genres: tuple[str, ...] = ()


class History(NamedTuple):
    """All that a person has told us, by item id, oldest first. Ratings are on the release's scale.

    `hidden` items are never offered, and nor are `doubtful` ones, which an unmatched entry may
    mean. `available` items are in the person's own collection, which says nothing of their taste.
    `name` says whose history it is in a group, and is empty for the user's own.
    """

    ratings: Mapping[str, float]
    rated_at: Times = _EMPTY
    seen: Times = _EMPTY
    watchlist: Times = _EMPTY
    hidden: Times = _EMPTY
    doubtful: Sequence[str] = ()
    unmatched: Sequence[UnmatchedTitle] = ()
    available: Times = _EMPTY
    name: str = ""

    def marked(self, kind: str) -> list[str]:
        """Return the items that are "rated", or those on the shelf of that name."""
        return list(self.rated_at if kind == "rated" else getattr(self, kind))

    def before(self, moment: float) -> "History":
        """Return what was known before a moment. Undated entries may be later, so they go."""

        def earlier(times: Times) -> Times:
            return {key: at for key, at in times.items() if at is not None and at < moment}

        rated_at = earlier(self.rated_at)
        return History(
            {key: self.ratings[key] for key in rated_at},
            rated_at,
            earlier(self.seen),
            earlier(self.watchlist),
            earlier(self.hidden),
            unmatched=[
                title for title in self.unmatched if title.at is not None and title.at < moment
            ],
        )
