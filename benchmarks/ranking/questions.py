"""What the ranking is fitted to: histories, each with the titles that its owner went on to like.

Every fourth film diary and every third book diary are kept out, and so is every corpus but the
three that are named here.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

from benchmarks.ranking.diaries import histories_of
from quietpick.client import Recommender
from quietpick.client.recommend.replay import cuts_of
from quietpick.client.recommend.request import profile_of, rows_of
from quietpick.server.build import build, load
from quietpick.server.corpus.ratings import Corpus
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.evaluation.contenders import Trial
from quietpick.server.evaluation.evaluate import Evaluation
from quietpick.server.evaluation.future import Future
from quietpick.server.evaluation.people import Case
from quietpick.server.evaluation.unrated import UnratedProtocol
from quietpick.server.execution.pool import Pool
from quietpick.server.model.method import Method
from quietpick.server.privacy import noise
from quietpick.server.privacy.settings import Privacy
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import read_release
from quietpick.shared.release.model import Rows
from quietpick.shared.scoring.facts import year_of
from quietpick.shared.scoring.profile import Mask, Profile

FILMS = "wikipedia-films/films.csv.gz"
CORPORA = {
    "plain": ("ml-latest-small", None, 3),
    "films": ("ml-latest-small", FILMS, 3),
    "tweets": ("movietweetings", None, 1),
    "books": ("goodbooks", None, 1),
}
"""Each corpus's folder, its details, and how many splits of it are used."""
PROTOCOLS = {
    "random": ("undated", 3.0),
    "protected random": ("undated", 0.5),
    "new-3": ("undated", 0.2),
    "unrated-titles": ("undated", 1.0),
    "unrated-history": ("undated", 0.3),
    "latest": ("past", 1.0),
    "protected latest": ("past", 0.2),
    "future": ("current", 2.0),
}
"""The situation that each protocol of `evaluate` stands for, and its weight there."""
DIARY_RELEASES = {
    "films": ("ml-latest-small", FILMS, False, 0.8),
    "protected": ("ml-latest-small", FILMS, True, 0.2),
    "plain": ("ml-latest-small", None, False, 0.3),
    "titles": ("ml-latest-small", "ml-32m-titles/movies.csv", False, 0.2),
    "books": ("goodbooks", None, False, 0.15),
}
"""For the situation `later`: each release's corpus, its details, its protection and its weight."""

NEWER_TITLES = {"later": 0.15, "undated": 1.0}
"""The weight of diaries in which only titles newer than the corpus may be picked.

These teach the order of a list that is narrowed to recent years, with dates and without.
"""

_PEOPLE = 600
_FIRST_SEED = 100  # `evaluate` and the other benchmarks count their splits from 0
_CUTS = (0.45, 0.55, 0.65, 0.75, 0.85, 0.95)  # between those of `evaluate`
_DIARY_CUTS = 30


class Question(NamedTuple):
    """A history, the items that may be picked for it, and those of them that were then liked."""

    profile: "partial[Profile]"
    allowed: Callable[[], Mask] | None
    liked: Rows
    person: str = ""


class QuestionSet(NamedTuple):
    name: str
    situation: str
    weight: float
    questions: list[Question]


