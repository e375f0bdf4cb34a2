"""What a request may add to the scores: a wish for novelty, or for a list that changes weekly."""

import numpy as np

from quietpick.shared.release.model import DAY, Floats
from quietpick.shared.scoring.names import scrambled
from quietpick.shared.scoring.person import Person

# Tuned so that novelty 0.5 leaves under 30% of picks among the 100 most rated, on five corpora,
# at the least cost in NDCG@10. The values are those at novelty 1.
_FAMOUS = 270  # the most rated items that count as famous
_FAME_EDGE = 6  # how sharply fame ends there
_RIVALRY = 6.5
_FAME_COST = 1.4
_FAR_BEHIND = -14  # a millionth of the best chance

_FRESH_NOISE = 0.4  # the least at which two weeks' lists for a diary share under half of their ten
_FIRST_MONDAY = 4  # days after 1 January 1970


def for_novelty(person: Person, scores: Floats, novelty: float) -> Floats:
    """Hold famous items back. The one with the best score stays, and the others give way."""
    fame = 1 / (1 + (person.model.ranks / max(_FAMOUS * novelty, 1e-9)) ** _FAME_EDGE)
    best = np.delete(scores, person.had.rows).max(initial=scores.min())
    behind = np.clip(scores - best, _FAR_BEHIND, 0)
    return np.asarray(fame * novelty * (_RIVALRY * behind - _FAME_COST * novelty))


def weekly_noise(items: int, now: float) -> Floats:
    """Return Gumbel noise for each item, which is drawn afresh on Mondays and stores nothing."""
    week = int(now // DAY - _FIRST_MONDAY) // 7 % 2**32
    hashes = scrambled(scrambled(np.arange(items, dtype=np.uint64) + np.uint64(week << 32)))
    uniform = ((hashes >> np.uint64(12)) + 0.5) / 2**52
    return np.asarray(-_FRESH_NOISE * np.log(-np.log(uniform)))
