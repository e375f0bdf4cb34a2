"""What moves an item up or down a list, apart from affinity: the date, and a wish for novelty."""

import numpy as np

from quietpick.shared.release.model import DAY, TREND_STEPS, Floats, Model
from quietpick.shared.scoring.votes import Voters

_FADED = 0.02  # momentum that is fainter than this changes no list, and is not worked out
_EARLY = 60  # it fades so much faster before the corpus's end, when its hits were still to come
_APPETITE = 6.0  # tuned on the future protocol, with the terms of momentum
_MOST_APPETITE = 8.0

# Tuned so that novelty 0.5 leaves under 30% of picks among the 100 most rated, on five corpora,
# at the least cost in NDCG@10. The values are those at novelty 1.
_FAMOUS = 270  # the most rated items that count as famous
_FAME_EDGE = 6  # how sharply fame ends there
_RIVALRY = 6.5
_FAME_COST = 1.4


def presence(model: Model, now: float | None) -> float:
    """Return how much of a release's momentum is left at `now`, from 0 to 1."""
    settings = model.settings
    if now is None or not settings.momentum_fade or "momentum" not in model.columns:
        return 0.0
    # Whole days, so that a list stays the same from one page to the next.
    days = now // DAY - settings.momentum_end // DAY
    left = float(0.5 ** (max(days, -days * _EARLY) / settings.momentum_fade))
    return left if left >= _FADED else 0.0


def appetite(model: Model, voters: Voters) -> float:
    """Return how far a person follows what is new, where 1 is as far as anyone.

    The trend tells it, since new titles come late in histories.
    """
    trend = model.trend[voters.rows] @ voters.strengths / max(voters.strengths.sum(), 1e-300)
    return min(float(np.exp(_APPETITE * trend / TREND_STEPS)), _MOST_APPETITE)


def novelty_logs(novelty: float, ranks: Floats, shares: Floats) -> Floats:
    """Return the log of a factor, at most 1, that holds famous items back.

    `ranks` are places by popularity, and `shares` are each item's draw over the person's
    greatest. A famous item that suits them best keeps its place, and the others give way.
    """
    fame = 1 / (1 + (ranks / max(_FAMOUS * novelty, 1e-9)) ** _FAME_EDGE)
    behind = np.log(np.clip(shares, 1e-6, 1))
    return np.asarray(fame * novelty * (_RIVALRY * behind - _FAME_COST * novelty))