class Workshop:
    """Builds releases from the folder `data`, and keeps them in `work` for the next run."""

    def __init__(self, pool: Pool, data: Path, work: Path) -> None:
        self.pool, self.data, self.work = pool, data, work
        work.mkdir(parents=True, exist_ok=True)

    def _release(
        self,
        name: str,
        corpus: Corpus,
        listed: dict[str, Item],
        details: str | None,
        protected: bool = False,
    ) -> Path:
        path = self.work / f"{name}.qpk"
        if not path.exists():
            items = {key: Item(key, key) for key in corpus.ids} | listed
            privacy = Privacy(4, public_catalogue=True) if protected else None
            # The corpora are public, and seeded noise lets the fit repeat its result.
            with mock.patch.object(noise, "secure_generator", partial(np.random.default_rng, 0)):
                table = self.data / details if details else None
                build(self.pool, corpus, items, Method(), privacy, path, details=table)
        return path

    def diary_release(self, name: str) -> Path:
        folder, details, protected, _ = DIARY_RELEASES[name]
        corpus, listed = load(self.pool, self.data / folder, None, CorpusOptions())
        return self._release(name, corpus, listed, details, protected)

    def diaries(self, name: str, held_out: bool = False, cuts: int = _DIARY_CUTS) -> QuestionSet:
        """Cut each diary after the corpus's end. Book diaries are few, so they are cut anywhere."""
        kind, every = ("books", 3) if name == "books" else ("films", 4)
        files = sorted((self.data / "diaries").glob(f"{kind}-*.csv"))
        files = [file for at, file in enumerate(files, 1) if (at % every == 0) == held_out]
        path = self.diary_release(name)
        recommender = Recommender.open(path)
        facts, release = recommender.scoring.facts, recommender.release
        questions = [
            Question(
                partial(profile_of, facts, cut.before, cut.request),
                partial(cut.request.filters.allowed, release),
                rows_of(release.catalogue, cut.liked),
                file.stem,
            )
            for file, history in zip(files, histories_of(path, files), strict=True)
            for cut in cuts_of(history, 0 if kind == "books" else facts.corpus_end, cuts)
            if cut.liked
        ]
        return QuestionSet(f"diaries on {name}", "later", DIARY_RELEASES[name][3], questions)

    def all_diaries(self) -> Iterator[QuestionSet]:
        for name in DIARY_RELEASES:
            yield (whole := self.diaries(name))
            for situation, weight in NEWER_TITLES.items() if name in ("films", "titles") else ():
                questions = [_among_newer(question, situation) for question in whole.questions[::2]]
                questions = [question for question in questions if len(question.liked)]
                yield QuestionSet(f"newer titles on {name}", situation, weight, questions)

    def corpus(self, name: str) -> Iterator[QuestionSet]:
        """Ask the held-out people of one corpus, under each protocol that it allows."""
        folder, details, splits = CORPORA[name]
        corpus, listed = load(self.pool, self.data / folder, None, CorpusOptions())
        found: dict[str, list[Question]] = {protocol: [] for protocol in PROTOCOLS}

        def trial_of(label: str, training: Corpus, protected: bool = False) -> Trial:
            release = read_release(
                self._release(f"{name}-{label}", training, listed, details, protected)
            )
            rows = rows_of(release.catalogue, corpus.ids)
            return Trial(release.model, rows, catalogue=release.catalogue)

        def ask(protocol: str, trial: Trial, cases: list[Case], among: Mask | None = None) -> None:
            allowed = None if among is None else partial(_marked, trial, trial.rows[among])
            for case in cases:
                if len(liked := case.hidden[case.actual >= corpus.scale.like]):
                    question = Question(partial(trial.profile, case), allowed, trial.rows[liked])
                    found[protocol].append(question)

        for seed in range(_FIRST_SEED, _FIRST_SEED + splits):
            evaluation = Evaluation(self.pool, corpus, ("random", "latest", "new-3"), _PEOPLE, seed)
            public = trial_of(f"{seed}", evaluation.training())
            protected = trial_of(f"{seed}-protected", evaluation.training(), True)
            for protocol, cases in evaluation.cases.items():
                ask(protocol, public, cases)
                if f"protected {protocol}" in PROTOCOLS:
                    ask(f"protected {protocol}", protected, cases)
            unrated = UnratedProtocol(evaluation, seed)
            stripped = trial_of(f"{seed}-unrated", unrated.training())
            for protocol, among in unrated.among.items():
                ask(protocol, stripped, unrated.cases[protocol], among)
        future = Future(self.pool, corpus, 3 * _PEOPLE, _FIRST_SEED, _CUTS)
        for cut, cases in future.cases.items():
            day = time.strftime("%Y-%m-%d", time.gmtime(cut))
            ask("future", trial_of(day, future.training(cut)), cases)
        for protocol, questions in found.items():
            if questions:
                yield QuestionSet(f"{protocol} on {name}", *PROTOCOLS[protocol], questions)


def _among_newer(question: Question, situation: str) -> Question:
    assert question.allowed
    (facts, history, request), allowed = question.profile.args, question.allowed
    newer = facts.catalogue.years > year_of(facts.corpus_end)
    return question._replace(
        profile=partial(
            profile_of, facts, history, request._replace(all_time=situation == "undated")
        ),
        allowed=lambda: allowed() & newer,
        liked=question.liked[(allowed() & newer)[question.liked]],
    )


def _marked(trial: Trial, rows: Rows) -> Mask:
    marked = np.zeros(len(trial.model.bias), bool)
    marked[rows] = True
    return marked
