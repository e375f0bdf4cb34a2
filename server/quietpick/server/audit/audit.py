"""What successive releases reveal about the people who joined between them."""

from dataclasses import dataclass

import numpy as np

from quietpick.server.assemble import assemble
from quietpick.server.audit.guesser import (
    GUESSES,
    Clues,
    ReleaseView,
    gather_clues,
    membership,
    precision,
)
from quietpick.server.corpus.ratings import Corpus
from quietpick.server.evaluation import people
from quietpick.server.evaluation.contenders import Trial
from quietpick.server.evaluation.evaluate import Evaluation
from quietpick.server.evaluation.people import Case, People
from quietpick.server.execution.pool import Pool
from quietpick.server.model.fit import fit
from quietpick.server.model.method import Method
from quietpick.server.privacy.accounting import composed, membership_bound, mu_for
from quietpick.server.privacy.settings import DELTA, THRESHOLD_DELTA, Privacy
from quietpick.shared.errors import UserError
from quietpick.shared.release.about import About
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.model import Floats

BATCHES = (1, 10, 100)
RELEASES = 10
_LEAST_PEOPLE = 40
_JUDGED_PEOPLE = 1000


@dataclass(frozen=True)
class Leak:
    """Precisions are the percentage of right guesses, out of ten for each of `cases` people.

    `control` compares the old release with one that other people joined instead. `added` is
    `both` less `control`, give or take `margin`. `membership` is 0.5 for chance and 1 for
    certainty, give or take `membership_margin`. Under protection no test can pass `bound`.
    """

    newcomers: int
    releases: int
    cases: int
    old_alone: float
    new_alone: float
    both: float
    control: float
    added: float
    margin: float
    membership: float
    membership_margin: float
    bound: float | None

    @property
    def passes_bound(self) -> bool:
        """Whether membership is above its bound by more than chance can explain."""
        return self.bound is not None and self.membership - self.membership_margin > self.bound


@dataclass(frozen=True)
class Audit:
    """The accuracy and the leaks of one kind of release."""

    protected: bool
    ndcg: float | None
    rmse: float | None
    leaks: list[Leak]


def audit(
    pool: Pool, corpus: Corpus, method: Method, protection: Privacy, rounds: int, seed: int
) -> list[Audit]:
    """Run the comparison without protection and with it. `rounds` bounds each batch's builds."""
    everyone, lengths = people.everyone(corpus)
    # A guesser needs ratings to know and ten more to find; among such people take the middle half.
    enough = lengths >= 2 * GUESSES
    if enough.sum() < _LEAST_PEOPLE:
        raise UserError(
            f"An audit needs {_LEAST_PEOPLE} people with {2 * GUESSES} ratings. "
            "Use a larger corpus."
        )
    low, high = np.quantile(lengths[enough], [0.25, 0.75])
    typical = everyone[(lengths >= low) & (lengths <= high)]
    typical = np.sort(np.random.default_rng(seed).permutation(typical)[: 2 * BATCHES[-1]])
    held = people.ratings_of(corpus, typical)
    cases = people.split(held, "half", np.random.default_rng(seed))
    order = np.random.default_rng(seed).permutation(len(typical))
    evaluation = Evaluation(pool, corpus, ("random",), _JUDGED_PEOPLE, seed)
    audits = []
    for privacy in (None, protection):
        run = _Run(pool, corpus, method, privacy, typical[order], [cases[at] for at in order])
        trial = _trial(pool, evaluation.training(), method, privacy)
        scores = next(evaluation.judge(str(method), trial.contender())).scores
        ndcg, rmse = (score.value if score else None for score in (scores.ndcg, scores.rmse))
        sizes = sorted({min(size, len(typical) // 2) for size in BATCHES})
        leaks = [run.compare(size, rounds, 1) for size in sizes]
        leaks.append(run.compare(sizes[-1], 2, RELEASES))
        audits.append(Audit(privacy is not None, ndcg, rmse, leaks))
    return audits


def _trial(pool: Pool, corpus: Corpus, method: Method, privacy: Privacy | None) -> Trial:
    """Return a release's model, with an empty row for each item that it would leave out."""
    listed = {key: Item(key, "") for key in corpus.ids}
    release = assemble(fit(pool, corpus, method, privacy, listed), listed, About(0))
    return Trial(release.model, np.array([release.catalogue.rows[key] for key in corpus.ids]))


def _bound(privacy: Privacy | None, releases: int) -> float | None:
    if privacy is None:
        return None
    mu = mu_for(privacy.epsilon, DELTA - THRESHOLD_DELTA)
    return round(membership_bound(composed([mu] * releases)), 3)


def _percent(shares: Floats) -> float:
    return round(100 * float(shares.mean()), 1)


class _Run:
    """Releases of a corpus that some of the `typical` people have joined."""

    def __init__(
        self,
        pool: Pool,
        corpus: Corpus,
        method: Method,
        privacy: Privacy | None,
        typical: People,
        cases: list[Case],
    ) -> None:
        self.pool, self.corpus, self.method, self.privacy = pool, corpus, method, privacy
        self.typical, self.cases = typical, cases
        self.old = ReleaseView([self._release(typical)])

    def _release(self, absent: People) -> Trial:
        corpus = people.without(self.pool, self.corpus, absent)
        return _trial(self.pool, corpus, self.method, self.privacy)

    def compare(self, size: int, rounds: int, releases: int) -> Leak:
        """Let `size` people join, in several rounds. Each round is the next one's control."""
        batches = np.arange(min(len(self.typical) // size, rounds) * size).reshape(-1, size)
        builds = releases if self.privacy else 1  # without noise they would all be the same
        clues: dict[str, list[Clues]] = {name: [] for name in ("new", "both", "control")}
        for number, batch in enumerate(batches):
            absent = np.delete(self.typical, batch)
            new = ReleaseView([self._release(absent) for _ in range(builds)])
            cases = [self.cases[at] for at in batch]
            clues["new"] += gather_clues(cases, [new])
            clues["both"] += gather_clues(cases, [self.old, new])
            strangers = [self.cases[at] for at in batches[(number + 1) % len(batches)]]
            clues["control"] += gather_clues(strangers, [self.old, new])
        clues["control"] = clues["control"][-size:] + clues["control"][:-size]
        # Alone, the old release can be studied with every typical person, whoever joins later.
        joined = batches.ravel()
        old = precision(gather_clues(self.cases, [self.old]), np.arange(len(self.cases)))[joined]
        new_alone, both, control = (precision(clues[k], joined) for k in ("new", "both", "control"))
        gain = 100 * (both - control)
        return Leak(
            size,
            releases,
            len(joined),
            _percent(old),
            _percent(new_alone),
            _percent(both),
            _percent(control),
            added=_percent(both - control),
            margin=round(1.96 * float(gain.std()) / len(gain) ** 0.5, 1),
            membership=round(membership(clues["both"], clues["control"], joined), 3),
            membership_margin=round(1.96 * (6 * len(joined)) ** -0.5, 3),  # as it is by chance
            bound=_bound(self.privacy, releases),
        )
