"""What gets evaluated: a release through the client's own scoring, and the two simple baselines."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quietpick.server.build import build
from quietpick.server.corpus.ratings import Corpus
from quietpick.server.evaluation.people import Case
from quietpick.server.execution.pool import Pool
from quietpick.server.model.baselines import Census, fit_baselines
from quietpick.server.model.method import Method
from quietpick.server.privacy.settings import Privacy
from quietpick.shared.release.catalogue import Catalogue, Item
from quietpick.shared.release.file import read_release
from quietpick.shared.release.model import Floats, Layer, Model, Rows, knowledge_of, popularity_of
from quietpick.shared.scoring.prediction import Formula
from quietpick.shared.scoring.profile import Order, Profile
from quietpick.shared.scoring.rules import Rules
from quietpick.shared.scoring.votes import Shelf

TOP = 10


@dataclass(frozen=True)
class Answer:
    """The top picks, and a prediction for each hidden rating if the contender makes any."""

    picks: Rows
    predicted: Floats | None


Contender = Callable[[list[Case]], list[Answer]]


@dataclass(frozen=True)
class Asking:
    """How the client is asked. With `seen_only` it is told what was rated, but no rating."""

    order: Order = Order.SCORE
    formula: Formula = Formula.BASELINE
    novelty: float = 0.0
    list_rules: bool = False
    seen_only: bool = False


PLAINLY = Asking()


@dataclass(frozen=True)
class Trial:
    """A release's parts and bytes. Row `rows[i]` is the corpus's item `i`; -1 if it lacks that."""

    model: Model
    rows: Rows
    size: int = 0
    catalogue: Catalogue | None = None

    def profile(self, case: Case, asking: Asking = PLAINLY) -> Profile:
        rows = self.rows[case.known]
        rated = (rows >= 0) & (True if case.rated is None else case.rated) & (not asking.seen_only)
        seen = (rows >= 0) & ~rated
        return Profile(
            self.model,
            rows[rated],
            case.ratings[rated],
            None if case.times is None else case.times[rated],
            asking.formula,
            seen=Shelf(rows[seen], None if case.times is None else case.times[seen]),
            now=case.now,
            novelty=asking.novelty,
        )

    def contender(
        self, asking: Asking = PLAINLY, among: NDArray[np.bool_] | None = None
    ) -> Contender:
        """Answer as the client does. A pick that is no item of the corpus is given as -1.

        `among` marks the only items of the corpus that may be picked.
        """
        items = np.full(len(self.model.bias), -1)
        items[self.rows[self.rows >= 0]] = np.flatnonzero(self.rows >= 0)
        allowed = None if among is None else among[items] & (items >= 0)
        rules = Rules(self.catalogue) if self.catalogue and asking.list_rules else None

        def answer(case: Case) -> Answer:
            profile, hidden = self.profile(case, asking), self.rows[case.hidden]
            picks = items[best_rows(profile, TOP, asking.order, rules, allowed)]
            if self.model.feedback != "ratings":
                return Answer(picks, None)
            predicted = np.full(len(hidden), profile.for_unknown_item())
            predicted[hidden >= 0] = profile.predict(hidden[hidden >= 0])
            return Answer(picks, predicted)

        return lambda cases: list(map(answer, cases))


def best_rows(
    profile: Profile,
    n: int,
    order: Order,
    rules: Rules | None,
    allowed: NDArray[np.bool_] | None = None,
) -> Rows:
    def best(count: int) -> Rows:
        return profile.rank(count, allowed, order).rows

    if not rules or not rules.apply:
        return best(n)
    places = rules.arrange(best, n, set(profile.had.tolist()))
    return np.array([place.row for place in places], np.intp)


def release_trial(
    pool: Pool,
    corpus: Corpus,
    method: Method,
    privacy: Privacy | None,
    listed: dict[str, Item] | None = None,
    details: Path | None = None,
) -> Trial:
    """Build a real release, with the catalogue `listed`, and read it back as a client would."""
    items = {key: Item(key, key) for key in corpus.ids} | (listed or {})
    with tempfile.TemporaryDirectory(prefix="quietpick-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, "trial.qpk")
        build(pool, corpus, items, method, privacy, path, details=details)
        release = read_release(path)
        rows = np.array([release.catalogue.rows.get(key, -1) for key in corpus.ids])
        return Trial(release.model, rows, path.stat().st_size, release.catalogue)


def popularity(census: Census) -> Contender:
    """Offer everyone the most rated items that they have not rated."""
    return same_for_all(census.raters)


def same_for_all(merit: NDArray[Any]) -> Contender:
    order = np.argsort(-merit, kind="stable")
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
