"""The numbers in a release: the scale, the scoring settings and the layers of weights."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.errors import UserError

Rows = NDArray[np.intp]
Floats = NDArray[np.float64]

LAYERS = ("taste", "affinity", "details")
"""The layers that this quietpick understands. Only taste must be there."""
OPTIONAL_COLUMNS = {"trend": "|i1", "momentum": "|i1"}
"""The numbers for each item that a model may lack, and their types."""

_LEAST_POPULARITY = 4  # an item with too few raters to publish counts as if it had three

DAY = 86400
TREND_STEPS, MOMENTUM_STEPS = 32, 16
"""The trend and momentum columns hold the log of a factor, multiplied by these and rounded."""
FINE_WEIGHTS = 50_000
"""A layer with at most this many weights stores each in 16 bits. A larger one uses 8."""


class Knowledge(IntEnum):
    """How much a release knows of an item, however popular it is."""

    NOTHING = 0  # it has no bias of its own and no weights, and comes last in any list
    DETAILS = 1  # its bias and weights come from its catalogue entry alone
    THIN = 2  # it has a few ratings, and its details make up the rest
    RATINGS = 3


@dataclass(frozen=True)
class Scale:
    """The range of ratings. `step` is the usual gap; ratings between steps are allowed."""

    low: float
    high: float
    step: float = 1.0

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    @classmethod
    def parse(cls, text: str) -> "Scale":
        """Read a scale as a person types it, such as 1-10."""
        number = r"(-?[0-9]{1,9}(?:\.[0-9]+)?)"
        found = re.fullmatch(rf"(?:{number} *(?:-|:|,|\.\.|to| ) *)?{number}", text.strip())
        if not found or float(found[1] or 0) >= float(found[2]):
            raise UserError(f"{text!r} is not a scale. Give its two ends, as in 1-10.")
        return cls(float(found[1] or 0), float(found[2]))

    def at(self, share: float) -> float:
        """Return the rating that lies `share` of the way up the scale."""
        return self.low + share * (self.high - self.low)

    def convert(self, rating: float, low: float, high: float) -> float:
        """Bring a rating from another scale: in proportion to the top, so 7 of 10 is 3.5 of 5.

        A scale that goes below zero has no such proportion, so then the ends are lined up.
        """
        if (low, high) == (self.low, self.high):
            return rating
        if min(low, self.low) < 0:
            rating = self.at((rating - low) / (high - low))
        else:
            rating = rating * self.high / high
        return min(max(round(rating, 9), self.low), self.high)

    def for_rank(self, ranks: Floats, length: Rows | int) -> Floats:
        """Turn places in a list of favourites, from 1, into ratings.

        Among all m items, the expected rank of such a place is rank * (m + 1) / (length + 1).
        Mapping ranks 0 to m + 1 linearly onto the scale, from the top down, cancels m.
        """
        return self.high - (self.high - self.low) * ranks / (length + 1)

    @property
    def like(self) -> float:
        """The lowest rating that counts as a like: 4 of 5, or 8 of 10."""
        return max(0.8 * self.high, self.at(0.75))

    @property
    def dislike(self) -> float:
        """The highest rating that counts as a dislike."""
        return self.at(0.4)


@dataclass(frozen=True)
class Settings:
    """The constants of the scoring. docs/model.md has the formulas.

    The defaults were tuned on the corpora of docs/benchmarks.md, but for `wanted`, half of `seen`:
    no public corpus has watchlists. `momentum_end` is in Unix seconds, and `momentum_fade` in days.
    """

    mean: float
    spread: float
    rare_bias: float = 0.0
    usual_popularity: float = 0.0
    damping: float = 0.15
    bias_shrinkage: float = 5.0
    sensitivity_shrinkage: float = 8.0
    popularity_shrinkage: float = 500.0
    enthusiasm: float = 0.2
    leniency: float = 0.25
    recent_share: float = 1 / 3
    seen: float = 0.7
    wanted: float = 0.35
    momentum_end: float = 0.0
    momentum_fade: float = 0.0
    momentum_base: float = 0.08
    diary_trend: float = 2.5
    sitting_trend: float = 0.0  # a trend that counts whole days says nothing of a sitting

    @property
    def varies(self) -> bool:
        """Whether the corpus's ratings differ at all, beyond their baselines."""
        return self.spread > 1e-9

    def traits_of(self, bias: NDArray[Any], popularity: NDArray[Any]) -> Floats:
        """Return the features on which a person's own baseline is regressed, a row for each item.

        They are a constant, the item's standardised bias and its centred popularity.
        """
        standardised_bias = bias / self.spread if self.varies else np.zeros(len(bias))
        centred_popularity = np.maximum(popularity, _LEAST_POPULARITY) - self.usual_popularity
        return np.column_stack([np.ones(len(bias)), standardised_bias, centred_popularity])

    @property
    def shrinkage(self) -> Floats:
        """The ridge penalty of that regression, as a diagonal matrix."""
        sizes = (self.bias_shrinkage, self.sensitivity_shrinkage, self.popularity_shrinkage)
        return np.diag(np.maximum(sizes, 1e-3))

    @property
    def slope(self) -> float:
        """How much more an item counts for each point by which its rating beats its baseline."""
        return self.enthusiasm / self.spread if self.varies else 0.0


