"""Scoring a contender's answers, with 95% intervals across people."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from quietpick.server.evaluation.contenders import TOP, Response
from quietpick.server.evaluation.people import Case
from quietpick.shared.release.model import Floats, Rows

CANON = 100
"""So many of the most rated items are those that everyone has heard of."""

_DISCOUNTS = 1 / np.log2(np.arange(TOP) + 2)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Scores:
    """Errors are over hidden ratings; NDCG and recall are over people who liked a hidden item.

    `coverage` is the share of the catalogue that was ever picked. `popularity_bias` is the mean
    number of raters of the picks over that of the hidden likes, so 1 is no bias. `canon` is the
    share of picks among the CANON most rated, and `overlap` the share of a list that two people
    have in common.
    """

    people: int
    rmse: Estimate | None
    mae: Estimate | None
    ndcg: Estimate | None
    recall: Estimate | None
    coverage: float
    popularity_bias: Estimate | None
    canon: float
    overlap: float


def score(cases: list[Case], answers: list[Response], like: float, raters: Rows) -> Scores:
    errors, hits, items = [], [], len(raters)
    raters = np.append(raters, 0)  # for a pick of -1, which nobody has rated
    for case, answer in zip(cases, answers, strict=True):
        if answer.predicted is not None:
            error = np.abs(answer.predicted - case.actual)
            errors.append((error @ error, error.sum(), len(error)))
        liked = case.hidden[case.actual >= like]
        if len(liked) and len(answer.picks):
            found = (answer.picks[:, None] == liked).any(1)
            ndcg = found @ _DISCOUNTS[: len(found)] / _DISCOUNTS[: len(liked)].sum()
            recall = found.sum() / len(liked)
            hits.append((ndcg, recall, raters[answer.picks].mean(), raters[liked].mean(), 1))
    squares, sizes, counts = np.array(errors, float).reshape(-1, 3).T
    ndcgs, recalls, picked, wanted, ones = np.array(hits, float).reshape(-1, 5).T
    mse = ratio(squares, counts)
    picks = np.concatenate([answer.picks for answer in answers])
    canon = np.argsort(-raters[:items], kind="stable")[:CANON]
    return Scores(
        len(cases),
        Estimate(mse.value**0.5, mse.low**0.5, mse.high**0.5) if mse else None,
        ratio(sizes, counts),
        ratio(ndcgs, ones),
        ratio(recalls, ones),
        len(np.unique(picks[picks >= 0])) / items,
        ratio(picked, wanted),
        float(np.isin(picks, canon).sum() / max(len(picks), 1)),
        _overlap(cases, answers),
    )


def _overlap(cases: list[Case], answers: list[Response]) -> float:
    """Average over all pairs of people who asked the same release."""
    asked = Counter(case.build for case in cases)
    offered = Counter(
        (case.build, item)
        for case, answer in zip(cases, answers, strict=True)
        for item in answer.picks[answer.picks >= 0].tolist()
    )
    shared, pairs = (sum(n * (n - 1) for n in counts.values()) for counts in (offered, asked))
    return shared / max(pairs * TOP, 1)


def ratio(tops: Floats, bottoms: Floats) -> Estimate | None:
    """Estimate sum(tops) / sum(bottoms) from one entry for each person, by the delta method."""
    if not bottoms.sum():
        return None
    value = float(tops.sum() / bottoms.sum())
    margin = float(1.96 * np.linalg.norm(tops - value * bottoms) / bottoms.sum())
    return Estimate(value, max(value - margin, 0), value + margin)
