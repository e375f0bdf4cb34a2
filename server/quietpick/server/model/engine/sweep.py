"""Running the kernel over pairs of blocks, as many small tasks."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, repeat
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.server.compiling import compiled
from quietpick.server.execution.pool import Pool
from quietpick.server.model.classic.formulas import COUNT_LANE, Weights
from quietpick.server.model.engine.blocks import RIDGE_LANE, Matrix
from quietpick.server.model.engine.kernel import (
    Block,
    BlockByItem,
    Coefficients,
    Pairs,
    by_item,
    pair_sums,
)
from quietpick.server.model.engine.pruning import (
    Candidates,
    CutoffsPart,
    Strongest,
    combine,
    find_candidates,
)
from quietpick.server.tasks import Remote
from quietpick.shared.release.model import Rows

Weigh = Callable[[Pairs], tuple[Rows, Rows, Weights]]

# The sizes of tasks were tuned for speed on 25 million ratings.
STRIP_ROWS = 512
_STRIP_RATINGS = 2**19
_TASKS_PER_SLOT = 32
_MOST_COUNTED = 2**16 - 1


class Strip(NamedTuple):
    """Rows that are evenly spaced through one block, so that all strips cost about the same."""

    block: int
    rows: Rows


class _SweepJob(NamedTuple):
    strip: Strip
    block: int


class Tile(NamedTuple):
    """A strip against a block, densely: the ridge's lane, and the co-raters up to 65,535."""

    gram: NDArray[np.float32]
    counts: NDArray[np.uint16]

    @classmethod
    def zeros(cls, *shape: int) -> "Tile":
        return cls(np.zeros(shape, np.float32), np.zeros(shape, np.uint16))


class Compared(NamedTuple):
    candidates: list[Candidates]
    tile: Tile | None


class Draft(NamedTuple):
    """One layer in the making: how its weights are worked out, and the strongest so far."""

    weigh: Remote[Weigh]
    strongest: Strongest


def strips(
    pool: Pool, matrix: Matrix, blocks: range, pairs: int, most_rows: int = STRIP_ROWS
) -> list[Strip]:
    """Cut `blocks`, which take part in so many `pairs` of blocks, into enough to fill the pool.

    No more than that, since a worker may have to fetch two blocks for each strip that it is given.
    """
    enough = _TASKS_PER_SLOT * pool.slots // (pairs * pool.grain**2)
    result = []
    for block in blocks:
        first, last = matrix.edges[block : block + 2]
        worthwhile = int(matrix.raters[first:last].sum()) // (_STRIP_RATINGS * pool.grain)
        count = min(max((last - first) // most_rows, min(worthwhile, enough)) + 1, last - first)
        result += [Strip(block, np.arange(first + n, last, count)) for n in range(count)]
    return result


def listed(
    pool: Pool, matrix: Matrix, strips: Iterable[Strip]
) -> Iterator[tuple[Strip, Remote[BlockByItem]]]:
    """Yield each strip with its block listed by item. A listing lasts while its strips do."""
    for block, run in groupby(strips, attrgetter("block")):
        listing = pool.derive(by_item, matrix.blocks[block])
        yield from zip(run, repeat(listing))


def submit(
    pool: Pool,
    matrix: Matrix,
    strip: Strip,
    left: Remote[BlockByItem],
    block: int,
    drafts: list[Draft],
    least: float,
    tiled: bool = False,
) -> Remote[Compared]:
    columns = range(*matrix.edges[block : block + 2])
    parts = [CutoffsPart(draft.strongest.cutoffs, strip.rows, columns) for draft in drafts]
    weighs = [draft.weigh for draft in drafts]
    return pool.submit(
        _sweep,
        left,
        strip.rows,
        matrix.blocks[block],
        matrix.terms,
        matrix.weights,
        least,
        tiled,
        parts,
        *weighs,
    )


def sweep(
    pool: Pool,
    matrix: Matrix,
    rows: range,
    columns: range,
    drafts: list[Draft],
    least: float,
    whole: Tile | None = None,
) -> None:
    """Weigh every pair of an item in the blocks `rows` and an earlier one in `columns`.

    The pairs are also written into `whole`, if it is given.
    """
    pairs = sum(column <= row for row in rows for column in columns)
    cut = strips(pool, matrix, rows, pairs)
    jobs = [_SweepJob(strip, block) for strip in cut for block in columns if block <= strip.block]
    jobs.sort(key=lambda job: (-job.strip.block, -job.block))  # two blocks are in use at a time
    lefts = listed(pool, matrix, (job.strip for job in jobs))
    tasks = (
        submit(pool, matrix, *left, block, drafts, least, bool(whole))
        for left, (_, block) in zip(lefts, jobs, strict=True)
    )
    step = "Comparing popular items" if whole else "Comparing items"
    for (strip, block), compared in zip(jobs, pool.gather(step, tasks, len(jobs)), strict=True):
        if whole and compared.tile:
            place = strip.rows, slice(*matrix.edges[block : block + 2])
            whole.gram[place], whole.counts[place] = compared.tile
        for draft, candidates in zip(drafts, compared.candidates, strict=True):
            draft.strongest.add(candidates)


def _sweep(
    left: BlockByItem,
    rows: Rows,
    right: Block,
    terms: Coefficients,
    weights: Weights,
    least: float,
    tiled: bool,
    parts: list[CutoffsPart],
    *weighs: Weigh,
) -> Compared:
    found: list[list[Candidates]] = [[] for _ in weighs]
    tile = Tile.zeros(len(rows), right.width) if tiled else None
    origins = np.zeros(rows[-1] + 1, np.intp)
    origins[rows] = np.arange(len(rows)) * right.width - right.first
    for pairs in pair_sums(left, rows, right, terms, weights, 0 if tiled else least):
        if tile:
            _scatter(pairs, origins, tile.gram.reshape(-1), tile.counts.reshape(-1))
        for made, weigh, part in zip(found, weighs, parts, strict=True):
            made.append(find_candidates(*weigh(pairs), part.cutoffs))
    return Compared([combine(made) for made in found], tile)


@compiled
def _scatter(pairs: Pairs, origins: Rows, gram: Weights, counts: NDArray[np.uint16]) -> None:
    """Write each pair's sums into a tile, at its row's origin plus its column."""
    for at in range(len(pairs.rows)):
        place = np.uintp(origins[np.uintp(pairs.rows[at])] + pairs.columns[at])
        gram[place] = pairs.sums[at, RIDGE_LANE]
        counts[place] = min(pairs.sums[at, COUNT_LANE], _MOST_COUNTED)
