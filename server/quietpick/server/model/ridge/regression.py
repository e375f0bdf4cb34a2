"""The learned weights: each item regressed on all the others, with a ridge penalty.

With P = (G + penalty)^-1 for the Gram matrix G, the weight from j to y is -P[j,y] / P[y,y]
(Steck 2019, "Embarrassingly Shallow Autoencoders for Sparse Data"). We write it as
g[j,y] * P[j,j]. Then g is symmetric, and reads as the co-raters that no other item explains.

Only the popular head is inverted. Each tail item is regressed on the head, and two tail items
keep their draft of G, times the shares of their columns that the head leaves unexplained. In a
long tail, the least rated items are regressed through a low-rank stand-in for the inverse.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.sparse import csr_array

from quietpick.server.compiling import compiled, read_only
from quietpick.server.execution.pool import Pool
from quietpick.server.model.classic.formulas import COUNT_LANE, Weights
from quietpick.server.model.engine import sweep
from quietpick.server.model.engine.blocks import RIDGE_LANE, Matrix
from quietpick.server.model.engine.kernel import Pairs
from quietpick.server.model.engine.pruning import (
    Candidates,
    Cutoffs,
    CutoffsPart,
    Strongest,
    combine,
    find_candidates,
)
from quietpick.server.model.engine.sweep import Compared, Draft, Tile
from quietpick.server.model.ridge import low_rank
from quietpick.server.model.ridge.low_rank import LowRankInverse
from quietpick.server.tasks import Remote
from quietpick.shared.errors import SettingError
from quietpick.shared.release.model import Floats, Rows

_OPERATIONS = 1.2e12  # the budget for inverting the head and regressing the tail on it
_TAIL_TRUST = 0.6  # tail items overlap in ways that we ignore, so each says a little less
_RARE_SHARE = 0.04  # the least rated items that hold this share of the ratings are rare
_NEGLIGIBLE = 0.1  # co-raters
_ROWS_AT_ONCE = 64  # these three keep their work in the processor's cache
_HEAD_ROWS_AT_ONCE = 512
_TRANSPOSED_AT_ONCE = 256


def head_size(items: int, most: int) -> int:
    sizes = np.arange(1, min(items, most) + 1, dtype=float)
    return int((sizes**3 + 2 * sizes**2 * (items - sizes) <= _OPERATIONS).sum())


def _first_rare(raters: Rows, head: int) -> int:
    """Return the first item for which the low-rank inverse is used, if that saves much work."""
    first = max(int(np.searchsorted(raters.cumsum(), (1 - _RARE_SHARE) * raters.sum())), head)
    worthwhile = head >= 8 * low_rank.RANK and len(raters) - first >= 2 * head
    return first if worthwhile else len(raters)


def _floored(g: Weights, counts: NDArray[Any], floor: int) -> Weights:
    """A negative weight says that co-raters are missing, so it needs none."""
    return g * ((counts >= floor) | (g < 0))


@dataclass(frozen=True)
class _WithinTail:
    """Works out g for two tail items, from the `shares` that the head leaves unexplained."""

    floor: int
    shares: Weights

    def __call__(self, pairs: Pairs) -> tuple[Rows, Rows, Weights]:
        rows, columns, sums = pairs
        g = sums[:, RIDGE_LANE] * self.shares.take(rows) * self.shares.take(columns)
        return rows, columns, _floored(g, sums[:, COUNT_LANE], self.floor)


def _dense_candidates(
    rows: Rows, g: Weights, counts: NDArray[np.uint16], floor: int, cutoffs: Cutoffs
) -> Candidates:
    """Find the candidates in dense rows of g, whose columns are the first items."""
    found = []
    for at in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(at, at + _ROWS_AT_ONCE)
        counted = np.ascontiguousarray(counts[part])
        pairs = _sparse(read_only(rows[part]), read_only(g[part]), read_only(counted), floor)
        found.append(find_candidates(*pairs, cutoffs))
    return combine(found)


@compiled
def _sparse(
    rows: Rows, g: Weights, counts: NDArray[np.uint16], floor: int
) -> tuple[Rows, Rows, Weights]:
    """List the entries of `g` that are not negligible, and that `_floored` would keep."""
    owners, columns = np.empty(g.size, np.intp), np.empty(g.size, np.intp)
    weights, count = np.empty(g.size, np.float32), np.uintp(0)
    for row in range(len(rows)):
        for column in range(g.shape[1]):
            # An entry that is not wanted is overwritten by the next, which saves a branch.
            weight = g[row, column]
            owners[count], columns[count], weights[count] = rows[row], column, weight
            supported = (counts[row, column] >= floor) | (weight < 0)
            count += np.uintp((abs(weight) > np.float32(_NEGLIGIBLE)) & supported)
    return owners[:count], columns[:count], weights[:count]


def fit_ridge(
    pool: Pool,
    matrix: Matrix,
    head: int,
    penalty: float,
    floor: int,
    strongest: Strongest,
    also: list[Draft],
) -> csr_array:
    """Return the weights, with the rated item's in its row. `also` share the pass over the data."""
    heads, blocks = range(matrix.edges.index(head)), len(matrix.blocks)
    tails = range(len(heads), blocks)
    own = matrix.totals[:, RIDGE_LANE]
    gram, counts = Tile.zeros(head, head)  # only their lower triangles are filled
    sweep.sweep(pool, matrix, heads, heads, also, 0, Tile(gram, counts))
    gram[np.diag_indices(head)] = own[:head] + penalty
    first_rare, directions = _first_rare(matrix.raters, head), None
    if first_rare < len(own):
        with pool.working_alone():
            directions = low_rank.leading_directions(gram)
    inverse = _invert(pool, gram)
    diagonal = np.pad(np.diag(inverse), (0, len(own) - head))
    unit = np.reciprocal(np.diag(inverse))
    panels = _panels(pool, inverse, directions) if tails else []
    for first in range(0, head, _HEAD_ROWS_AT_ONCE):
        last = min(first + _HEAD_ROWS_AT_ONCE, head)
        g = np.tril(inverse[first:last, :last], first - 1) * -unit[first:last, None] * unit[:last]
        rows = np.arange(first, last)
        strongest.add(
            _dense_candidates(rows, g, counts[first:last, :last], floor, strongest.cutoffs)
        )
    del gram, counts, inverse
    if tails:
        explained = _tail(pool, matrix, heads, tails, panels, first_rare, floor, strongest, also)
        left = np.maximum(own - explained, 0)
        diagonal[head:] = _TAIL_TRUST / (left[head:] + penalty)
        shares = np.sqrt(left / np.maximum(own, 1e-9), dtype=np.float32)
        within = Draft(pool.share(_WithinTail(floor, shares)), strongest)
        sweep.sweep(pool, matrix, tails, tails, [*also, within], floor)
    weights = strongest.matrix()
    weights.data *= np.repeat(diagonal, np.diff(weights.indptr))
    return weights


