"""Orders of items, asked for a part at a time."""

from collections.abc import Callable

from quietpick.shared.release.model import Rows
from quietpick.shared.scoring.profile import Ranking

Ranker = Callable[[int], Ranking]
"""Gives the first so many of one fixed order."""


def taken(ranking: Ranking, places: Rows) -> Ranking:
    evidence = [ranking.evidence[at] for at in places.tolist()]
    return Ranking(
        ranking.rows[places], ranking.predicted[places], ranking.scores[places], evidence
    )