@dataclass(frozen=True)
class Layer:
    """A sparse item-item matrix. Row `i` is `weights[starts[i]:starts[i + 1]] * units[i]`.

    `settings` are the constants by which the scorer uses this layer.
    """

    starts: NDArray[np.uint32]
    columns: NDArray[np.unsignedinteger[Any]]
    weights: NDArray[np.signedinteger[Any]]
    units: NDArray[np.float32]
    settings: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def rounded(cls, starts: NDArray[Any], columns: NDArray[Any], weights: NDArray[Any]) -> "Layer":
        """Quantise a CSR matrix with ascending columns, using one unit for each row."""
        kind = np.int16 if len(weights) <= FINE_WEIGHTS else np.int8
        lengths = np.diff(starts)
        units = np.zeros(len(lengths), np.float32)
        units[lengths > 0] = np.maximum.reduceat(np.abs(weights), starts[:-1][lengths > 0])
        units /= np.iinfo(kind).max
        whole = np.rint(weights / np.repeat(np.where(units > 0, units, 1), lengths)).astype(kind)
        dropped = np.flatnonzero(whole == 0)
        return cls(
            (starts - np.searchsorted(dropped, starts)).astype(np.uint32),
            np.delete(columns.astype(np.uint16 if len(units) <= 2**16 else np.uint32), dropped),
            np.delete(whole, dropped),
            units,
        )

    def take(self, rows: Rows) -> tuple[Rows, Rows, NDArray[Any]]:
        """Return the length of each of `rows`, then their columns and integer weights, joined."""
        lengths, positions = self._positions(rows)
        return lengths, self.columns.take(positions).astype(np.intp), self.weights.take(positions)

    def find(self, rows: Rows, marked: NDArray[np.bool_]) -> tuple[Rows, NDArray[Any], Floats]:
        """Return the entries of `rows` that lie in a `marked` column.

        The three arrays give each entry's index into `rows`, its column and its weight.
        """
        lengths, positions = self._positions(rows)
        found = np.flatnonzero(marked.take(self.columns.take(positions)))
        owners = np.searchsorted(lengths.cumsum(), found, side="right")
        positions = positions[found]
        weights = self.weights[positions] * self.units[rows].astype(float)[owners]
        return owners, self.columns[positions], weights

    def _positions(self, rows: Rows) -> tuple[Rows, Rows]:
        """Return the length of each of `rows`, and where their entries are stored."""
        starts = self.starts[rows].astype(np.intp)
        lengths = self.starts[rows + 1].astype(np.intp) - starts
        return lengths, positions_in(starts, lengths)


def positions_in(starts: Rows, lengths: Rows) -> Rows:
    """Join the ranges of integers that have these starts and lengths."""
    positions = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    positions += np.arange(len(positions))
    return positions


def popularity_of(raters: NDArray[Any]) -> NDArray[np.uint8]:
    """Return the coarse popularity of items over the floor: two levels for each doubling."""
    return np.asarray(1 + np.floor(2 * np.log2(raters)), np.uint8)


def knowledge_of(rated: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Return the knowledge of items that are either over the rater floor or wholly unknown."""
    return np.where(rated, Knowledge.RATINGS, Knowledge.NOTHING).astype(np.uint8)


@dataclass(frozen=True)
class Model:
    """All that scoring needs. Arrays have one entry for each item.

    A row of `taste` holds the neighbours that predict that item's rating. A row of `affinity`
    holds the items that a rating of that item points to. One layer may serve as both.
    `popularity` is 0 under the rater floor, and otherwise `popularity_of` its raters.
    `knowledge` holds values of `Knowledge`. `columns` holds any of OPTIONAL_COLUMNS.
    `feedback` is what the corpus held: "ratings", "rankings" or "events".
    """

    scale: Scale
    settings: Settings
    bias: NDArray[np.float32]
    popularity: NDArray[np.uint8]
    knowledge: NDArray[np.uint8]
    layers: Mapping[str, Layer]
    columns: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    feedback: str = "ratings"

    @property
    def taste(self) -> Layer:
        return self.layers["taste"]

    @property
    def affinity(self) -> Layer:
        return self.layers.get("affinity", self.taste)

    @cached_property
    def trend(self) -> NDArray[np.int8]:
        """How late in people's histories each item comes."""
        return self.columns.get("trend", np.zeros(len(self.bias), np.int8))

    @cached_property
    def momentum(self) -> NDArray[np.int8]:
        """How much each item was being rated as the corpus ended."""
        return self.columns.get("momentum", np.zeros(len(self.bias), np.int8))

    def raters(self, rows: Rows) -> Floats:
        """Return about how many people rated each of `rows`, which is 1 under the floor."""
        return 2 ** (self.popularity[rows] / 2)

    @cached_property
    def ranks(self) -> Floats:
        """Each item's place by popularity. Those of one level share their middle place."""
        counts = np.bincount(self.popularity)
        return np.asarray(len(self.bias) - counts.cumsum() + counts / 2)[self.popularity]

    @cached_property
    def unknown(self) -> NDArray[np.bool_]:
        """Whether nothing is known of each item."""
        return np.equal(self.knowledge, Knowledge.NOTHING)

    @cached_property
    def biases(self) -> Floats:
        """Each item's bias, or that of a rare item if nothing is known of it."""
        return np.where(self.unknown, self.settings.rare_bias, self.bias.astype(float))

    @cached_property
    def baselines(self) -> Floats:
        """Each item's expected rating by an unknown person: the mean plus the item's bias."""
        return self.settings.mean + self.biases
