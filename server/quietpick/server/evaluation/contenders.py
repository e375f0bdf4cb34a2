"""What gets evaluated: a release through the client's own scoring, and the two simple baselines."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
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
from quietpick.shared.scoring.adjustments import for_novelty
from quietpick.shared.scoring.facts import ItemFacts
from quietpick.shared.scoring.prediction import Formula
from quietpick.shared.scoring.profile import Order, Profile
from quietpick.shared.scoring.rules import Rules
from quietpick.shared.scoring.votes import DatedRows

TOP = 10


@dataclass(frozen=True)
class Response:
    """The top picks, and a prediction for each hidden rating if the contender makes any."""

    picks: Rows
    predicted: Floats | None


Contender = Callable[[list[Case]], list[Response]]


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

    @cached_property
    def facts(self) -> ItemFacts:
        return ItemFacts(
            self.model, self.catalogue or Catalogue.of([Item("", "")] * len(self.model.bias))
        )

    def profile(self, case: Case, asking: Asking = PLAINLY) -> Profile:
        rows = self.rows[case.known]
        rated = (rows >= 0) & (True if case.rated is None else case.rated) & (not asking.seen_only)
        seen = (rows >= 0) & ~rated
        times = np.full(len(rows), np.nan) if case.times is None else case.times
        return Profile(
            self.facts,
            DatedRows(rows[rated], times[rated]),
            case.ratings[rated],
            seen=DatedRows(rows[seen], times[seen]),
            now=case.now,
            formula=asking.formula,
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

        def answer(case: Case) -> Response:
            profile, hidden = self.profile(case, asking), self.rows[case.hidden]
            picks = items[_best_rows(profile, asking, rules, allowed)]
            if self.model.feedback != "ratings":
                return Response(picks, None)
            predicted = np.full(len(hidden), profile.for_unknown_item())
            predicted[hidden >= 0] = profile.predict(hidden[hidden >= 0])
            return Response(picks, predicted)

        return lambda cases: list(map(answer, cases))


def _best_rows(
    profile: Profile, asking: Asking, rules: Rules | None, allowed: NDArray[np.bool_] | None
) -> Rows:
    added = for_novelty(profile, profile.rough_scores(), asking.novelty) if asking.novelty else 0.0

    def best(count: int) -> Rows:
        return profile.rank(count, allowed, asking.order, added).rows

    if not rules or not rules.apply:
        return best(TOP)
    places = rules.arrange(best, TOP, set(profile.had.rows.tolist()))
    return np.array([place.row for place in places], np.intp)


def completed(listed: dict[str, Item], corpus: Corpus) -> dict[str, Item]:
    return {key: Item(key, key) for key in corpus.ids} | listed


def release_trial(
    pool: Pool,
    corpus: Corpus,
    method: Method,
    privacy: Privacy | None,
    listed: dict[str, Item] | None = None,
    details: Path | None = None,
) -> Trial:
    """Build a real release, with the catalogue `listed`, and read it back as a client would.

    A public catalogue is taken as it is. Any other is completed with the rated ids.
    """
    items = listed or {}
    if listed is None or not (privacy and privacy.public_catalogue):
        items = completed(items, corpus)
    with tempfile.TemporaryDirectory(prefix="quietpick-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, "trial.qpk")
        build(pool, corpus, items, method, privacy, path, details=details)
        release = read_release(path)
        rows = np.array([release.catalogue.rows.get(key, -1) for key in corpus.ids], np.intp)
        return Trial(release.model, rows, path.stat().st_size, release.catalogue)


def popularity(census: Census) -> Contender:
    """Offer everyone the most rated items that they have not rated."""
    return same_for_all(census.raters)


def same_for_all(merit: NDArray[Any]) -> Contender:
    order = np.argsort(-merit, kind="stable")
    return lambda cases: [Response(unrated(order, case), None) for case in cases]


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
    order, trial = np.lexsort((-bias, ~known)), Trial(model, np.arange(items))

    def answer(case: Case) -> Response:
        predicted = trial.profile(replace(case, now=None, rated=None)).predict(case.hidden)
        rated = corpus.feedback == "ratings"
        return Response(unrated(order, case), predicted if rated else None)

    return lambda cases: list(map(answer, cases))
