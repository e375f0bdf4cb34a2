"""The unrated protocol: a random fifth of the items lose all their ratings before the build."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.evaluation import people
from quietpick.server.evaluation.contenders import Asking, Response, Trial, same_for_all
from quietpick.server.evaluation.evaluate import Evaluation, Result
from quietpick.server.evaluation.metrics import score
from quietpick.server.evaluation.people import Case
from quietpick.server.evaluation.unrated_knn import content_knn, content_vectors
from quietpick.server.shards import Shard
from quietpick.shared.errors import SettingError, UserError

TITLES = {
    "unrated-titles": "Ranking titles that nobody has rated",
    "unrated-history": "Ranking the rest from a history of only such titles",
}
KNN = "content kNN"


class UnratedProtocol:
    """An evaluation's held-out people, asked about the items `stripped` of their ratings."""

    def __init__(self, evaluation: Evaluation, seed: int) -> None:
        self.evaluation, items = evaluation, len(evaluation.corpus.ids)
        # By id, so that the order of a corpus's rows does not change the choice.
        order = np.random.default_rng(seed).permutation(np.argsort(evaluation.corpus.ids))
        self.stripped = np.isin(np.arange(items), order[: items // 5])
        self.among = dict(zip(TITLES, (self.stripped, ~self.stripped), strict=True))
        held = people.ratings_of(evaluation.corpus, evaluation.held)
        self.cases = {name: _cases(held, among) for name, among in self.among.items()}
        if not all(self.cases.values()):
            raise UserError("Too few items are rated to set a fifth aside. Use a larger corpus.")

    def training(self) -> Corpus:
        """Return a corpus, for one build to use up, without those people and those items."""
        corpus, pool = self.evaluation.training(), self.evaluation.pool
        return replace(
            corpus, shards=[pool.submit(_strip, shard, self.stripped) for shard in corpus.shards]
        )

    def results(
        self, builders: Mapping[str, Callable[[Corpus], Trial]], asking: Asking
    ) -> Iterator[Result]:
        """Yield the results of each named way to build a release, then those of the peers."""
        if not builders:
            raise UserError("A method between people cannot place unrated titles. Choose another.")
        for name, builder in builders.items():
            trial = builder(self.training())
            if (trial.rows < 0).any():
                raise SettingError(
                    "A protected release lists unrated titles only from a public catalogue.",
                    "Add {public_catalogue}, or {public_data} if the ratings are public.",
                )
            for protocol, among in self.among.items():
                answers = trial.contender(asking, among)(self.cases[protocol])
                yield self._judge(name, protocol, answers, trial.size)
        yield from self._peers(trial)

    def _peers(self, trial: Trial) -> Iterator[Result]:
        """The kNN is shown at its best setting on these very people, which flatters it."""
        assert trial.catalogue
        evaluation, vectors = self.evaluation, content_vectors(trial.catalogue, trial.rows)
        votes = trial.catalogue.numbers["votes"][trial.rows]
        popularity = np.where(self.stripped, votes, evaluation.census.raters)
        for done, (protocol, among) in enumerate(self.among.items()):
            evaluation.pool.report(f"Scoring {KNN}", done / len(self.among))
            cases, like = self.cases[protocol], evaluation.corpus.scale.like
            runs = (run for terms in vectors for run in content_knn(terms, cases, among, like))
            if vectors:
                results = (self._judge(KNN, protocol, answers) for answers in runs)
                yield max(results, key=lambda result: result.ndcg)
            # Of a title without ratings, only a catalogue's votes can say how popular it is.
            if popularity[among].any():
                answers = same_for_all(np.where(among, popularity, -1))(cases)
                yield self._judge("popularity", protocol, answers)

    def _judge(
        self, name: str, protocol: str, answers: list[Response], size: int | None = None
    ) -> Result:
        like, raters = self.evaluation.corpus.scale.like, self.evaluation.census.raters
        return Result(
            name, protocol, size, score(self.cases[protocol], answers, like, raters), answers
        )


def _cases(held: Shard, among: NDArray[np.bool_]) -> list[Case]:
    """Hide each person's ratings of the items `among`, if they have both those and others."""
    cases = []
    for places in np.split(np.arange(len(held.items)), held.starts[1:-1]):
        hidden = among[held.items[places]]
        if hidden.any() and not hidden.all():
            cases.append(Case.of(held, places[~hidden], places[hidden], dated=False))
    return cases


def _strip(shard: Shard, stripped: NDArray[np.bool_]) -> Shard:
    return shard.where(~stripped[shard.items])


def unrated_verdict(results: list[Result], name: str) -> list[str]:
    """Say how the method `name` does beside the better peer, if the results are there."""
    sentences = []
    for protocol, task in TITLES.items():
        table = {result.method: result.ndcg for result in results if result.protocol == protocol}
        peer = max((KNN, "popularity"), key=lambda method: table.get(method, 0))
        if name in table and table.get(peer):
            rival = f"a {KNN} at its best" if peer == KNN else "a list of the most rated"
            sentences.append(
                f"{task}, its picks score {table[name] / table[peer]:.2f} times {rival}."
            )
    return sentences
