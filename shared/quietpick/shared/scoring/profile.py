"""From one person's history to an order, and its reasons. docs/model.md derives each formula.

The commands, the Python API and the evaluation all score through this module.
"""

from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.model import MOMENTUM_STEPS, TREND_STEPS, Floats, Model, Rows
from quietpick.shared.scoring.affinity import Tally
from quietpick.shared.scoring.factors import appetite, novelty_logs, presence
from quietpick.shared.scoring.prediction import Formula, Predictor
from quietpick.shared.scoring.votes import NOTHING, Shelf, Source, voters_of

_MARGIN = 4  # candidates first predicted for each pick; the quickest of 2 to 10 on real histories
_LEAST_CANDIDATES = 200  # predicting fewer saves less than a second try costs
_TOP = 10  # momentum's base is a share of the mean of so many of a person's best affinities
_OWN_SHARE = 0.25  # a pick whose affinity is under this share of its base is not a personal one


class Order(StrEnum):
    SCORE = "score"
    PREDICTED = "predicted"


class Evidence(StrEnum):
    """What a pick's place in the list rests on."""

    PERSONAL = "personal"
    DETAILS = "details"
    WEAK = "weak"
    NOT_PERSONAL = "not personal"


class Ranking(NamedTuple):
    """Picks, best first."""

    rows: Rows
    predicted: Floats
    scores: Floats
    evidence: list[Evidence]


