"""Fit the ranking's weights, and write them to shared/quietpick/shared/scoring/weights.py.

    python -m benchmarks.ranking.fit DATA WORK

DATA holds the folders that questions.py names, and WORK keeps the releases that are built from
them. For each situation, the weights maximise the softmax likelihood of the liked titles among each
history's best candidates. The same data give the same weights.
"""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from benchmarks.ranking.questions import CORPORA, Question, QuestionSet, Workshop
from quietpick.server.execution.pool import local_pool
from quietpick.shared.release.model import Floats, Rows
from quietpick.shared.scoring import weights as shipped
from quietpick.shared.scoring.profile import Mask, Profile
from quietpick.shared.scoring.signals import SIGNALS, rating

NAMES = ("rating", *SIGNALS)
CANDIDATES = {"undated": 40, "past": 50, "current": 50, "later": 300}
"""How many of a history's best items the softmax runs over. Diaries have few hits at the top."""

# A signal counts in the direction that its name says, so that an explanation makes sense.
_AGAINST = ("not_yet_out", "anonymous")
_EITHER_WAY = ("raters", "unrated")
_UNUSED = {
    "undated": ("co_ratings", "raters", "famous", "anonymous"),
    "past": ("co_ratings", "famous", "anonymous"),
    "current": ("famous",),
    "later": ("momentum", "raters"),  # what was in fashion as a corpus ended says nothing later
}
_LIMITS = {
    # The build scales the details layer to match the affinity, so an unrated title with a strong
    # link, such as a favourite author's new book, must be able to reach the top.
    "undated": {"affinity": (1.4, 1.4), "unrated": (-0.5, np.inf)},
    # The corpora of the fit are sparse. These floors spare a dense one, such as MovieLens 100K.
    "past": {"affinity": (1.25, np.inf), "lateness": (1.25, np.inf)},
    # Lists are less famous, and recent titles are not all documentaries, at little cost in NDCG.
    "later": {"famous": (-np.inf, -0.3), "reach_of_genres": (0.45, np.inf)},
}
_PENALTY = 2e-3  # L2 regularisation, against question sets whose weights are about 1
_SAMPLE = 100  # random items beside the liked ones, for the rough weights that choose candidates
_ROUGH_STEP = 3  # the rough weights need only every third question
_SPARE = 4  # the rough weights keep so many times as many candidates as the fit will use


class Table(NamedTuple):
    """Some candidates for one question: their signals, and whether each is rated and was liked."""

    signals: NDArray[np.float32]
    rated: Mask
    liked: Mask
    likes: int
    weight: float
    person: str

    def take(self, places: Rows) -> "Table":
        return self._replace(
            signals=self.signals[places], rated=self.rated[places], liked=self.liked[places]
        )

    def scores(self, weights: Floats) -> Floats:
        """`weights` has a row for unrated items and then one for rated items."""
        return np.asarray((self.signals * weights[self.rated.astype(np.intp)]).sum(1))

    def best(self, weights: Floats, count: int) -> "Table":
        return self.take(np.argsort(-self.scores(weights), kind="stable")[:count])


def tables_of(
    sets: Sequence[QuestionSet], choose: Callable[[Question, Profile, Rows], Rows]
) -> list[Table]:
    """Work out the signals of the items that `choose` takes from each question's candidates."""
    tables = []
    for questions, weight in ((each.questions, each.weight) for each in sets):
        for question in questions:
            profile = question.profile()
            free = question.allowed() if question.allowed else np.ones(profile.facts.items, bool)
            free[profile.had.rows] = False
            rows = choose(question, profile, np.flatnonzero(free))
            columns = [rating(profile, profile.predict(rows))]
            columns += [values[rows] for values in profile.signals.values()]
            table = Table(
                np.column_stack(columns).astype(np.float32),
                profile.facts.rated[rows],
                np.isin(rows, question.liked),
                len(question.liked),
                weight / len(questions),
                question.person,
            )
            tables.append(table)
    return tables


def rough_weights(sets: Sequence[QuestionSet], situation: str) -> Floats:
    """Fit the liked items against a random sample, and then against those that come out best."""
    rng = np.random.default_rng(0)
    sets = [each._replace(questions=each.questions[::_ROUGH_STEP]) for each in sets]

    def sample(question: Question, profile: Profile, rows: Rows) -> Rows:
        return np.union1d(rng.choice(rows, _SAMPLE), np.intersect1d(question.liked, rows))

    first = fitted(tables_of(sets, sample), bounds_of(situation))
    return fitted_to_the_top(candidates_of(sets, first, situation), situation)


