"""One record for each similarity. docs/methods.md describes them; a new one is added here alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from quietpick.server.model.classic.formulas import CORRELATION, COSINE, FACTORS, SimilarityFormula
from quietpick.shared.release.model import Floats

SHRINKAGE = 50.0  # the co-raters at which a weight counts for half
PROTECTED_ENTHUSIASM = 0.35  # from 0.2 to 0.5 did about as well, at epsilon 4

ANY_METHOD = frozenset({"neighbours", "threshold", "negative", "min_raters"})
_RIDGE = ANY_METHOD | {"penalty", "head"}
_REWEIGHED = ANY_METHOD | {"shrinkage", "extremes", "inverse_frequency"}
_CORRELATED = _REWEIGHED | {"default_voting"}


class Values(Enum):
    """What is compared for each rating."""

    RATINGS = auto()
    RESIDUALS = auto()
    ONES = auto()


class Layering(Enum):
    FORMULA = auto()  # the formula's weights serve as taste and affinity
    RIDGE = auto()  # the ridge's weights do
    BOTH = auto()  # the formula gives the taste, and the ridge the affinity


@dataclass(frozen=True)
class Averaging:
    """How a user-user method turns its neighbours' ratings into a prediction."""

    corated_means: bool = False  # a neighbour's mean is over the items in common
    nearest_raters: bool = False  # each item has its own few neighbours, among its raters
    belief: bool = False  # an opinion is spread over the nearby steps of the scale


def _own(sizes: Floats) -> Floats:
    return sizes


def _largest(sizes: Floats) -> Floats:
    return np.full(len(sizes), sizes.max(initial=0))


@dataclass(frozen=True)
class Similarity:
    """How ratings become values, values become sums, and sums become layers."""

    name: str
    values: Values = Values.RATINGS
    person_centred: bool = False
    item_centred: bool = False
    ranked: bool = False
    """An item's values are replaced by their ranks."""
    formula: SimilarityFormula = COSINE
    squared_norms: Callable[[Floats], Floats] = _own
    """From the columns' squared L2 norms to those by which a cosine divides."""
    components: int | None = None
    shrinkage: float = SHRINKAGE
    evens_people: bool = False
    """Someone who uses the whole scale counts for no more than someone who hedges."""
    favours_audience: bool = False
    """Weights grow with the share of their raters that two items have in common."""
    layering: Layering = Layering.FORMULA
    uses_dates: bool = False
    """A dated corpus gives its release a trend and a momentum."""
    refinements: frozenset[str] = _REWEIGHED
    """The fields of a Method that it can use."""
    suits_events: bool = False
    enthusiasm: float | None = None
    """Under protection a rating counts 1 + this many residuals. None if it cannot be protected."""
    between_people: Averaging | None = None

    def __str__(self) -> str:
        return self.name

    @property
    def learns(self) -> bool:
        return self.layering is not Layering.FORMULA


DEFAULT = Similarity(
    "default",
    Values.RESIDUALS,
    evens_people=True,
    favours_audience=True,
    layering=Layering.BOTH,
    uses_dates=True,
    refinements=_RIDGE | {"shrinkage"},
    suits_events=True,
    enthusiasm=PROTECTED_ENTHUSIASM,
)
_PEARSON = Similarity("pearson", item_centred=True, formula=CORRELATION, refinements=_CORRELATED)
_GROUPLENS = replace(
    _PEARSON,
    name="grouplens",
    refinements=_CORRELATED | {"spearman", "components"},
    between_people=Averaging(),
)

SIMILARITIES = {
    similarity.name: similarity
    for similarity in (
        DEFAULT,
        Similarity("cosine", shrinkage=0, suits_events=True, enthusiasm=PROTECTED_ENTHUSIASM),
        Similarity("item-centred", item_centred=True),
        Similarity("person-centred", person_centred=True),
        _PEARSON,
        replace(_PEARSON, name="spearman", ranked=True),
        Similarity(
            "cooccurrence",
            Values.ONES,
            squared_norms=_largest,
            shrinkage=0,
            refinements=_REWEIGHED - {"extremes"},
            suits_events=True,
            enthusiasm=0,
        ),
        Similarity(
            "ridge",
            Values.RESIDUALS,
            layering=Layering.RIDGE,
            refinements=_RIDGE,
            suits_events=True,
            enthusiasm=PROTECTED_ENTHUSIASM,
        ),
        Similarity(
            "pca",
            person_centred=True,
            formula=FACTORS,
            components=32,
            refinements=_REWEIGHED | {"components"},
        ),
        _GROUPLENS,
        replace(_GROUPLENS, name="grouplens-corated", between_people=Averaging(corated_means=True)),
        Similarity(
            "user-cosine",
            item_centred=True,
            refinements=_REWEIGHED | {"components"},
            between_people=Averaging(nearest_raters=True),
        ),
        replace(_GROUPLENS, name="belief", between_people=Averaging(belief=True)),
    )
}
