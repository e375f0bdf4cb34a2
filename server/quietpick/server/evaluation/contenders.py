"""What gets evaluated: a release through the client's own scoring, and the two simple baselines."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from quietpick.server.build import build
from quietpick.server.corpus.ratings import Corpus
from quietpick.server.evaluation.people import Case
from quietpick.server.execution.pool import Pool
from quietpick.server.model.baselines import Census, fit_baselines
from quietpick.server.model.method import Method
from quietpick.server.privacy.settings import Privacy
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import read_release
from quietpick.shared.release.model import Floats, Layer, Model, Rows, knowledge_of, popularity_of
from quietpick.shared.scoring.profile import Formula, Order, Profile

TOP = 10


@dataclass(frozen=True)
class Answer:
    """The top picks, and a prediction for each hidden rating if the contender makes any."""

    picks: Rows
    predicted: Floats | None


Contender = Callable[[list[Case]], list[Answer]]


@dataclass(frozen=True)
class Trial:
    """A model whose row `rows[i]` is the corpus's item `i`, and the size of its file."""

    model: Model
    rows: Rows
    size: int = 0

    def profile(self, case: Case, formula: Formula = Formula.BASELINE) -> Profile:
        return Profile(self.model, self.rows[case.known], case.ratings, case.times, formula)

    def contender(
        self, order: Order = Order.SCORE, formula: Formula = Formula.BASELINE
    ) -> Contender:
        items = np.argsort(self.rows)

        def answer(case: Case) -> Answer:
            profile = self.profile(case, formula)
            picks = items[profile.rank(TOP, order=order).rows]
            rated = self.model.feedback == "ratings"
            return Answer(picks, profile.predict(self.rows[case.hidden]) if rated else None)

        return lambda cases: list(map(answer, cases))


def release_trial(
    pool: Pool,
    corpus: Corpus,
    method: Method,
    privacy: Privacy | None,
    listed: dict[str, Item] | None = None,
) -> Trial:
    """Build a real release that lists the corpus's items, and read it back as a client would."""
    items = {key: (listed or {}).get(key) or Item(key, "") for key in corpus.ids}
    with tempfile.TemporaryDirectory(prefix="quietpick-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, "trial.qpk")
        build(pool, corpus, items, method, privacy, path)
        release = read_release(path)
        rows = np.array([release.catalogue.rows[key] for key in corpus.ids])
        return Trial(release.model, rows, path.stat().st_size)


def popularity(census: Census) -> Contender:
    """Offer everyone the most rated items that they have not rated."""
    order = np.argsort(-census.raters, kind="stable")
    return lambda cases: [Answer(unrated(order, case), None) for case in cases]


def unrated(order: Rows, case: Case) -> Rows:
    """Return the first items in `order` that the person is not known to have rated."""
    top = order[: TOP + len(case.known)]
    return top[~np.isin(top, case.known)][:TOP]


def biases(pool: Pool, corpus: Corpus, census: Census, floor: int) -> Contender:
    """Predict from the baselines alone, and offer the items with the highest."""
    known, items = census.raters >= floor, len(corpus.ids)
    fit = fit_baselines(pool, corpus, census, known)
    nothing = Layer.rounded(np.zeros(items + 1, int), np.empty(0), np.empty(0))
    bias = fit.bias.astype(np.float32)
    settings, levels = (
        fit.settings(census.raters[known]),
        known * popularity_of(census.raters.clip(1)),
    )
    model = Model(corpus.scale, settings, bias, levels, knowledge_of(known), {"taste": nothing})
    order = np.lexsort((-bias, ~known))

    def answer(case: Case) -> Answer:
        predicted = Profile(model, case.known, case.ratings).predict(case.hidden)
        rated = corpus.feedback == "ratings"
        return Answer(unrated(order, case), predicted if rated else None)

    return lambda cases: list(map(answer, cases))
