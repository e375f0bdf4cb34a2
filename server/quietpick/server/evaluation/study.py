"""All that one run of `evaluate` measures: which builds are made, and who is asked of each."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.evaluation import people
from quietpick.server.evaluation.between_people import between_people
from quietpick.server.evaluation.contenders import (
    Asking,
    Contender,
    Trial,
    completed,
    release_trial,
)
from quietpick.server.evaluation.evaluate import Evaluation, Result, check_method
from quietpick.server.evaluation.future import Future
from quietpick.server.evaluation.unrated import UnratedProtocol
from quietpick.server.execution.pool import Pool
from quietpick.server.model.method import Method
from quietpick.server.privacy.settings import Privacy
from quietpick.shared.errors import SettingError, UserError
from quietpick.shared.release.catalogue import Item
from quietpick.shared.scoring.likeness import Likeness
from quietpick.shared.scoring.rules import Rules
from quietpick.shared.titles.reference import dated

PROTOCOLS = (*people.PROTOCOLS, "future", "unrated")
QUICK_RATINGS = 2_000_000
"""A build of up to so many ratings takes seconds, so the verdict can afford six more unasked."""

_SIZES = (10, 25, 50, 400)  # other numbers of neighbours, for the report's plot
_FAMOUS_SAMPLES = (0, 19, 149)  # places by popularity, which is the order of a release's rows
_ORDINARY_SAMPLES = (0.1, 0.3, 0.6)  # as shares of the way through the rows
_SAMPLE_PICKS = 5


@dataclass(frozen=True)
class Plan:
    """The first of `methods` is the operator's own. Without `protocols`, the usual ones run."""

    methods: list[Method]
    privacy: Privacy | None
    protocols: tuple[str, ...] = ()
    asking: Asking = field(default_factory=Asking)
    people: int = 2000
    seed: int = 0
    details: Path | None = None
    for_report: bool = False

    def privacy_of(self, method: Method) -> Privacy | None:
        """A method that cannot be protected can still be compared, as nothing is published."""
        return self.privacy if method.protectable else None

    def name_of(self, method: Method) -> str:
        unprotected = self.privacy and not (method.protectable or method.similarity.between_people)
        return f"{method} (public data)" if unprotected else str(method)


@dataclass
class Study:
    """All but `results` are of the operator's own method, on the first protocol.

    `variations` ask its release in other ways, and `sizes` give it other numbers of neighbours.
    `protection` has its results as "public data" and, if any item is left, as "protected".
    `samples` has what is similar to each of a few titles, famous and ordinary. `items` counts those
    in the release, and `linked` those with a neighbour from ratings. `cut` says that the future
    protocol was tried.
    """

    plan: Plan
    evaluation: Evaluation
    results: list[Result] = field(default_factory=list)
    variations: list[Result] = field(default_factory=list)
    sizes: list[Result] = field(default_factory=list)
    protection: dict[str, Result] = field(default_factory=dict)
    samples: dict[str, list[str]] = field(default_factory=dict)
    items: int = 0
    linked: int = 0
    cut: bool = False

    def by_protocol(self) -> dict[str, list[Result]]:
        protocols = dict.fromkeys(result.protocol for result in self.results)
        return {
            name: [result for result in self.results if result.protocol == name]
            for name in protocols
        }


def choose_protocols(names: list[str]) -> tuple[str, ...]:
    if odd := set(names) - {*PROTOCOLS, "new"}:
        raise UserError(
            f"{min(odd)!r} is not a protocol. Choose from: new, {', '.join(PROTOCOLS)}."
        )
    return tuple(name for name in PROTOCOLS if name in names or name.partition("-")[0] in names)


def run_study(pool: Pool, corpus: Corpus, listed: dict[str, Item], plan: Plan) -> Study:
    for method in plan.methods:
        check_method(method, corpus.feedback, bool(plan.privacy) and method == plan.methods[0])
    held_out = tuple(
        name for name in people.PROTOCOLS if name in (plan.protocols or people.PROTOCOLS)
    )
    study = Study(plan, Evaluation(pool, corpus, held_out, plan.people, plan.seed))
    quick = study.evaluation.census.raters.sum() <= QUICK_RATINGS
    unasked = not plan.protocols and (quick or plan.for_report)
    runner = _Runner(study, listed)
    if study.evaluation.cases:
        runner.hold_out(compare_protection=unasked or plan.for_report)
    if "future" in plan.protocols:
        runner.cut_in_time(plan.methods)
    elif unasked:
        with suppress(UserError):  # half of a small corpus may be too little to build from
            runner.cut_in_time(plan.methods[:1])
    if "unrated" in plan.protocols:
        runner.strip_items()
    if not study.results:
        raise SettingError(
            "That protocol needs dates, or longer histories.", "Choose another {protocol}."
        )
    return study


