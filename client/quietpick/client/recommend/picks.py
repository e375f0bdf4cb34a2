"""What a request for picks may say, and what comes back."""

from dataclasses import dataclass
from typing import NamedTuple, TypedDict

from quietpick.client.recommend.filters import Filters


class Options(TypedDict, total=False):
    """The keywords that shape a list. docs/python.md describes each, with its default."""

    page: int
    filters: Filters | None
    novelty: float
    diverse: bool
    now: float | None
    all_time: bool
    formula: str
    order: str


class Reason(NamedTuple):
    """An item that the person liked or chose, and what it adds to a pick's affinity.

    `source` is "rated", "seen" or "watchlist". `shared` is what the two have in common, such as
    "same director", if the pick rests on that.
    """

    item_id: str
    title: str
    weight: float
    source: str = "rated"
    shared: str = ""


@dataclass
class Pick:
    """`predicted` is None if the release was built without ratings.

    `evidence` is "personal", "details" (it rests on the catalogue's details and not on ratings),
    "weak" (ordered by predicted rating alone) or "not personal". `by` names the first author or
    director. A series is offered in order, so a pick may stand in for the later volume `leads_to`,
    whose score, evidence and reasons it then has.
    """

    item_id: str
    title: str
    year: int | None
    predicted: float | None
    score: float
    evidence: str
    because: list[Reason]
    by: str = ""
    leads_to: str = ""


class Term(NamedTuple):
    """A rated neighbour, its weight, and its pull on a prediction."""

    item_id: str
    title: str
    rating: float
    weight: float
    pull: float


class Explanation(NamedTuple):
    """The terms of a prediction, and the factors of a score.

    predicted = baseline + the pulls + clipped
    score = (max(affinity, 0) + base) * trend * chance

    `place` counts from 1. If it is None, `absent` says why: "rated", "seen", "excluded" or
    "series". A series is offered in order, and `after` is then the title that comes first.
    """

    item_id: str
    title: str
    year: int | None
    predicted: float | None
    baseline: float
    terms: list[Term]
    clipped: float
    place: int | None
    score: float
    affinity: float
    trend: float
    chance: float
    because: list[Reason]
    base: float = 0.0
    evidence: str = ""
    absent: str = ""
    after: str = ""
