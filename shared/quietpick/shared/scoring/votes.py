"""How much each entry of a history counts, and the sum of its votes through a layer of weights."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.model import Floats, Layer, Rows, Settings
from quietpick.shared.scoring.prediction import Predictor
from quietpick.shared.scoring.recency import later_entries

_SHORT_WATCHLIST = 10  # one that outgrows the history by more than this has its votes scaled down


class Told(StrEnum):
    """How a person told us of an item."""

    RATED = "rated"
    SEEN = "seen"
    WATCHLIST = "watchlist"


class DatedRows(NamedTuple):
    """Distinct rows. `times` are Unix seconds, with NaN for an undated row."""

    rows: Rows
    times: Floats

    def without(self, rows: Rows) -> "DatedRows":
        """Return the other rows, in ascending order."""
        # Any other kind would import numpy.ma, which takes longer than the scoring.
        kept = np.flatnonzero(~np.isin(self.rows, rows, kind="table"))
        kept = kept[self.rows[kept].argsort()]
        return DatedRows(self.rows[kept], self.times[kept])

    def undated(self) -> "DatedRows":
        return DatedRows(self.rows, np.full(len(self.rows), np.nan))


NO_ROWS = DatedRows(np.empty(0, np.intp), np.empty(0))


class Voters(NamedTuple):
    """The rows that vote. Only `chosen` ones, which were liked, seen or wanted, may be reasons."""

    rows: Rows
    strengths: Floats
    chosen: NDArray[np.bool_]

    def through(self, layer: Layer) -> Floats:
        """Return sum_j a(j,y) x(j) for every item y, where x is a strength and a is the layer."""
        lengths, columns, weights = layer.take(self.rows)
        votes = np.repeat(self.strengths * layer.units[self.rows], lengths)
        votes *= weights
        return np.bincount(columns, votes, len(layer.units)).astype(float, copy=False)


def voters_of(predictor: Predictor, had: DatedRows, watchlist: DatedRows) -> Voters:
    """Weigh a history. `had` holds the predictor's rated rows, and then those only seen."""
    settings, scale, ratings = predictor.model.settings, predictor.model.scale, predictor.ratings
    rated = np.maximum(1 + settings.slope * predictor.residuals, 0) * (ratings > scale.dislike)
    seen = np.full(len(had.rows) - len(ratings), settings.seen)
    room = (len(had.rows) + _SHORT_WATCHLIST) / max(len(watchlist.rows), 1)
    strengths = np.append(
        np.append(rated, seen) * _recency(had.times, settings),
        settings.wanted * min(room, 1) * _recency(watchlist.times, settings),
    )
    # For someone who has given no like, their best rating is one, if it is well up the scale.
    like = min(scale.like, ratings.max(initial=scale.low))
    chosen = np.ones(len(strengths), bool)
    chosen[: len(ratings)] = (ratings >= like) & (ratings > scale.at(0.6))
    voting = strengths > 0
    return Voters(np.append(had.rows, watchlist.rows)[voting], strengths[voting], chosen[voting])


def _recency(times: Floats, settings: Settings) -> Floats:
    """Weigh entries by the share of the history that came since.

    The weights average 1, which is also the weight of an undated entry.
    """
    weights, dated = np.ones(len(times)), ~np.isnan(times)
    if dated.any():
        later, not_earlier = later_entries(times[dated])
        since = (later + not_earlier - 1) / 2 / len(later)
        unscaled = 1 / (max(settings.recent_share, 1e-9) + since)
        weights[dated] = unscaled / unscaled.mean()
    return weights
