"""User-user methods. They need other people's ratings, so they serve only for comparison.

The corpus is transposed, and people are then compared by the very code that compares items.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.evaluation.contenders import Contender, Response, unrated
from quietpick.server.evaluation.people import Case, known_matrix
from quietpick.server.execution.pool import Pool
from quietpick.server.model.classic.formula_layer import formula_draft
from quietpick.server.model.classic.similarities import Averaging
from quietpick.server.model.engine.blocks import Encoding, arrange
from quietpick.server.model.engine.sweep import sweep
from quietpick.server.model.fitted import Baselines
from quietpick.server.model.method import Method
from quietpick.server.shards import Shard, join
from quietpick.shared.release.model import Floats, Rows, Scale

NEIGHBOURS = 200
NEAREST_RATERS = 20
"""How many of an item's raters the centred cosine averages, out of `CANDIDATES` neighbours."""
CANDIDATES = 2000
BELIEFS = {-1: 0.2, 0: 0.6, 1: 0.2}
"""How a rating is shared with the steps of the scale on either side."""


@dataclass(frozen=True)
class Crowd:
    """Other people's ratings, one person to a row. A stored 0 is a rating."""

    ratings: csr_array
    scale: Scale

    @classmethod
    def of(cls, corpus: Corpus) -> "Crowd":
        rows = join(*(shard.result() for shard in corpus.shards))
        parts = (rows.ratings, rows.items.astype(np.int32), rows.starts.astype(np.int32))
        return cls(csr_array(parts, shape=(len(rows.people), len(corpus.ids))), corpus.scale)

    def joined_by(self, cases: list[Case]) -> csr_array:
        """Return the crowd's ratings, and then each case's known ones."""
        return vstack([self.ratings, known_matrix(cases, self.ratings.shape[1])], format="csr")

    def similarities(self, pool: Pool, cases: list[Case], method: Method) -> csr_array:
        """Return each case's neighbours in the crowd."""
        others, both = self.ratings.shape[0], self.joined_by(cases)
        sizes, by_item = np.diff(both.indptr).astype(np.intp), both.tocsc()
        lengths = np.diff(by_item.indptr).astype(np.intp)
        lengths = lengths[lengths > 0]
        columns = by_item.indices.astype(np.uint32)
        shard = Shard(np.zeros(len(lengths), np.uint64), lengths, columns, by_item.data, None)
        encoding = Encoding(method, self.scale, Baselines(0, np.empty(0), 0), np.arange(len(sizes)))
        nearest = _averaging(method).nearest_raters
        neighbours = CANDIDATES if nearest else method.neighbours or NEIGHBOURS
        with pool.working_in_tasks():
            matrix = arrange(pool, [pool.share(shard)], encoding, sizes, others)
            draft = formula_draft(pool, matrix, method, 1, neighbours)
            draft.strongest.close(range(others))  # the crowd needs no neighbours
            edge = matrix.edges.index(others)
            sweep(pool, matrix, range(edge, len(matrix.blocks)), range(edge), [draft], 1)
        return draft.strongest.matrix()[others:, :others]

    def predict(
        self, case: Case, people: Rows, weights: Floats, method: Method
    ) -> tuple[Floats, Floats]:
        """Return every item's predicted rating, and the number by which to order it."""
        nearest_first = np.lexsort((people, -weights))
        theirs, weights = self.ratings[people[nearest_first]], weights[nearest_first]
        items, averaging = theirs.shape[1], _averaging(method)
        owners = np.repeat(np.arange(len(people)), np.diff(theirs.indptr))
        counted: NDArray[np.bool_] = np.ones(theirs.nnz, bool)
        if averaging.corated_means:
            counted = np.isin(theirs.indices, case.known)
        means = np.bincount(owners, theirs.data * counted) / np.bincount(owners, counted).clip(1)
        theirs.data = theirs.data - means[owners]
        by_item = theirs.tocsc()
        raters = np.diff(by_item.indptr)
        targets, votes = np.repeat(np.arange(items), raters), weights[by_item.indices]
        if averaging.nearest_raters:
            places = np.arange(by_item.nnz) - by_item.indptr[targets]
            votes = votes * (places < (method.neighbours or NEAREST_RATERS))
        total, own = np.bincount(targets, np.abs(votes), items).astype(float), case.ratings.mean()
        if averaging.belief:
            return self._believe(
                own, own + np.sign(votes) * by_item.data, np.abs(votes), targets, total
            )
        predicted = own + np.bincount(targets, votes * by_item.data, items) / np.maximum(
            total, 1e-12
        )
        return predicted.clip(self.scale.low, self.scale.high), predicted

    def _believe(
        self, own: float, opinions: Floats, votes: Floats, targets: Rows, total: Floats
    ) -> tuple[Floats, Floats]:
        """Spread each opinion over the nearby steps; return the mean and the belief in a like.

        One vote for the user's own mean, and for no like, makes thin evidence count for little.
        """
        scale, expected, liked = self.scale, np.zeros(len(opinions)), np.zeros(len(opinions))
        for steps, belief in BELIEFS.items():
            rating = (opinions + steps * scale.step).clip(scale.low, scale.high)
            expected += belief * rating
            liked += belief * (rating >= scale.like - scale.step / 2)
        sums = [np.bincount(targets, votes * values, len(total)) for values in (expected, liked)]
        return (own + sums[0]) / (1 + total), sums[1] / (1 + total)


def _averaging(method: Method) -> Averaging:
    assert method.similarity.between_people
    return method.similarity.between_people


def between_people(pool: Pool, corpus: Corpus, method: Method) -> Contender:
    crowd = Crowd.of(corpus)

    def answers(cases: list[Case]) -> list[Response]:
        similar, result = crowd.similarities(pool, cases, method), []
        for row, case in enumerate(cases):
            span = slice(*similar.indptr[row : row + 2])
            weights = similar.data[span].astype(float)
            predicted, merit = crowd.predict(case, similar.indices[span], weights, method)
            picks = unrated(np.argsort(-merit, kind="stable"), case)
            result.append(
                Response(picks, predicted[case.hidden] if corpus.feedback == "ratings" else None)
            )
        return result

    return answers
