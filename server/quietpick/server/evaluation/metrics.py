"""Scoring a contender's answers, with 95% intervals across people."""

from dataclasses import dataclass

import numpy as np

from quietpick.server.evaluation.contenders import TOP, Answer
from quietpick.server.evaluation.people import Case
from quietpick.shared.release.model import Floats, Rows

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
    number of raters of the picks over that of the hidden likes, so 1 is no bias.
    """

    people: int
    rmse: Estimate | None
    mae: Estimate | None
    ndcg: Estimate | None
    recall: Estimate | None
    coverage: float
    popularity_bias: Estimate | None


def score(cases: list[Case], answers: list[Answer], like: float, raters: Rows) -> Scores:
    errors, hits = [], []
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
    return Scores(
        len(cases),
        Estimate(mse.value**0.5, mse.low**0.5, mse.high**0.5) if mse else None,
        ratio(sizes, counts),
        ratio(ndcgs, ones),
        ratio(recalls, ones),
        len(np.unique(np.concatenate([answer.picks for answer in answers]))) / len(raters),
        ratio(picked, wanted),
    )


def ratio(tops: Floats, bottoms: Floats) -> Estimate | None:
    """Estimate sum(tops) / sum(bottoms) from one entry for each person, by the delta method."""
    if not bottoms.sum():
        return None
    value = float(tops.sum() / bottoms.sum())
    margin = float(1.96 * np.linalg.norm(tops - value * bottoms) / bottoms.sum())
    return Estimate(value, max(value - margin, 0), value + margin)
