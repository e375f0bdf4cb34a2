"""The learned weights: each item regressed on all the others, with a ridge penalty.

With P = (G + penalty)^-1 for the Gram matrix G, the weight from j to y is -P[j,y] / P[y,y]
(Steck 2019, "Embarrassingly Shallow Autoencoders for Sparse Data"). We write it as
g[j,y] * P[j,j]. Then g is symmetric, and reads as the co-raters that no other item explains.

Only the popular head is inverted. Each tail item is regressed on the head, and two tail items
keep their entry of G, times the shares of their columns that the head leaves unexplained.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from quietpick.server.execution.pool import Pool, Remote
from quietpick.server.model import sweep
from quietpick.server.model.blocks import Matrix
from quietpick.server.model.kernel import Pairs
from quietpick.server.model.measures import RIDGE_LANE, Gate, Weights
from quietpick.server.model.protection import SIGNIFICANCE
from quietpick.server.model.pruning import Best, Contest, Offer, Stake, combine, shortlist
from quietpick.server.model.sweep import Entry, Swept, Tile
from quietpick.shared.errors import UserError
from quietpick.shared.release.model import Floats, Rows

_OPERATIONS = 1.2e12  # the budget for inverting the head and regressing the tail on it
_TAIL_TRUST = 0.6  # tail items overlap in ways that we ignore, so each says a little less
_NEGLIGIBLE = 0.1  # co-raters
_ROWS_AT_ONCE = 64


def head_size(items: int, most: int) -> int:
    sizes = np.arange(1, min(items, most) + 1, dtype=float)
    return int((sizes**3 + 2 * sizes**2 * (items - sizes) <= _OPERATIONS).sum())


@dataclass(frozen=True)
class _Judge:
    """Passes values of g through the floor and the noise. `shares` apply within the tail."""

    gate: Gate
    shares: Weights | None = None

    def __call__(self, pairs: Pairs) -> tuple[Rows, Rows, Weights]:
        rows, columns, sums = pairs
        assert self.shares is not None
        g = sums[:, RIDGE_LANE] * self.shares.take(rows) * self.shares.take(columns)
        return rows, columns, self.judged(rows, columns, sums[:, 0], g)

    def judged(self, rows: Rows, columns: Rows, counts: Weights, g: Weights) -> Weights:
        gate = self.gate
        if not gate.noise:  # a negative weight says that co-raters are missing, and needs none
            return g * ((counts >= gate.floor) | (g < 0))
        # g moves with the count, so the two share one draw: a second would be a second look.
        g = gate.blurred("count", rows, columns, g, 1, SIGNIFICANCE)
        g -= np.sign(g) * np.float32(gate.noise.units)  # what passed a threshold was lucky, too
        return g * (gate.counted(rows, columns, counts) >= gate.floor)

    def offer(self, rows: Rows, g: Weights, counts: NDArray[np.float16], contest: Contest) -> Offer:
        """Offer dense rows of g, whose columns are the first items."""
        offers = []
        noise = self.gate.noise
        for at in range(0, len(rows), _ROWS_AT_ONCE):
            part, counted = g[at : at + _ROWS_AT_ONCE], counts[at : at + _ROWS_AT_ONCE]
            likely = np.flatnonzero(
                counted > max(self.gate.least, 0) if noise else np.abs(part) > _NEGLIGIBLE
            )
            which, columns = np.divmod(likely, part.shape[1])
            owners, found = rows[at + which], counted.take(likely).astype(np.float32)
            weights = self.judged(owners, columns, found, part.take(likely))
            offers.append(shortlist(owners, columns, weights, contest))
        return combine(offers)


def fit_ridge(
    pool: Pool, matrix: Matrix, head: int, penalty: float, gate: Gate, best: Best, also: list[Entry]
) -> csr_array:
    """Return the weights, with the rated item's in its row. `also` share the pass over the data."""
    heads, blocks = range(matrix.edges.index(head)), len(matrix.blocks)
    tails = range(len(heads), blocks)
    judge, own = _Judge(gate), matrix.totals[:, RIDGE_LANE]
    gram, counts = Tile.zeros(head, head)  # only their lower triangles are filled
    sweep.sweep(pool, matrix, heads, heads, also, 0, Tile(gram, counts))
    gram[np.diag_indices(head)] = own[:head] + penalty
    inverse = _invert(gram, pool.workers)
    diagonal = np.pad(np.diag(inverse), (0, len(own) - head))
    unit = np.reciprocal(np.diag(inverse))
    panels = _panels(pool, inverse) if tails else []
    for first in range(0, head, 512):
        last = min(first + 512, head)
        g = np.tril(inverse[first:last, :last], first - 1) * -unit[first:last, None] * unit[:last]
        best.add(judge.offer(np.arange(first, last), g, counts[first:last, :last], best.contest))
    del gram, counts, inverse
    if tails:
        explained = _tail(pool, matrix, heads, tails, panels, judge, best, also)
        left = np.maximum(own - explained, 0)
        diagonal[head:] = _TAIL_TRUST / (left[head:] + penalty)
        shares = np.sqrt(left / np.maximum(own, 1e-9), dtype=np.float32)
        within = Entry(pool.share(_Judge(gate, shares)), best)
        sweep.sweep(pool, matrix, tails, tails, [*also, within], gate.least)
    weights = best.matrix()
    weights.data *= np.repeat(diagonal, np.diff(weights.indptr))
    return weights


