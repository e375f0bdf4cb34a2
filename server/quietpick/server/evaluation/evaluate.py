"""Accuracy on people whom the build never saw."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.evaluation import contenders, people
from quietpick.server.evaluation.contenders import PLAINLY, Asking, Contender, Response, Trial
from quietpick.server.evaluation.metrics import Scores, score
from quietpick.server.evaluation.people import Case
from quietpick.server.execution.pool import Pool
from quietpick.server.model.baselines import take_census
from quietpick.server.model.classic.similarities import SIMILARITIES
from quietpick.server.model.fitted import FLOOR
from quietpick.server.model.method import Method
from quietpick.shared.errors import UserError

_REFINED = (
    "pearson+negative",
    "pearson+shrinkage=0",
    "pearson+neighbours=20",
    "pearson+neighbours=all+threshold=0.1",
    "pearson+default-voting",
    "pearson+extremes",
    "pearson+inverse-frequency",
    "grouplens+negative",
    "grouplens+shrinkage=0",
    "grouplens+neighbours=all+threshold=0.1",
    "grouplens+spearman",
    "grouplens+default-voting",
    "grouplens+extremes",
    "grouplens+inverse-frequency",
    "grouplens+components=32",
)


def every_method(feedback: str, protected: bool = False) -> list[Method]:
    """Return each similarity, and each refinement on both axes, as far as the corpus allows."""
    methods = [*map(Method, SIMILARITIES.values()), *map(Method.parse, _REFINED)]
    return [method for method in methods if _allowed(method, feedback, protected)]


def check_method(method: Method, feedback: str, protected: bool) -> None:
    method.check_feedback(feedback)
    if protected and not method.similarity.between_people:
        method.check_protectable()


def _allowed(method: Method, feedback: str, protected: bool) -> bool:
    try:
        check_method(method, feedback, protected)
    except UserError:
        return False
    return True


@dataclass(frozen=True)
class Result:
    """`size` is the release's bytes, or None where there is no release."""

    method: str
    protocol: str
    size: int | None
    scores: Scores
    answers: list[Response]

    @property
    def ndcg(self) -> float:
        return self.scores.ndcg.value if self.scores.ndcg else 0.0


class Evaluation:
    """One split of a corpus, on which any number of contenders can be scored."""

    def __init__(
        self, pool: Pool, corpus: Corpus, protocols: tuple[str, ...], most: int, seed: int
    ) -> None:
        self.pool, self.corpus = pool, corpus
        self.held = people.hold_out(corpus, most, np.random.default_rng(seed))
        held = people.ratings_of(corpus, self.held)
        self.cases: dict[str, list[Case]] = {}
        for protocol in protocols:
            rng = np.random.default_rng([seed, people.PROTOCOLS.index(protocol)])
            if cases := people.split(held, protocol, rng):
                self.cases[protocol] = cases
        self.census = take_census(pool, self.training())

    def training(self) -> Corpus:
        return people.without(self.pool, self.corpus, self.held)

    def judge(self, name: str, contender: Contender, size: int | None = None) -> Iterator[Result]:
        """Yield a result for each protocol. Each is worked out only when it is asked for."""
        for done, (protocol, cases) in enumerate(self.cases.items()):
            self.pool.report(f"Scoring {name}", done / len(self.cases))
            answers = contender(cases)
            scores = score(cases, answers, self.corpus.scale.like, self.census.raters)
            yield Result(name, protocol, size, scores, answers)

    def release(self, name: str, trial: Trial, asking: Asking = PLAINLY) -> Iterator[Result]:
        return self.judge(name, trial.contender(asking), trial.size)

    def baselines(self) -> Iterator[Result]:
        yield from self.judge("popularity", contenders.popularity(self.census))
        biases = contenders.biases(self.pool, self.training(), self.census, FLOOR)
        yield from self.judge("biases", biases)
