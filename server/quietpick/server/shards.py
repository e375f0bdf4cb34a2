"""The record in which ratings pass from the reader to a fit, and to the privacy boundary."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.intp]


@dataclass(frozen=True)
class Shard:
    """The ratings of some people, in runs: `lengths[p]` of them belong to `people[p]`.

    In a finished corpus each person is in one shard, with one rating for each item. People and
    each one's items ascend, and times are whole seconds, or 0 for none.

    `rated` is None, or false for a row that was seen but not rated. Such a row holds that person's
    mean rating, which says nothing for or against the item.
    """

    people: NDArray[np.uint64]
    lengths: Positions
    items: NDArray[np.uint32]
    ratings: NDArray[np.float32]
    times: NDArray[Any] | None
    rated: NDArray[np.bool_] | None = None

    def __sizeof__(self) -> int:
        """Tell a cluster's workers what a shard weighs, so that they can spill it to disk."""
        return sum(array.nbytes for array in vars(self).values() if array is not None)

    @property
    def starts(self) -> Positions:
        return np.concatenate([[0], np.cumsum(self.lengths)])

    @property
    def owners(self) -> Positions:
        """The position in `people` of each rating's owner."""
        return np.repeat(np.arange(len(self.people)), self.lengths)

    def take(self, runs: Positions, starts: Positions | None = None) -> "Shard":
        """Return the given people's ratings, in that order. Many calls can share one `starts`."""
        lengths = self.lengths[runs]
        firsts = (self.starts if starts is None else starts)[runs]
        places = np.repeat(firsts - np.cumsum(lengths) + lengths, lengths)
        places += np.arange(len(places))
        return self.keep(places, self.people[runs], lengths)

    def where(self, wanted: NDArray[np.bool_]) -> "Shard":
        """Return the `wanted` ratings, without the people who then have none."""
        lengths = np.bincount(self.owners[wanted], minlength=len(self.people))
        return self.keep(np.flatnonzero(wanted), self.people[lengths > 0], lengths[lengths > 0])

    def keep(self, places: Positions, people: NDArray[np.uint64], lengths: Positions) -> "Shard":
        """Return the ratings at `places`, which form runs of these `people` and `lengths`."""
        times = None if self.times is None else self.times.take(places)
        rated = None if self.rated is None else self.rated.take(places)
        items, ratings = self.items.take(places), self.ratings.take(places)
        return Shard(people, lengths, items, ratings, times, rated)


def join(*pieces: Shard) -> Shard:
    """Put shards end to end."""
    if len(pieces) == 1:
        return pieces[0]

    def optional(arrays: list[NDArray[Any] | None], missing: Any) -> NDArray[Any] | None:
        if all(array is None for array in arrays):
            return None
        pairs = zip(arrays, pieces, strict=True)
        return np.concatenate(
            [np.full(len(p.items), missing) if a is None else a for a, p in pairs]
        )

    return Shard(
        np.concatenate([piece.people for piece in pieces]),
        np.concatenate([piece.lengths for piece in pieces]),
        np.concatenate([piece.items for piece in pieces]),
        np.concatenate([piece.ratings for piece in pieces]),
        optional([piece.times for piece in pieces], np.uint32(0)),
        optional([piece.rated for piece in pieces], True),
    )


def sessions_of(
    owners: Positions, times: NDArray[np.uint32], length: int
) -> tuple[Positions, Positions]:
    """Cut each person's dated ratings into sessions of `length` consecutive ones. `owners` ascend.

    Returns the places of those ratings, by person and in order of time, and the session of each.
    """
    dated = np.flatnonzero(times)
    counts = np.bincount(owners[dated])
    positions = np.arange(len(dated)) - np.repeat(np.cumsum(counts) - counts, counts)
    order = order_of(owners[dated] << 32 | times[dated])
    return dated[order], np.cumsum(positions % length == 0) - 1


def order_of(keys: NDArray[np.int64]) -> Positions:
    """Return a stable argsort of keys that hold one number in each half."""
    low, place = int((keys & 0xFFFFFFFF).max(initial=0)).bit_length(), len(keys).bit_length()
    if int(keys.max(initial=0) >> 32).bit_length() + low + place > 64:
        return np.argsort(keys, kind="stable")
    # Sorting values is several times as quick as argsort, so each key carries its own place.
    packed = keys.view(np.uint64) >> 32 << low
    packed |= keys.view(np.uint32)[::2]
    packed <<= place
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    packed &= (1 << place) - 1
    return packed.view(np.intp)
