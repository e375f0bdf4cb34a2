"""Inferring a corpus's scale, and refusing ratings that cast doubt on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from quietpick.server.privacy.settings import TOPS
from quietpick.shared.errors import SettingError
from quietpick.shared.release.model import Scale
from quietpick.shared.text.tables import label

_TOPS = (5, 10, 100)  # where rating scales end
_FEW = 1000  # fewer ratings than this may well miss an end of their scale
_ENOUGH = 50  # fewer ratings than this have gaps and peaks by chance
_DISTINCT = 2000  # more values than this in one part are tallied to three digits
_USUAL_SHARE = 1 / 200  # rarer values, such as averages of duplicates, do not set the step
_STRAY_SHARE, _ADJOINING_SHARE = 0.05, 0.001  # by judgement: no real grade is used as rarely
_NEAR_END = 0.9  # ratings that stop short of this share of a scale's end are on another scale
_COUNT_NAMES = ("count", "plays", "views", "clicks", "listens")


@dataclass(frozen=True)
class RatingCounts:
    """How often each rating is given. `values` ascend."""

    values: NDArray[np.float64]
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, ratings: NDArray[np.float32]) -> "RatingCounts":
        """Count the ratings that are not NaN. The lowest and the highest are always exact."""
        values, counts = np.unique(ratings, return_counts=True)
        values, counts = values[~np.isnan(values)], counts[~np.isnan(values)]
        if len(values) > _DISTINCT:
            fractions, powers = np.frexp(values[1:-1])
            values[1:-1] = np.ldexp(fractions.round(3), powers).clip(values[0], values[-1])
        return cls.merge([cls(values.astype(float), counts)])

    @classmethod
    def merge(cls, tallies: Sequence["RatingCounts"]) -> "RatingCounts":
        values, places = np.unique(np.concatenate([t.values for t in tallies]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([t.counts for t in tallies]), len(values))
        return cls(values, counts.astype(np.int64))

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def ends(self) -> tuple[float, float]:
        """The lowest and highest rating, as they were written."""
        return float(f"{self.values[0]:.7g}"), float(f"{self.values[-1]:.7g}")

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.counts))

    @property
    def median(self) -> float:
        return float(self.values[np.searchsorted(self.counts.cumsum(), self.rows / 2)])

    def within(self, low: float, high: float) -> "RatingCounts":
        inside = (low <= self.values) & (self.values <= high)
        return RatingCounts(self.values[inside], self.counts[inside])


def infer(tally: RatingCounts, declared: Scale | None) -> Scale:
    """Infer the scale from the ratings, or only its step if it was declared."""
    low, high = tally.ends
    if declared:
        low, high = declared.low, declared.high
    elif (tally.rows < _FEW or low == high) and 0 <= low <= high <= 10 and (low, high) != (0, 1):
        low, high = min(low, 1), 5 if high <= 5 else 10
    elif low == high:
        low, high = min(low, 0), max(high, 0)
    usual = tally.values[tally.counts >= tally.rows * _USUAL_SHARE]
    step = min(np.diff(usual).min(initial=np.inf) if len(usual) else 0, (high - low) / 4)
    return Scale(low, high, float(f"{step or (high - low) / 100:.4g}"))


def check_marker(tally: RatingCounts, name: str, column: str, protected: bool) -> None:
    """Refuse a lowest value of 0 or -1 that may mean "not rated"."""
    low, high = tally.ends
    if tally.rows < _ENOUGH or low not in (0, -1) or low == high:
        return
    first, *gaps = np.diff(tally.values)
    apart = first >= 0.5 and first > 1.01 * (np.median(gaps) if gaps else 1)
    # A scale that goes below zero is symmetric, so -1 is no part of one that reaches 5.
    if apart or tally.counts[0] > tally.counts[1:].max() or (low == -1 and high >= _TOPS[0]):
        scale = "your scale's ends to {scale}" if protected else f"{{scale}} {low:g}-{high:g}"
        raise SettingError(
            f"{name}: {tally.counts[0]:,} of the {tally.rows:,} values in {column} are {low:g}, "
            "which often means seen but not rated.",
            f"If it does, add {{unrated}} {low:g}. If it is the lowest rating, give {scale}.",
        )


def without_strays(tally: RatingCounts) -> Scale | None:
    """Return the usual scale that holds all but a few stray ratings, if there are such."""
    low, high = tally.ends
    large = tally.within(_TOPS[1] + 1, np.inf)
    if len(large.values) > 3 and (tally.values % 1 == 0).all() and _is_skewed(tally):
        return None  # the long tail of counts
    for foot, top in ((foot, end) for end in _TOPS for foot in (0, -end)):
        inside = tally.within(foot, top)
        strays = tally.rows - inside.rows
        if not strays:
            break
        far = tally.within(foot - top, 2 * top).rows == inside.rows
        if inside.rows < (3 if far else _ENOUGH) or max(foot - low, high - top) < 1:
            continue
        adjoining = tally.within(foot - 1, top + 1).rows > inside.rows
        few = max(1, tally.rows * (_ADJOINING_SHARE if adjoining else _STRAY_SHARE))
        # One value far from the others, such as 99, marks something however often it is used.
        marker = far and len(tally.values) - len(inside.values) == 1 and len(inside.values) > 2
        if strays <= few or marker:
            return infer(inside, None)
    return None


def _is_skewed(tally: RatingCounts) -> bool:
    high = tally.ends[1]
    return (
        tally.ends[0] >= 0 and high > _TOPS[1] and len(tally.values) > 5 and 5 * tally.median < high
    )


def check_counts(tally: RatingCounts, name: str, column: str, protected: bool) -> None:
    """Refuse counts, such as of plays: as ratings, all but the few largest would be dislikes."""
    low, high = tally.ends
    if low >= 0 and (_is_skewed(tally) or high > _TOPS[-1] or label(column).endswith(_COUNT_NAMES)):
        span = "" if protected else f"runs from {low:g} to {high:g}, and "
        scale = "your scale's ends to {scale}" if protected else f"{{scale}} {low:g}-{high:g}"
        raise SettingError(
            f"{name}: {column} {span}looks like counts and not ratings.",
            "Add {rating_column} none to take each row as a sign of interest. "
            f"If they are ratings, give {scale}.",
        )


def check_standard(tally: RatingCounts, name: str, column: str) -> None:
    """Refuse ratings that are on none of the scales among which a protected build can choose."""
    low, high = tally.ends
    top = next((top for top in TOPS if high < top + min(top / 5, 1)), None)
    if top and high > 0 and low > -top - 1:
        reaches_top = (
            high > _NEAR_END * top and tally.within(-np.inf, top).rows >= 0.99 * tally.rows
        )
        balanced = low >= 0 or low < -_NEAR_END * top
        if (reaches_top and balanced) or tally.rows < _ENOUGH or low == high:
            return
    raise SettingError(
        f"{name}: the ratings in {column} are not on a standard scale, and a protected build may "
        "not take the scale's ends from them.",
        "Give the ends that your site allows to {scale}, as LOW-HIGH.",
    )
