"""What a request for picks may say, and what comes back."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypedDict

from quietpick.client.recommend.filters import Filters
from quietpick.shared.scoring.prediction import Formula
from quietpick.shared.scoring.profile import Order


class Options(TypedDict, total=False):
    """The keywords that shape a list. docs/python.md describes each, with its default."""

    page: int
    filters: Filters | None
    novelty: float
    diverse: bool
    now: float | None
    all_time: bool
    formula: Formula | str
    order: Order | str
    about: str | None
    like: Collection[str] | None
    fresh: bool


class Evidence(StrEnum):
    """What a pick's place rests on, from the strongest to the weakest."""

    PERSONAL = "personal"  # other people's ratings tie it to the history
    DETAILS = "details"  # the catalogue's details do
    WEAK = "weak"  # nothing does, though the history points to other items
    NOT_PERSONAL = "not personal"


class Merit(StrEnum):
    """What can be said for a pick besides its reasons. A pick has the first that is true of it."""

    MAKER = "maker"
    NEW_FOR_YOU = "new for you"
    NEW = "new"
    HIT = "hit"
    LOVED = "loved"
    HISTORY = "history"
    POPULAR = "popular"
    WELL_LIKED = "well liked"
    CAST = "cast"
    GENRES = "genres"
    NONE = ""


class Reason(NamedTuple):
    """An item that a pick is clearly like. `weight` is the likeness of the two.

    `source` is "rated", "seen", "watchlist", or "named" for an item that the request itself named.
    `shared` is what the two have in common, such as "same director", if the catalogue says.
    In a group, `whose` names the guest whose item it is, and is empty for the user's own.
    """

    item_id: str
    title: str
    weight: float
    source: str = "rated"
    shared: str = ""
    whose: str = ""


@dataclass
class Pick:
    """`predicted` is None if the release was built without ratings.

    `evidence` and `merit` are values of `Evidence` and `Merit`. `by` names the first author or
    director. A series is offered in order, so a pick may stand in for the later volume `leads_to`,
    whose score and grounds it then has. `matched` holds the words of the request that it fits.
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
    on_watchlist: bool = False
    matched: tuple[str, ...] = ()
    merit: str = ""


class Term(NamedTuple):
    """A rated neighbour, its weight, and its pull on a prediction."""

    item_id: str
    title: str
    rating: float
    weight: float
    pull: float


class Contribution(NamedTuple):
    """What one signal added to an item's score. docs/model.md lists the signals by name."""

    signal: str
    added: float


class Explanation(NamedTuple):
    """The terms of a prediction, and of a score.

    predicted = baseline + the pulls + clipped
    score = what the signals added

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
    signals: list[Contribution]
    because: list[Reason]
    evidence: str = ""
    merit: str = ""
    absent: str = ""
    after: str = ""


class Replay(NamedTuple):
    """The outcome of all the cuts of one history. With no cuts, it is too short to tell.

    Of the titles that the person went on to like, `found` were among our picks beforehand, and
    `found_by_popularity` among as many of the most rated titles. The errors are the root mean
    square errors of our predicted ratings and of the person's own average so far, or None if
    nothing was predicted. `knew_future` says that the cuts lie before the end of the release's
    corpus, whose ratings then flatter both lists.
    """

    cuts: int
    liked: int
    found: int
    found_by_popularity: int
    error: float | None
    error_of_average: float | None
    ndcg: float
    ndcg_of_popularity: float
    knew_future: bool
