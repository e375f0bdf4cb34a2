"""Adding up votes through the layers, sum_j a(j,y) x(j), and finding who cast the largest."""

from typing import NamedTuple

import numpy as np

from quietpick.shared.release.model import Floats, Layer, Model, Rows
from quietpick.shared.scoring.votes import Voters

_FAINT = 0.2  # a vote under this share of an item's largest is mostly chance, and is no reason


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
            self._votes.append(_cast(layer, voters))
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
        # A voter may point to a target through both layers.
        order = (pairs := np.concatenate(keys)).argsort(kind="stable")
        pairs, sizes = pairs[order], np.concatenate(terms)[order]
        twice = (pairs[1:] == pairs[:-1]).nonzero()[0]
        sizes[twice] += sizes[twice + 1]
        sizes[twice + 1] = 0
        pointed, owners = np.divmod(pairs, len(voters.rows))
        kept = ((sizes > 0) & voters.chosen[owners]).nonzero()[0]
        kept = kept[np.lexsort((-sizes[kept], pointed[kept]))]
        pointed, sizes, rows = pointed[kept], sizes[kept], voters.rows[owners[kept]]
        firsts = pointed.searchsorted(pointed)
        shown = (np.arange(len(kept)) < firsts + most) & (sizes >= _FAINT * sizes[firsts])
        reasons: dict[int, list[tuple[int, float]]] = {target: [] for target in targets.tolist()}
        for target, row, size in zip(
            *(it[shown].tolist() for it in (pointed, rows, sizes)), strict=True
        ):
            reasons[target].append((row, size))
        return [reasons[target] for target in targets.tolist()]


def _cast(layer: Layer, voters: Voters) -> _Votes:
    lengths, columns, whole = layer.take(voters.rows)
    sizes: Floats = np.multiply(voters.strengths, layer.units[voters.rows]).repeat(lengths)
    sizes *= whole
    return _Votes(lengths, columns, sizes)


def _add_up(votes: _Votes, items: int) -> Floats:
    return np.bincount(votes.targets, votes.sizes, items).astype(float, copy=False)
