"""How strongly each item that a person rated, saw or wants votes for others: x(j) in the docs."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.model import Floats, Rows, Settings
from quietpick.shared.scoring.prediction import Predictor

DAY = 86400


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
        kept = np.flatnonzero(~np.isin(self.rows, rows))
        kept = kept[self.rows[kept].argsort()]
        return Shelf(self.rows[kept], None if self.times is None else self.times[kept])


NOTHING = Shelf(np.empty(0, np.intp))


class Voters(NamedTuple):
    """The rows that vote. Only `chosen` ones may be given as reasons; `dated` if recency counts."""

    rows: Rows
    strengths: Floats
    chosen: NDArray[np.bool_]
    dated: bool


def voters_of(predictor: Predictor, times: Floats | None, seen: Shelf, watchlist: Shelf) -> Voters:
    """Weigh a history. `times` are those of the predictor's rows, and no row comes twice."""
    settings, scale = predictor.model.settings, predictor.model.scale
    rows, ratings = predictor.rows, predictor.ratings
    strengths = np.maximum(1 + settings.slope * predictor.residuals, 0)
    strengths[ratings <= scale.dislike] = 0
    chosen = (ratings >= scale.like) | ((predictor.residuals > 0) & (ratings > scale.at(0.5)))
    if len(seen.rows) or len(watchlist.rows):
        shelves = (Shelf(rows, times), seen, watchlist)
        rows = np.concatenate([shelf.rows for shelf in shelves])
        times = np.concatenate(
            [np.full(len(s.rows), np.nan) if s.times is None else s.times for s in shelves]
        )
        unrated = np.repeat([settings.seen, settings.wanted], [len(seen.rows), len(watchlist.rows)])
        strengths = np.append(strengths, unrated)
        chosen = np.append(chosen, np.ones(len(unrated), bool))
    recency = None if times is None else _recency(times, settings)
    if recency is not None:
        strengths *= recency
    voting = strengths > 0
    return Voters(rows[voting], strengths[voting], chosen[voting], recency is not None)


def _recency(times: Floats, settings: Settings) -> Floats | None:
    """Weigh entries by how many were made since, or return None if all share one day."""
    dated = ~np.isnan(times)
    days = times[dated] // DAY
    ordered = np.sort(days)
    if not len(days) or ordered[0] == ordered[-1]:
        return None
    rank = (np.searchsorted(ordered, days) + np.searchsorted(ordered, days, "right") - 1) / 2
    known = settings.memory + 1 / (1 + (len(days) - 1 - rank) / max(settings.recency, 1e-9))
    weights = np.full(len(times), 0.0 if dated.all() else np.median(known))
    weights[dated] = known
    return weights
