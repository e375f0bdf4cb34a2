"""How strongly each item that a person rated, saw or wants votes for others: x(j) in the docs."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.model import DAY, Floats, Rows, Settings
from quietpick.shared.scoring.prediction import Predictor

_SHORT_WATCHLIST = 10  # one that outgrows the history by more than this has its votes scaled down
_SHORT_SITTING = 10  # so few entries have not yet used up the titles that come to mind first


class Source(StrEnum):
    """How a person told us of an item."""

    RATED = "rated"
    SEEN = "seen"
    WATCHLIST = "watchlist"


class Shelf(NamedTuple):
    """Distinct rows without ratings. `times` are Unix seconds, with NaN for an undated row."""

    rows: Rows
    times: Floats | None = None

    def without(self, rows: Rows) -> "Shelf":
        """Return the other rows, in ascending order."""
        # Any other kind would import numpy.ma, which takes longer than the scoring.
        kept = np.flatnonzero(~np.isin(self.rows, rows, kind="table"))
        kept = kept[self.rows[kept].argsort()]
        return Shelf(self.rows[kept], None if self.times is None else self.times[kept])


NOTHING = Shelf(np.empty(0, np.intp))


class Voters(NamedTuple):
    """The rows that vote. Only `chosen` ones, which were liked, seen or wanted, may be reasons.

    `trend_power` is how strongly the history calls for items that come late in other histories.
    """

    rows: Rows
    strengths: Floats
    chosen: NDArray[np.bool_]
    trend_power: float


class _Dated(NamedTuple):
    """Which entries have dates, their days, those in order, and how often the day changes."""

    marked: NDArray[np.bool_]
    days: Floats
    ordered: Floats
    new_days: int


_UNDATED = _Dated(np.empty(0, bool), np.empty(0), np.empty(0), 0)


def voters_of(predictor: Predictor, times: Floats | None, seen: Shelf, watchlist: Shelf) -> Voters:
    """Weigh a history. `times` are those of the predictor's rows, and no row comes twice."""
    settings, scale = predictor.model.settings, predictor.model.scale
    rows, ratings = predictor.rows, predictor.ratings
    strengths = np.maximum(1 + settings.slope * predictor.residuals, 0)
    strengths[ratings <= scale.dislike] = 0
    # For someone who has given no like, their best is one, if it is well up the scale.
    chosen = (ratings >= min(scale.like, ratings.max(initial=scale.low))) & (
        ratings > scale.at(0.6)
    )
    if len(seen.rows):
        times = np.append(_times(Shelf(rows, times)), _times(seen))
        rows = np.append(rows, seen.rows)
        strengths = np.append(strengths, np.full(len(seen.rows), settings.seen))
    dated = _dated(times)
    strengths *= _recency(dated, settings)
    if wanted := len(watchlist.rows):
        strength = settings.wanted * min((len(rows) + _SHORT_WATCHLIST) / wanted, 1)
        recency = _recency(_dated(watchlist.times), settings)
        rows = np.append(rows, watchlist.rows)
        strengths = np.append(strengths, np.full(wanted, strength) * recency)
    if len(rows) > len(chosen):
        chosen = np.append(chosen, np.ones(len(rows) - len(chosen), bool))
    voting = strengths > 0
    return Voters(rows[voting], strengths[voting], chosen[voting], _trend_power(dated, settings))


def _times(shelf: Shelf) -> Floats:
    return np.full(len(shelf.rows), np.nan) if shelf.times is None else shelf.times


def _dated(times: Floats | None) -> _Dated:
    if times is None:
        return _UNDATED
    marked = ~np.isnan(times)
    days = times[marked] // DAY
    ordered = np.sort(days)
    return _Dated(marked, days, ordered, int(np.count_nonzero(ordered[1:] != ordered[:-1])))


def _recency(dated: _Dated, settings: Settings) -> Floats | float:
    """Weigh entries by the share of the history that came since.

    The weights average 1, which is also the weight of an undated entry.
    """
    marked, days, ordered, new_days = dated
    if not new_days:
        return 1.0
    rank = (ordered.searchsorted(days) + ordered.searchsorted(days, "right") - 1) / 2
    known = 1 / (max(settings.recent_share, 1e-9) + (len(days) - 1 - rank) / len(days))
    weights = np.ones(len(marked))
    weights[marked] = known / known.mean()
    return weights


def _trend_power(dated: _Dated, settings: Settings) -> float:
    """Add a part for being a diary, with a new day for each entry, and a part for being long."""
    diary = dated.new_days / max(len(dated.marked) - 1, 1)
    long = min(max(len(dated.days) / _SHORT_SITTING - 1, 0), 1)
    return settings.diary_trend * diary + settings.sitting_trend * long