def _invert(pool: Pool, lower: Weights) -> Weights:
    """Invert a positive definite matrix in place, from and into its lower triangle."""
    with pool.working_alone():
        factor, failed = lapack.spotrf(lower.T, overwrite_a=True, clean=False)
        if failed:
            raise SettingError(
                "The ridge has no stable solution.", "Build with a larger {penalty}."
            )
        return np.asarray(lapack.spotri(factor, overwrite_c=True)[0].T)


class _Panel(NamedTuple):
    """Rows of the head's inverse, from `first` on, and any stand-in for the whole inverse."""

    first: int
    inverse: Weights
    stand_in: LowRankInverse | None


def _panels(
    pool: Pool, lower: Weights, directions: low_rank.Directions | None
) -> list[Remote[_Panel]]:
    """Fill in the upper triangle, and share the inverse in pieces that a task can hold."""
    for first in range(0, len(lower), _TRANSPOSED_AT_ONCE):
        band = slice(first, first + _TRANSPOSED_AT_ONCE)
        lower[band, band] += np.tril(lower[band, band], -1).T
        lower[band, band.stop :] = lower[band.stop :, band].T
    stand_in = low_rank.low_rank_inverse(lower, directions) if directions else None
    step = math.ceil(len(lower) / math.ceil(lower.size / pool.dense_cells))
    panels = []
    for first in range(0, len(lower), step):
        panel = _Panel(first, lower[first : first + step], stand_in)
        panels.append(pool.cached(pool.share(panel), lower.nbytes))
        pool.send()
    return panels