def _invert(lower: Weights, threads: int) -> Weights:
    """Invert a positive definite matrix in place, from and into its lower triangle."""
    with threadpool_limits(threads):
        factor, failed = lapack.spotrf(lower.T, overwrite_a=True, clean=False)
        if failed:
            raise UserError("The ridge has no stable solution. Build with a larger --penalty.")
        return np.asarray(lapack.spotri(factor, overwrite_c=True)[0].T)


class _Panel(NamedTuple):
    """Rows of the head's inverse, from `first` on."""

    first: int
    inverse: Weights


def _panels(pool: Pool, lower: Weights) -> list[Remote[_Panel]]:
    """Fill in the upper triangle, and share the inverse in pieces that a task can hold."""
    for first in range(0, len(lower), 256):  # transposing is quick while it stays in the cache
        band = slice(first, first + 256)
        lower[band, band] += np.tril(lower[band, band], -1).T
        lower[band, band.stop :] = lower[band.stop :, band].T
    step = math.ceil(len(lower) / math.ceil(lower.size / pool.dense_cells))
    panels = []
    for first in range(0, len(lower), step):
        panels.append(
            pool.cached(pool.share(_Panel(first, lower[first : first + step])), lower.nbytes)
        )
        pool.send()
    return panels


def _tail(
    pool: Pool,
    matrix: Matrix,
    heads: range,
    tails: range,
    panels: list[Remote[_Panel]],
    judge: _Judge,
    best: Best,
    also: list[Entry],
) -> Floats:
    """Regress the tail on the head. Return how much of each column's square that explains."""
    head = matrix.edges[len(heads)]
    # Each strip passes over the whole head, so a head of many blocks calls for fewer strips.
    rows = sweep.STRIP_ROWS * max(len(heads) // 2, pool.grain)
    rows = min(rows, pool.dense_cells // (2 * head) + 1)
    strips = sweep.strips(pool, matrix, tails, len(tails) * len(heads), rows)

    def tasks() -> Iterator[Remote[tuple[list[Offer], Weights]]]:
        for strip, left in sweep.listed(pool, matrix, strips):
            swept = [sweep.submit(pool, matrix, strip, left, b, also, 0, tiled=True) for b in heads]
            whole = pool.submit(_side_by_side, *swept)
            solved = [pool.submit(_regress, whole, panel) for panel in panels]
            stake = Stake(best.contest, strip.rows, range(head))
            yield pool.submit(_choose, whole, judge, stake, *solved)

    explained = np.zeros(matrix.edges[-1])
    results = pool.gather("Regressing the other items", tasks(), len(strips))
    for strip, (offers, part) in zip(strips, results, strict=True):
        explained[strip.rows] = part
        for layer, offer in zip([best, *(entry.best for entry in also)], offers, strict=True):
            layer.add(offer)
    return explained


def _side_by_side(*swept: Swept) -> Swept:
    offers, tiles = zip(*swept, strict=True)
    tile = Tile(*map(np.hstack, zip(*tiles, strict=True)))
    return Swept([combine(list(layer)) for layer in zip(*offers, strict=True)], tile)


def _regress(swept: Swept, panel: _Panel) -> tuple[Weights, Weights]:
    """Return g for the panel's items, and how much of each row they explain."""
    assert swept.tile
    weights = swept.tile.gram @ panel.inverse.T
    own = swept.tile.gram[:, panel.first : panel.first + len(panel.inverse)]
    explained = np.einsum("ij,ij->i", weights, own)
    weights /= np.diagonal(panel.inverse, panel.first).copy()
    return weights, explained


def _choose(
    swept: Swept, judge: _Judge, stake: Stake, *solved: tuple[Weights, Weights]
) -> tuple[list[Offer], Weights]:
    assert swept.tile
    panels, explained = zip(*solved, strict=True)
    g = np.hstack(panels) if len(panels) > 1 else panels[0]
    offer = judge.offer(stake.rows, g, swept.tile.counts, stake.contest)
    return [offer, *swept.offers], np.sum(explained, axis=0)
