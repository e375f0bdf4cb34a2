"""Adding up votes through the layers, sum_j a(j,y) x(j), and finding who cast the largest."""

from typing import NamedTuple

import numpy as np

from quietpick.shared.release.model import Floats, Layer, Model, Rows
from quietpick.shared.scoring.details import crowd_votes
from quietpick.shared.scoring.votes import Voters


class _Votes(NamedTuple):
    """Each term a(j,y) x(j) of a layer, voter by voter: each one's number of terms, y, the term."""

    lengths: Rows
    targets: Rows
    sizes: Floats


class Tally:
    """`total` is each item's affinity. `by_ratings` leaves out what came through its details."""

    def __init__(self, model: Model, voters: Voters) -> None:
        self._voters, items = voters, len(model.bias)
        self._votes = [_cast(model.affinity, voters)]
        self.total = self.by_ratings = _add_up(self._votes[0], items)
        if layer := model.layers.get("details"):
            votes = _cast(layer, voters)
            lean = crowd_votes(model, voters.rows, voters.strengths, votes.lengths, votes.targets)
            self._votes.append(votes._replace(sizes=votes.sizes + lean))
            self.total = self.by_ratings + _add_up(self._votes[1], items)

    def any_for(self) -> bool:
        """Whether any vote is in favour of anything."""
        return any((votes.sizes > 0).any() for votes in self._votes)

    def reasons(self, targets: Rows, most: int) -> list[list[tuple[int, float]]]:
        """Return, for each target, the chosen rows that add most to its affinity, and how much."""
        wanted, voters = np.zeros(len(self.total), bool), self._voters
        wanted[targets] = True
        keys, terms = [], []
        for votes in self._votes:
            found = wanted.take(votes.targets).nonzero()[0]
            owners = votes.lengths.cumsum().searchsorted(found, "right")
            keys.append(votes.targets[found] * len(voters.rows) + owners)
            terms.append(votes.sizes[found])
        pairs, sizes = keys[0], terms[0]
        if len(keys) > 1:  # a voter may point to a target through both layers
            pairs, places = np.unique(np.concatenate(keys), return_inverse=True)
            sizes = np.bincount(places, np.concatenate(terms)).astype(float, copy=False)
        pointed, owners = np.divmod(pairs, len(voters.rows))
        kept = ((sizes > 0) & voters.chosen[owners]).nonzero()[0]
        kept = kept[np.lexsort((-sizes[kept], pointed[kept]))]
        pointed, sizes, rows = pointed[kept], sizes[kept], voters.rows[owners[kept]]
        firsts = pointed.searchsorted(targets)
        lasts = np.minimum(pointed.searchsorted(targets, "right"), firsts + most)
        return [
            list(zip(rows[first:last].tolist(), sizes[first:last].tolist(), strict=True))
            for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True)
        ]


def _cast(layer: Layer, voters: Voters) -> _Votes:
    lengths, columns, whole = layer.take(voters.rows)
    sizes: Floats = np.multiply(voters.strengths, layer.units[voters.rows]).repeat(lengths)
    sizes *= whole
    return _Votes(lengths, columns, sizes)


def _add_up(votes: _Votes, items: int) -> Floats:
    return np.bincount(votes.targets, votes.sizes, items).astype(float, copy=False)