def _tail(
    pool: Pool,
    matrix: Matrix,
    heads: range,
    tails: range,
    panels: list[Remote[_Panel]],
    first_rare: int,
    floor: int,
    strongest: Strongest,
    also: list[Draft],
) -> Floats:
    """Regress the tail on the head. Return how much of each column's square that explains."""
    head = matrix.edges[len(heads)]
    # Each strip passes over the whole head, so a head of many blocks calls for fewer strips.
    rows = sweep.STRIP_ROWS * max(len(heads) // 2, pool.grain)
    rows = min(rows, pool.dense_cells // (2 * head) + 1)
    strips = sweep.strips(pool, matrix, tails, len(tails) * len(heads), rows)

    def tasks() -> Iterator[Remote[tuple[list[Candidates], Weights]]]:
        for strip, left in sweep.listed(pool, matrix, strips):
            compared = [
                sweep.submit(pool, matrix, strip, left, b, also, 0, tiled=True) for b in heads
            ]
            whole = pool.submit(_side_by_side, *compared)
            exact = int(np.searchsorted(strip.rows, first_rare))
            solved = [pool.submit(_regress, whole, panel, exact) for panel in panels]
            part = CutoffsPart(strongest.cutoffs, strip.rows, range(head))
            yield pool.submit(_choose, whole, floor, part, *solved)

    explained = np.zeros(matrix.edges[-1])
    results = pool.gather("Regressing the other items", tasks(), len(strips))
    for strip, (found, amounts) in zip(strips, results, strict=True):
        explained[strip.rows] = amounts
        for layer, candidates in zip(
            [strongest, *(draft.strongest for draft in also)], found, strict=True
        ):
            layer.add(candidates)
    return explained


def _side_by_side(*compared: Compared) -> Compared:
    found, tiles = zip(*compared, strict=True)
    tile = Tile(*map(np.hstack, zip(*tiles, strict=True)))
    return Compared([combine(list(layer)) for layer in zip(*found, strict=True)], tile)


def _regress(compared: Compared, panel: _Panel, exact: int) -> tuple[Weights, Weights]:
    """Return g for the panel's items, and how much of each row they explain.

    The rows after the first `exact` are those of rare items.
    """
    assert compared.tile
    gram, columns = compared.tile.gram, slice(panel.first, panel.first + len(panel.inverse))
    weights = gram[:exact] @ panel.inverse.T
    if panel.stand_in:
        weights = np.vstack([weights, panel.stand_in.columns_of_product(gram[exact:], columns)])
    explained = np.einsum("ij,ij->i", weights, gram[:, columns])
    weights /= np.diagonal(panel.inverse, panel.first).copy()
    return weights, explained


def _choose(
    compared: Compared, floor: int, part: CutoffsPart, *solved: tuple[Weights, Weights]
) -> tuple[list[Candidates], Weights]:
    assert compared.tile
    panels, explained = zip(*solved, strict=True)
    g = np.hstack(panels) if len(panels) > 1 else panels[0]
    candidates = _dense_candidates(part.rows, g, compared.tile.counts, floor, part.cutoffs)
    return [candidates, *compared.candidates], np.sum(explained, axis=0)
