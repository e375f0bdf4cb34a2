"""Accuracy on people whom the build never saw."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.evaluation import contenders, people
from quietpick.server.evaluation.between_people import between_people
from quietpick.server.evaluation.contenders import Answer, Contender
from quietpick.server.evaluation.metrics import Scores, score
from quietpick.server.evaluation.people import Case
from quietpick.server.execution.pool import Pool
from quietpick.server.model.baselines import take_census
from quietpick.server.model.fit import FLOOR
from quietpick.server.model.method import Method, Similarity
from quietpick.server.privacy.settings import Privacy
from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import Item
from quietpick.shared.scoring.profile import Formula, Order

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


def every_method(feedback: str) -> list[Method]:
    """Return each similarity, and each refinement on both axes, as far as the corpus allows."""
    methods = [*map(Method, Similarity), *map(Method.parse, _REFINED)]
    return [method for method in methods if feedback != "events" or method.similarity.suits_events]


@dataclass(frozen=True)
class Result:
    """`size` is the release's bytes, without titles, or None where there is no release."""

    method: str
    protocol: str
    size: int | None
    scores: Scores
    answers: list[Answer]


class Evaluation:
    """One split of a corpus, on which any number of contenders can be scored."""

    def __init__(
        self,
        pool: Pool,
        corpus: Corpus,
        protocols: tuple[str, ...],
        most: int,
        seed: int,
        listed: dict[str, Item] | None = None,
    ) -> None:
        self.pool, self.corpus, self.listed = pool, corpus, listed
        self.held = people.hold_out(corpus, most, np.random.default_rng(seed))
        held = people.ratings_of(corpus, self.held)
        self.cases: dict[str, list[Case]] = {}
        for protocol in protocols:
            rng = np.random.default_rng([seed, people.PROTOCOLS.index(protocol)])
            if cases := people.split(held, protocol, rng):
                self.cases[protocol] = cases
        if not self.cases:
            raise UserError(
                "That protocol needs dates, or longer histories. Choose another --protocol."
            )
        self.census = take_census(pool, self.training())

    def training(self) -> Corpus:
        return people.without(self.pool, self.corpus, self.held)

    def judge(self, name: str, contender: Contender, size: int | None = None) -> Iterator[Result]:
        for done, (protocol, cases) in enumerate(self.cases.items()):
            self.pool.report(f"Scoring {name}", done / len(self.cases))
            answers = contender(cases)
            scores = score(cases, answers, self.corpus.scale.like, self.census.raters)
            yield Result(name, protocol, size, scores, answers)

    def method(
        self,
        method: Method,
        privacy: Privacy | None,
        order: Order = Order.SCORE,
        formula: Formula = Formula.BASELINE,
    ) -> Iterator[Result]:
        method.check_feedback(self.corpus.feedback)
        if method.similarity.between_people:
            return self.judge(str(method), between_people(self.pool, self.training(), method))
        trial = contenders.release_trial(self.pool, self.training(), method, privacy, self.listed)
        return self.judge(str(method), trial.contender(order, formula), trial.size)

    def baselines(self) -> Iterator[Result]:
        yield from self.judge("popularity", contenders.popularity(self.census))
        biases = contenders.biases(self.pool, self.training(), self.census, FLOOR)
        yield from self.judge("biases", biases)
