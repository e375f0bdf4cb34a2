"""Setting people aside from a corpus, and hiding some of their ratings."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.execution.pool import Pool
from quietpick.server.shards import Shard, join
from quietpick.shared.errors import UserError
from quietpick.shared.release.model import DAY, Floats, Rows

LEAST_RATINGS = 5
NEW_USER_SIZES = (1, 3, 5, 10)
PROTOCOLS = ("random", "latest", *(f"new-{size}" for size in NEW_USER_SIZES))

People = NDArray[np.uint64]


@dataclass(frozen=True)
class Case:
    """One person's known and hidden ratings. Items index the corpus's ids.

    `now` is when they ask, in Unix seconds, and `build` numbers the release that they ask.
    `rated` is as for a shard, of the known items.
    """

    known: Rows
    ratings: Floats
    times: Floats | None
    hidden: Rows
    actual: Floats
    now: float | None = None
    build: int = 0
    rated: NDArray[np.bool_] | None = None

    @classmethod
    def of(cls, shard: Shard, known: Rows, hidden: Rows, dated: bool) -> "Case":
        """Take the entries at these places. A client knows its dates only to the day."""
        times, rated = None, None
        if dated and shard.times is not None:
            times = np.where(shard.times[known] > 0, shard.times[known] // DAY * DAY, np.nan)
        if shard.rated is not None:
            rated, hidden = shard.rated[known], hidden[shard.rated[hidden]]
        return cls(
            shard.items[known].astype(np.intp),
            shard.ratings[known].astype(float),
            times,
            shard.items[hidden].astype(np.intp),
            shard.ratings[hidden].astype(float),
            None if times is None else float(times[-1]),
            rated=rated,
        )


def known_matrix(cases: list[Case], items: int) -> csr_array:
    """Return the known ratings, with a row for each case."""
    starts = np.cumsum([0, *(len(case.known) for case in cases)])
    ratings = np.concatenate([case.ratings for case in cases], dtype=np.float32)
    columns = np.concatenate([case.known for case in cases])
    return csr_array((ratings, columns, starts), (len(cases), items))


def everyone(corpus: Corpus) -> tuple[People, Rows]:
    """Return each person, and their number of ratings."""
    shards = [shard.result() for shard in corpus.shards]
    return np.concatenate([s.people for s in shards]), np.concatenate([s.lengths for s in shards])


def without(pool: Pool, corpus: Corpus, people: People) -> Corpus:
    """Return a corpus, for one build to use up, that lacks `people`."""
    return replace(corpus, shards=[pool.submit(_select, s, people, True) for s in corpus.shards])


def ratings_of(corpus: Corpus, people: People) -> Shard:
    return join(*(_select(shard.result(), people, False) for shard in corpus.shards))


def _select(shard: Shard, people: People, invert: bool) -> Shard:
    return shard.take(np.flatnonzero(np.isin(shard.people, people, invert=invert)))


def hold_out(corpus: Corpus, most: int, rng: np.random.Generator) -> People:
    """Choose a fifth of those with enough ratings to split, up to `most`."""
    people, lengths = everyone(corpus)
    eligible = people[lengths >= LEAST_RATINGS]
    if len(eligible) < 5:
        raise UserError(
            f"Only {len(eligible)} people have {LEAST_RATINGS} ratings or more, which is too few "
            "to hold some out. Use a larger corpus."
        )
    return rng.choice(eligible, min(len(eligible) // 5, most), replace=False)


def split(held: Shard, protocol: str, rng: np.random.Generator) -> list[Case]:
    """Return a case for each person whom the protocol fits."""
    cases, starts = [], held.starts
    for start, length in zip(starts[:-1].tolist(), held.lengths.tolist(), strict=True):
        places = start + rng.permutation(length)
        known = length - max(round(length / 5), 1)
        if protocol == "latest":
            if held.times is None or not held.times[places].all():
                continue
            places = places[np.argsort(held.times[places], kind="stable")]
        elif protocol == "half":
            known = length // 2
        elif protocol != "random":
            known = int(protocol.removeprefix("new-"))
        if known < length:
            cases.append(Case.of(held, places[:known], places[known:], protocol == "latest"))
    return cases
