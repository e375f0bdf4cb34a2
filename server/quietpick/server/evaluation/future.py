"""The future protocol: everyone is cut at one moment, so no build sees anyone's later ratings."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.evaluation import contenders
from quietpick.server.evaluation.contenders import Contender, Response
from quietpick.server.evaluation.evaluate import Result
from quietpick.server.evaluation.metrics import score
from quietpick.server.evaluation.people import LEAST_RATINGS, Case
from quietpick.server.execution.pool import Pool
from quietpick.server.model.baselines import take_census
from quietpick.server.model.fitted import FLOOR
from quietpick.server.shards import Shard, join
from quietpick.shared.release.model import Floats

CUTS = (0.5, 0.6, 0.7, 0.8, 0.9)
"""The moments, as shares of the dated ratings. What follows each, up to the next, is hidden."""
NEXT = 10
"""The most ratings of one person that are judged after a cut."""
HALF_LIVES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.3)
"""Those of the trending list, as shares of the ratings before the cut."""


class Future:
    """The cuts of a corpus, on which any number of contenders can be scored.

    `cases` holds those of each cut that anyone outlasts. Undated ratings come before every cut.
    """

    def __init__(
        self, pool: Pool, corpus: Corpus, most: int, seed: int, cuts: tuple[float, ...] = CUTS
    ) -> None:
        self.pool, self.corpus = pool, corpus
        self.cases: dict[float, list[Case]] = {}
        self._all = everything = join(*(shard.result() for shard in corpus.shards))
        self._raters = np.bincount(everything.items, minlength=len(corpus.ids))
        if everything.times is None or not everything.times.any():
            return
        times, rng = everything.times, np.random.default_rng(seed)
        moments = np.quantile(times[times > 0], [*cuts, 1], method="lower").tolist()
        for build, (cut, stop) in enumerate(pairwise(moments)):
            cases = _cases(everything, cut, stop, -(-most // len(cuts)), rng)
            if cases:
                self.cases[cut] = [replace(case, now=cut, build=build) for case in cases]

    def training(self, cut: float) -> Corpus:
        """Return a corpus, for one build to use up, of the ratings up to `cut`."""
        shards = [self.pool.submit(_until, shard, cut) for shard in self.corpus.shards]
        return replace(self.corpus, shards=shards)

    def judge(self, name: str, learn: Callable[[Corpus], Contender]) -> Result:
        """Score the contenders that `learn` makes from the past of each cut, all together."""
        lists = (learn(self.training(cut))(cases) for cut, cases in self.cases.items())
        return self.result(name, [answer for answers in lists for answer in answers])

    def result(self, name: str, answers: list[Response]) -> Result:
        cases = [case for own in self.cases.values() for case in own]
        scores = score(cases, answers, self.corpus.scale.like, self._raters)
        return Result(name, "future", None, scores, answers)

    def baselines(self) -> Iterator[Result]:
        def biases(past: Corpus) -> Contender:
            return contenders.biases(self.pool, past, take_census(self.pool, past), FLOOR)

        yield max(self.trending(self.corpus.scale.like), key=lambda result: result.ndcg)
        yield self.judge(
            "popularity", lambda past: contenders.popularity(take_census(self.pool, past))
        )
        yield self.judge("biases", biases)

    def trending(self, least: float) -> Iterator[Result]:
        """Offer everyone what was lately rated `least` or more, at each of HALF_LIVES."""
        assert self._all.times is not None
        times = np.sort(self._all.times)
        counted = self._all.ratings >= least
        items, places = (
            self._all.items[counted],
            times.searchsorted(self._all.times[counted], "right"),
        )

        def merit(cut: float, half_life: float) -> Floats:
            ages = 1 - places / times.searchsorted(cut, "right")
            weights = np.exp2(-ages[ages >= 0] / half_life)
            return np.bincount(items[ages >= 0], weights, len(self._raters)).astype(float)

        for half_life in HALF_LIVES:
            lists = (
                contenders.same_for_all(merit(cut, half_life))(own)
                for cut, own in self.cases.items()
            )
            yield self.result("trending", [answer for own in lists for answer in own])


def _until(shard: Shard, cut: float) -> Shard:
    if shard.times is None:
        return shard
    return shard.where(shard.times <= cut)


def _cases(
    shard: Shard, cut: float, stop: float, most: int, rng: np.random.Generator
) -> list[Case]:
    """Return up to `most` people who have a history at `cut`, and rate more by `stop`."""
    assert shard.times is not None
    starts, cases = shard.starts, []
    before, by_stop = (
        np.add.reduceat(shard.times <= moment, starts[:-1], dtype=int) for moment in (cut, stop)
    )
    for person in rng.permutation(np.flatnonzero((before >= LEAST_RATINGS) & (by_stop > before)))[
        :most
    ]:
        places = starts[person] + rng.permutation(shard.lengths[person])
        places = places[np.argsort(shard.times[places], kind="stable")]
        known, hidden = places[: before[person]], places[before[person] : by_stop[person]][:NEXT]
        cases.append(Case.of(shard, known, hidden, dated=True))
    return cases