class Profile(Predictor):
    """One person's history, ready to score against a model.

    `times` are those of the ratings, in Unix seconds, with NaN for an undated one. A row that is
    rated is not also seen, and one that is seen is not also on the watchlist. Without `now` there
    is no momentum, and `all_time` passes over every date. `novelty` is from 0 to 1.
    """

    def __init__(
        self,
        model: Model,
        rows: Rows,
        ratings: Floats,
        times: Floats | None = None,
        formula: Formula = Formula.BASELINE,
        *,
        seen: Shelf = NOTHING,
        watchlist: Shelf = NOTHING,
        now: float | None = None,
        novelty: float = 0.0,
        all_time: bool = False,
    ) -> None:
        # A fixed order of summation gives the same picks however the history was listed.
        order = rows.argsort()
        super().__init__(model, rows[order], ratings[order], formula)
        if all_time:
            times, seen, watchlist, now = None, Shelf(seen.rows), Shelf(watchlist.rows), None
        self.seen = seen.without(rows) if len(seen.rows) else seen
        self.had = np.append(self.rows, self.seen.rows)
        """The rows that are never picked: those rated or seen."""
        self.watchlist = watchlist.without(self.had) if len(watchlist.rows) else watchlist
        times = None if times is None else times[order]
        self.voters = voters_of(self, times, self.seen, self.watchlist)
        self.presence, self.novelty = presence(model, now), novelty

    def source(self, row: int) -> Source:
        """Say how the person told us of a row that is one of their reasons."""
        if self._rated[row]:
            return Source.RATED
        return Source.SEEN if row in self.seen.rows else Source.WATCHLIST

    @cached_property
    def _tally(self) -> Tally:
        return Tally(self.model, self.voters)

    @property
    def affinity(self) -> Floats:
        """sum_j a(j,y) x(j), for every item y."""
        return self._tally.total

    def reasons(self, targets: Rows, most: int) -> list[list[tuple[int, float]]]:
        """Return, for each target, the liked or chosen rows that add most to its affinity."""
        return self._tally.reasons(targets, most)

    def base(self, rows: Rows) -> Floats:
        """Return what momentum adds to each item's affinity, since a hit draws everyone."""
        if not self.presence:
            return np.zeros(len(rows))
        logs = np.maximum(self.model.momentum[rows], 0) * (self.presence / MOMENTUM_STEPS)
        return np.asarray(-np.expm1(-logs) * self._full_base)

    def trend(self, rows: Rows) -> Floats:
        """Return the factor on each item that comes from dates and from novelty."""
        factors = self._timeliness(rows)
        if self.novelty:
            shares = self._draw(rows) / self._greatest_draw
            factors *= np.exp(novelty_logs(self.novelty, self.model.ranks[rows], shares))
        return factors

    def appeal(self, rows: Rows) -> Floats:
        """Return the score of each item, but for the chance of a like."""
        affinity = np.maximum(self.affinity.take(rows), 0)
        if not (self.presence or self.novelty or self.voters.trend_power):
            return affinity
        return (affinity + self.base(rows)) * self.trend(rows)

    def _timeliness(self, rows: Rows) -> Floats:
        """Momentum while it lasts, and in its place the trend."""
        trend = self.voters.trend_power * (1 - self.presence) / TREND_STEPS
        momentum = self.presence / MOMENTUM_STEPS
        return np.exp(self.model.trend[rows] * trend + self.model.momentum[rows] * momentum)

    @cached_property
    def _drawn(self) -> Rows:
        """The rows that can be picked and may have a positive score."""
        drawn = self.affinity > 0
        drawn[self.had] = False
        if self.presence and drawn.any():
            drawn |= self.model.momentum > 0
            drawn[self.had] = False
        return drawn.nonzero()[0]

    @cached_property
    def _full_base(self) -> float:
        best = np.maximum(self.affinity[self._drawn], 0)
        if len(best) > _TOP:
            best = np.partition(best, -_TOP)[-_TOP:]
        share = self.model.settings.momentum_base * appetite(self.model, self.voters)
        return share * float(best.sum()) / _TOP

    def _draw(self, rows: Rows) -> Floats:
        """Return a score without novelty, and with anyone's chance of a like."""
        if len(self._drawn):
            drawn = np.maximum(self.affinity[rows], 0) + self.base(rows)
        else:
            drawn = self.model.raters(rows)
        return drawn * self._timeliness(rows) * self.chance(self.model.baselines[rows])

    @cached_property
    def _greatest_draw(self) -> float:
        rows = self._drawn if len(self._drawn) else np.arange(len(self.model.bias))
        return max(float(self._draw(rows).max()), 1e-300)

    def scores(self, rows: Rows, predicted: Floats) -> Floats:
        return self.appeal(rows) * self.chance(predicted)

    def place(self, row: int, allowed: NDArray[np.bool_]) -> int | None:
        """Return an item's place in the list, from 1, or None if it cannot be in it."""
        rows = np.array([row])
        score = self.scores(rows, self.predict(rows))[0]
        if score > 0:  # only an item whose appeal reaches that score can come first
            allowed = allowed & (self.appeal(np.arange(len(allowed))) >= score)
        places = np.flatnonzero(self.rank(int(allowed.sum()), allowed).rows == row)
        return int(places[0]) + 1 if len(places) else None

    def rank(
        self, n: int, allowed: NDArray[np.bool_] | None = None, order: Order = Order.SCORE
    ) -> Ranking:
        """Return the best `n` of the items `allowed` and not had. Ties go to the earlier row."""
        free = np.ones(len(self.model.bias), bool) if allowed is None else allowed.copy()
        free[self.had] = False
        rows, predicted = np.empty(0, np.intp), np.empty(0)
        if order is Order.SCORE:
            rows, predicted = self._best_scores(n, free)
        if len(rows) < n:
            free[rows] = False
            more, more_predicted = self._best_of_rest(n - len(rows), free, order)
            rows, predicted = np.append(rows, more), np.append(predicted, more_predicted)
        scores = self.scores(rows, predicted)
        return Ranking(rows, predicted, scores, self.evidence(rows))

    def evidence(self, rows: Rows) -> list[Evidence]:
        """Say what each item's place rests on."""
        columns = (self.affinity[rows], self._tally.by_ratings[rows], self.base(rows))
        return list(map(self._evidence, *(column.tolist() for column in columns)))

    def _evidence(self, affinity: float, by_ratings: float, base: float) -> Evidence:
        if affinity > _OWN_SHARE * base:
            return Evidence.PERSONAL if by_ratings >= affinity / 2 else Evidence.DETAILS
        return Evidence.NOT_PERSONAL if base else self._fallback

    @cached_property
    def _fallback(self) -> Evidence:
        return Evidence.WEAK if self._tally.any_for() else Evidence.NOT_PERSONAL

    def _best_scores(self, n: int, free: NDArray[np.bool_]) -> tuple[Rows, Floats]:
        """Return up to `n` items of positive score, and their predictions.

        A chance is at most 1, so an item whose appeal is under the n-th best score found so
        far cannot make the list, and needs no prediction.
        """
        rows = self._drawn[free[self._drawn]]
        appeal = self.appeal(rows)
        count = max(_MARGIN * n, _LEAST_CANDIDATES)
        bar = np.partition(appeal, -count)[-count] if n and count < len(rows) else 0
        chosen = (appeal >= bar).nonzero()[0]
        predicted = self.predict(rows[chosen])
        scores = appeal[chosen] * self.chance(predicted)
        if bar and (least := np.partition(scores, -n)[-n]) < bar:
            more = ((appeal >= least) & (appeal < bar)).nonzero()[0]
            chosen = np.append(chosen, more)
            predicted = np.append(predicted, self.predict(rows[more]))
            scores = appeal[chosen] * self.chance(predicted)
        best = np.lexsort((chosen, -scores))[:n]
        return rows[chosen[best]], predicted[best]

    def _best_of_rest(self, n: int, free: NDArray[np.bool_], order: Order) -> tuple[Rows, Floats]:
        """Order by prediction, or by how many people like an item when nothing is personal."""
        rows = np.flatnonzero(free)
        predicted = merit = self.predict(rows)
        if order is Order.SCORE and self._fallback is Evidence.NOT_PERSONAL:
            merit = self.model.raters(rows) * self.trend(rows) * self.chance(predicted)
        best = np.lexsort((-merit, self.model.unknown[rows]))[:n]
        return rows[best], predicted[best]