class _Runner:
    """Fills in a study."""

    def __init__(self, study: Study, listed: dict[str, Item]) -> None:
        self.study, self.plan, self.evaluation = study, study.plan, study.evaluation
        self.pool, self.listed = study.evaluation.pool, listed

    def trial(self, corpus: Corpus, method: Method, privacy: Privacy | None) -> Trial:
        return release_trial(self.pool, corpus, method, privacy, self.listed, self.plan.details)

    def hold_out(self, compare_protection: bool) -> None:
        evaluation, plan = self.evaluation, self.plan
        for method in plan.methods:
            if method.similarity.between_people:
                contender = between_people(self.pool, evaluation.training(), method)
                self.study.results += evaluation.judge(str(method), contender)
                continue
            trial = self.trial(evaluation.training(), method, plan.privacy_of(method))
            self.study.results += evaluation.release(plan.name_of(method), trial, plan.asking)
            if method == plan.methods[0]:
                self._look_closer(trial, compare_protection)
        self.study.results += evaluation.baselines()

    def _look_closer(self, trial: Trial, compare_protection: bool) -> None:
        study, plan, own = self.study, self.plan, self.study.results[0]
        method = plan.methods[0]

        def first(name: str, trial: Trial, asking: Asking = plan.asking) -> Result:
            return next(self.evaluation.release(name, trial, asking))

        def rebuilt(method: Method, privacy: Privacy | None) -> Trial:
            return self.trial(self.evaluation.training(), method, privacy)

        self._show(trial)
        askings = {
            "With the list rules": replace(plan.asking, list_rules=True),
            "At novelty 0.5": replace(plan.asking, novelty=0.5),
            "From a history without its ratings": replace(plan.asking, seen_only=True),
        }
        study.variations = [replace(own, method="By score alone")]
        study.variations += [first(name, trial, asking) for name, asking in askings.items()]
        if plan.for_report:
            for sized in (replace(method, neighbours=size) for size in _SIZES):
                with suppress(UserError):  # other noise may leave a small corpus with no item
                    study.sizes.append(first(str(sized), rebuilt(sized, plan.privacy)))
        if compare_protection:
            for name, privacy in (("public data", None), ("protected", plan.privacy or Privacy())):
                if privacy is plan.privacy:
                    study.protection[name] = replace(own, method=name)
                    continue
                with suppress(UserError):  # the verdict says that there is no such release
                    study.protection[name] = first(name, rebuilt(method, privacy))

    def cut_in_time(self, methods: list[Method]) -> None:
        self.study.cut = True
        future = Future(self.pool, self.evaluation.corpus, self.plan.people, self.plan.seed)
        if future.cases:
            ours = [
                future.judge(self.plan.name_of(method), partial(self._learn, method))
                for method in methods
            ]
            self.study.results += [*ours, *future.baselines()]

    def strip_items(self) -> None:
        """This protocol asks about every rated item, so the catalogue is completed with them."""
        plan, listed = self.plan, completed(self.listed, self.evaluation.corpus)
        builders = {
            plan.name_of(method): partial(
                release_trial,
                self.pool,
                method=method,
                privacy=plan.privacy_of(method),
                listed=listed,
                details=plan.details,
            )
            for method in plan.methods
            if not method.similarity.between_people
        }
        unrated = UnratedProtocol(self.evaluation, self.plan.seed)
        self.study.results += unrated.results(builders, self.plan.asking)

    def _show(self, trial: Trial) -> None:
        study, model = self.study, trial.model
        study.samples, study.items = _samples(trial), len(model.bias)
        study.linked = int(
            np.count_nonzero(np.diff(model.affinity.starts) + np.diff(model.taste.starts))
        )

    def _learn(self, method: Method, past: Corpus) -> Contender:
        if method.similarity.between_people:
            return between_people(self.pool, past, method)
        trial = self.trial(past, method, self.plan.privacy_of(method))
        if method == self.plan.methods[0] and not self.evaluation.cases:
            self._show(trial)
        return trial.contender(self.plan.asking)


def _samples(trial: Trial) -> dict[str, list[str]]:
    catalogue, count = trial.facts.catalogue, trial.facts.items
    famous = [row for row in _FAMOUS_SAMPLES if row < count and trial.facts.rated[row]]
    rows = sorted({*famous, *(int(share * count) for share in _ORDINARY_SAMPLES)})
    lists = Likeness(trial.facts).lists(np.array(rows, np.intp), _SAMPLE_PICKS, Rules(catalogue))

    def title(row: int) -> str:
        return dated(catalogue.columns["title"][row], catalogue.year(row))

    return {title(row): list(map(title, alike)) for row, alike in zip(rows, lists, strict=True)}