def candidates_of(sets: Sequence[QuestionSet], rough: Floats, situation: str) -> list[Table]:
    """Keep the items that the `rough` weights put first."""

    def best(question: Question, profile: Profile, rows: Rows) -> Rows:
        columns = [rating(profile, profile.model.baselines), *profile.signals.values()]
        if_unrated, if_rated = rough @ np.array(columns)
        scores = np.where(profile.facts.rated, if_rated, if_unrated)[rows]
        return rows[np.argsort(-scores, kind="stable")[: _SPARE * CANDIDATES[situation]]]

    return tables_of(sets, best)


def bounds_of(situation: str) -> list[tuple[float, float]]:
    bounds = dict.fromkeys(NAMES, (0.0, np.inf))
    bounds |= dict.fromkeys(_AGAINST, (-np.inf, 0.0))
    bounds |= dict.fromkeys(_EITHER_WAY, (-np.inf, np.inf))
    bounds |= _LIMITS.get(situation, {})
    return list((bounds | dict.fromkeys(_UNUSED.get(situation, ()), (0.0, 0.0))).values())


def fitted(tables: Sequence[Table], bounds: list[tuple[float, float]]) -> Floats:
    """Return the weights for unrated items, shrunk towards those for rated ones, and those."""
    tables = [table for table in tables if table.liked.any()]
    signals = np.concatenate([table.signals for table in tables], dtype=float)
    rated = np.concatenate([table.rated for table in tables])
    likes = np.concatenate([table.liked * table.weight / table.likes for table in tables])
    lengths = np.array([len(table.rated) for table in tables])
    starts = lengths.cumsum() - lengths
    totals = np.add.reduceat(likes, starts)

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        if_unrated, if_rated = flat.reshape(2, -1)
        scores = np.where(rated, signals @ if_rated, signals @ if_unrated)
        scores -= np.maximum.reduceat(scores, starts).repeat(lengths)
        sums = np.add.reduceat(np.exp(scores), starts)
        surplus = np.exp(scores) * (totals / sums).repeat(lengths) - likes
        gap = if_unrated - if_rated
        loss = (
            totals @ np.log(sums)
            - likes @ scores
            + _PENALTY / 2 * (gap @ gap + if_rated @ if_rated)
        )
        gradient = [
            (surplus * ~rated) @ signals + _PENALTY * gap,
            (surplus * rated) @ signals + _PENALTY * (if_rated - gap),
        ]
        return loss, np.concatenate(gradient)

    start, options = np.zeros(2 * len(bounds)), {"ftol": 1e-10, "maxiter": 500, "maxcor": 30}
    found = minimize(loss_and_gradient, start, jac=True, bounds=2 * bounds, options=options)
    return np.asarray(found.x.reshape(2, -1))


def fitted_to_the_top(tables: Sequence[Table], situation: str) -> Floats:
    """Fit all the candidates, and then only the best of them, which are those that a list shows."""
    weights = fitted(tables, bounds_of(situation))
    return fitted(
        [table.best(weights, CANDIDATES[situation]) for table in tables], bounds_of(situation)
    )


def weights_for(situation: str, sets: Sequence[QuestionSet]) -> Floats:
    own = [each for each in sets if each.situation == situation]
    print(f"{situation}: {sum(len(each.questions) for each in own):,} questions", flush=True)
    return fitted_to_the_top(
        candidates_of(own, rough_weights(own, situation), situation), situation
    )


def module_text(weights: dict[str, Floats]) -> str:
    def line(at: int, name: str) -> str:
        pairs = (own[:, at].round(2) + 0.0 for own in weights.values())
        cells = ", ".join(f"({unrated:5.2f}, {rated:5.2f})" for unrated, rated in pairs)
        return "    " + f'"{name}":'.ljust(20) + f"({cells}),\n"

    situations = ", ".join(f'"{name}"' for name in weights)
    return (
        '"""What each signal is worth. `python -m benchmarks.ranking.fit` writes this file.\n\n'
        "Each situation has two weights: one for unrated items, and one for rated items.\n"
        f'"""\n\nSITUATIONS = ({situations})\n\n# fmt: off\nWEIGHTS = {{\n'
        + "".join(line(at, name) for at, name in enumerate(NAMES))
        + "}\n# fmt: on\n"
    )


def main(data: Path, work: Path) -> None:
    with local_pool() as pool:
        workshop = Workshop(pool, data, work)
        sets = [each for name in CORPORA for each in workshop.corpus(name)]
        sets += workshop.all_diaries()
    weights = {situation: weights_for(situation, sets) for situation in CANDIDATES}
    Path(shipped.__file__).write_text(module_text(weights))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    main(**vars(parser.parse_args()))
