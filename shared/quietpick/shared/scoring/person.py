"""One person's history, laid out over the rows of a release as the signals read it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from quietpick.shared.release.model import DAY, Floats
from quietpick.shared.scoring.facts import ItemFacts, year_of
from quietpick.shared.scoring.history import UnmatchedTitle
from quietpick.shared.scoring.prediction import Formula, Predictor
from quietpick.shared.scoring.recency import latest_weights
from quietpick.shared.scoring.votes import NO_ROWS, DatedRows, Told, voters_of

_BEST = 10  # an affinity is given as a share of the mean of so many of the person's best
_NEW_YEARS = 1.5  # a title is new until it is this old
_USUAL_APPETITE, _APPETITE_PENALTY = 0.2, 5.0  # a prior share of new titles, worth so many entries


class Person(Predictor):
    """A history and the day on which its owner asks. Without `now`, no date counts.

    A row that is rated is not also seen, and one that is seen is not also on the watchlist.
    """

    def __init__(
        self,
        facts: ItemFacts,
        rated: DatedRows,
        ratings: Floats,
        *,
        seen: DatedRows = NO_ROWS,
        watchlist: DatedRows = NO_ROWS,
        unmatched: Sequence[UnmatchedTitle] = (),
        now: float | None = None,
        formula: Formula = Formula.BASELINE,
    ) -> None:
        if now is None:
            rated, seen, watchlist = rated.undated(), seen.undated(), watchlist.undated()
            unmatched = [title._replace(at=None) for title in unmatched]
        # Whole days keep a list the same from one page to the next.
        self.now = None if now is None else now // DAY * DAY
        # A fixed order of summation gives the same picks however the history was listed.
        order = rated.rows.argsort()
        rows, times = rated.rows[order], rated.times[order]
        super().__init__(facts, rows, ratings[order], times, self.now, formula)
        seen = seen.without(rows)
        self.had = DatedRows(np.append(rows, seen.rows), np.append(times, seen.times))
        """The rows that are never picked: those rated, and then those only seen."""
        self.unmatched = unmatched
        self.voters = voters_of(self, self.had, watchlist.without(self.had.rows))

    def told(self, row: int) -> Told:
        """Say how the person told us of a row of their history."""
        if self._rated[row]:
            return Told.RATED
        return Told.SEEN if row in self.had.rows else Told.WATCHLIST

    # What the history points to. These arrays have an entry for each item.

    @cached_property
    def votes(self) -> Floats:
        """The strength of each item's own vote, which is 0 outside the history."""
        strengths = np.zeros(self.facts.items)
        strengths[self.voters.rows] = self.voters.strengths
        return strengths

    @cached_property
    def by_ratings(self) -> Floats:
        """The affinity that comes from other people's ratings."""
        return self.voters.through(self.model.affinity)

    @cached_property
    def by_details(self) -> Floats:
        """The affinity that comes from the details layer."""
        layer = self.model.layers.get("details")
        return self.voters.through(layer) if layer else np.zeros(self.facts.items)

    @cached_property
    def affinity(self) -> Floats:
        return self.by_ratings + self.by_details

    @cached_property
    def points_to_anything(self) -> bool:
        return bool((self.affinity > 0).any())

    @cached_property
    def shares_by_ratings(self) -> Floats:
        return self.share_of_best(self.by_ratings)

    def share_of_best(self, affinity: Floats) -> Floats:
        """Divide an affinity by the mean of its best values among items not had. Negatives go."""
        drawn = affinity > 0
        drawn[self.had.rows] = False
        best = np.sort(affinity[drawn])[-_BEST:]
        return np.asarray(np.maximum(affinity, 0) / (best.mean() if len(best) else np.inf))

    # What the person chooses. These arrays have an entry for each title that they have had: those
    # of `had`, and then those of `unmatched`.

    @cached_property
    def times(self) -> Floats:
        return np.append(self.had.times, np.array([title.at for title in self.unmatched], float))

    @cached_property
    def latest(self) -> Floats:
        """Weights that favour the latest titles."""
        return latest_weights(self.times)

    @cached_property
    def years(self) -> Floats:
        """Each title's year, or NaN."""
        unmatched = [title.year or 0 for title in self.unmatched]
        years = np.append(self.facts.catalogue.years[self.had.rows], unmatched)
        return np.where(years != 0, years, np.nan)

    @cached_property
    def ages(self) -> Floats:
        """How many years old each title was when they had it, or NaN."""
        return np.asarray(year_of(self.times) - (self.years + 0.5))

    @cached_property
    def appetite(self) -> float:
        """The share of their latest titles that were new at the time."""
        weights = self.latest * ~np.isnan(self.ages)
        new = weights @ (self.ages < _NEW_YEARS) + _USUAL_APPETITE * _APPETITE_PENALTY
        return float(new / (weights.sum() + _APPETITE_PENALTY))

    @cached_property
    def latest_by_item(self) -> Floats:
        """The weights of `latest`, with an entry for each item of the release."""
        weights = np.zeros(self.facts.items)
        weights[self.had.rows] = self.latest[: len(self.had.rows)]
        return weights
