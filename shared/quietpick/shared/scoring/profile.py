"""From one person's signals to an order. The commands, the API and the evaluation all rank here.

score(y) = sum over the signals of weight * signal(y)

A score is the log of a relative chance that the item is among the next that the person likes.
"""

from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.model import DAY, Floats, Rows
from quietpick.shared.scoring.person import Person
from quietpick.shared.scoring.signals import BEST_RATING, SIGNALS, rating
from quietpick.shared.scoring.weights import SITUATIONS, WEIGHTS

Mask = NDArray[np.bool_]

UNKNOWN = -100.0
"""Added to the score of an item of which nothing is known, so that it comes last."""

_FADED = 0.02  # a smaller share of the weights for a current release is dropped
_EARLY = 60  # that share fades so much faster before the corpus's end, when its hits were to come
# The weights for `later` were fitted on 15 dated entries or more, and come in fully by then.
_DATED_ENTRIES = (10, 15)
_MARGIN = 4  # candidates first predicted for each pick; the quickest of 2 to 10 on real histories
_LEAST_CANDIDATES = 200  # predicting fewer saves less than a second try costs


class Order(StrEnum):
    SCORE = "score"
    PREDICTED = "predicted"


class Ranking(NamedTuple):
    """Rows and their scores, best first."""

    rows: Rows
    scores: Floats

    def take(self, places: Rows) -> "Ranking":
        return Ranking(self.rows[places], self.scores[places])


class Profile(Person):
    """A person, with the weights that suit their situation."""

    @cached_property
    def situation(self) -> dict[str, float]:
        """The share that each set of weights has in this person's. The shares add up to 1.

        A release is `current` while its momentum lasts. Otherwise a dated history is either in the
        corpus's `past` or `later` than it, and the remainder is `undated`.
        """
        shares, settings = dict.fromkeys(SITUATIONS, 0.0), self.model.settings
        if self.now is not None:
            days = (self.now - self.facts.corpus_end) / DAY
            if settings.momentum_fade:
                left = 0.5 ** (max(days, -days * _EARLY) / settings.momentum_fade)
                shares["current"] = left if left >= _FADED else 0.0
            dated, rest = np.count_nonzero(~np.isnan(self.times)), 1 - shares["current"]
            if days < 0:
                shares["past"] = rest * bool(dated)
            else:
                shares["later"] = rest * float(np.interp(dated, _DATED_ENTRIES, (0, 1)))
        shares["undated"] = 1 - sum(shares.values())
        return shares

    def _weights(self, name: str) -> Floats:
        """Return a signal's weight for an unrated item, and that for a rated one."""
        return np.asarray(np.dot(list(self.situation.values()), WEIGHTS[name]))

    @cached_property
    def _kinds(self) -> Rows:
        return self.facts.rated.astype(np.intp)

    @cached_property
    def signals(self) -> dict[str, Floats]:
        """Every item's value of each signal but `rating`."""
        shape = self.facts.items
        return {name: np.broadcast_to(signal(self), shape) for name, signal in SIGNALS.items()}

    def signal(self, name: str, row: int) -> float:
        return float(self.signals[name][row])

    @cached_property
    def appeal(self) -> Floats:
        """Every item's score but for the signal of its predicted rating."""
        total, rated = np.where(self.model.unknown, UNKNOWN, 0.0), np.flatnonzero(self.facts.rated)
        for name, values in self.signals.items():
            if_unrated, if_rated = self._weights(name)
            if if_unrated:
                total += if_unrated * values
            total[rated] += (if_rated - if_unrated) * values[rated]
        return total

    def rough_scores(self) -> Floats:
        """Return every item's score, with the crowd's verdict for the person's predicted rating."""
        return self.appeal + self.rating_signal(np.arange(self.facts.items), self.model.baselines)

    def rating_signal(self, rows: Rows, predicted: Floats) -> Floats:
        """Return what these predicted ratings add to the scores of `rows`."""
        return self._weights("rating")[self._kinds[rows]] * rating(self, predicted)

    def contributions(self, row: int) -> dict[str, float]:
        """Return what each signal adds to one item's score."""
        rows, kind = np.array([row]), self._kinds[row]
        added = {"rating": float(self.rating_signal(rows, self.predict(rows))[0])}
        added |= {
            name: float(self._weights(name)[kind]) * self.signal(name, row) for name in SIGNALS
        }
        return added | {"unknown": UNKNOWN * bool(self.model.unknown[row])}

    def rank(
        self,
        n: int,
        allowed: Mask | None = None,
        order: Order = Order.SCORE,
        adjustments: Floats | float = 0.0,
    ) -> Ranking:
        """Return the best `n` of the items `allowed` and not had. Ties go to the earlier row.

        `adjustments` are added to the items' scores.
        """
        free = np.ones(self.facts.items, bool) if allowed is None else allowed.copy()
        free[self.had.rows] = False
        rows, appeal = np.flatnonzero(free), self.appeal + adjustments
        if order is Order.SCORE:
            rows = self._contenders(n, rows, appeal)
        predicted = self.predict(rows)
        scores = appeal[rows] + self.rating_signal(rows, predicted)
        keys = [-scores] if order is Order.SCORE else [-predicted, self.model.unknown[rows]]
        return Ranking(rows, scores).take(np.lexsort(keys)[:n])

    def _contenders(self, n: int, rows: Rows, appeal: Floats) -> Rows:
        """Return those of `rows` that may be among the best `n`, so that few need a prediction.

        The most appealing items set a bar. An item that would miss it even with the best possible
        predicted rating is out.
        """
        count = max(_MARGIN * n, _LEAST_CANDIDATES)
        if not n or count >= len(rows):
            return rows
        first = rows[np.argpartition(appeal[rows], -count)[-count:]]
        bar = np.sort(appeal[first] + self.rating_signal(first, self.predict(first)))[-n]
        most = self._weights("rating")[self._kinds[rows]] * BEST_RATING
        return np.compress(appeal[rows] + most >= bar, rows)

    def place(self, row: int, allowed: Mask, adjustments: Floats | float = 0.0) -> int | None:
        """Return an item's place in the order of scores, from 1, or None if it cannot be in it."""
        rows, appeal = np.array([row]), self.appeal + adjustments
        score = appeal[row] + self.rating_signal(rows, self.predict(rows))[0]
        rivals = allowed & (appeal + self._weights("rating")[self._kinds] * BEST_RATING >= score)
        places = np.flatnonzero(
            self.rank(len(rivals), rivals, Order.SCORE, adjustments).rows == row
        )
        return int(places[0]) + 1 if len(places) else None
