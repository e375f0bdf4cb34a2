"""Reading a whole corpus into shards, without any one task holding all of it."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import accumulate
from operator import getitem
from typing import NamedTuple

import numpy as np
import polars as pl

from quietpick.server.corpus import parts, shards
from quietpick.server.corpus.columns import Table, describe
from quietpick.server.corpus.files import File
from quietpick.server.corpus.reading import Reading
from quietpick.server.corpus.shards import Shard
from quietpick.server.execution.pool import Pool, Remote
from quietpick.shared.errors import UserError
from quietpick.shared.release.file import MAX_ITEMS
from quietpick.shared.release.model import Scale

MAX_SHARDS = 1024
_FEW = 1000  # fewer ratings than this may well miss an end of their scale


@dataclass(frozen=True)
class Corpus:
    """Settled shards, whose items index the sorted `ids`, and what was dropped on the way."""

    shards: list[Remote[Shard]]
    ids: list[str]
    scale: Scale
    feedback: str
    duplicates: int = 0
    empty: int = 0


class _Summary(NamedTuple):
    ids: pl.Series
    rows: int
    empty: int
    low: float
    high: float
    common: Counter[float]


class _Read(NamedTuple):
    """A batch: each part's ids, and its piece of each shard, whose items index those ids."""

    dealt: list[tuple[pl.Series, list[Shard]]]
    summary: _Summary


def read_corpus(pool: Pool, files: list[File], reading: Reading) -> Corpus:
    tables = [describe(file, reading) for file in files]
    feedback = tables[0].feedback
    if odd := next((table for table in tables if table.feedback != feedback), None):
        raise UserError(
            f"{files[0].name} holds {feedback}, but {odd.file.name} holds {odd.feedback}. "
            "Keep only the parts of one table in the folder."
        )
    batches, count = _plan(pool, tables)
    reads = (pool.submit(_read, batch, reading, count) for batch in batches)
    dealt, summaries = pool.spread("Reading", reads, len(batches), _summary)
    summary = _merge(summaries) if summaries else None
    if not summary or not summary.rows:
        raise UserError(f"{files[0].name} holds no ratings. Check that it is the right file.")
    ids = summary.ids.unique().sort()
    if len(ids) > MAX_ITEMS:
        raise UserError(f"The corpus has over {MAX_ITEMS:,} items. Check --item-column.")

    known = pool.share(ids)
    numbered = [pool.submit(_number, read, known) for read in dealt]
    pieces = [[pool.submit(getitem, part, shard) for part in numbered] for shard in range(count)]
    # Letting go of each input as it is used keeps one copy of the ratings in memory.
    del dealt, numbered
    sorts = (pool.submit(shards.settle, feedback, *pieces.pop(0)) for _ in range(count))
    settled, sizes = pool.spread("Sorting", sorts, count, _size)
    scale = _scale(summary, reading.scale) if feedback == "ratings" else shards.STARS
    return Corpus(settled, ids.to_list(), scale, feedback, summary.rows - sum(sizes), summary.empty)


def _plan(pool: Pool, tables: list[Table]) -> tuple[list[list[parts.Part]], int]:
    """Return the parts that each task reads, and the number of shards.

    Each pair of a batch and a shard makes a task, so both are as large as the pool allows, as long
    as there are enough to keep it busy.
    """
    cut = [part for table in tables for part in parts.cut(table, pool.part_bytes)]
    ends = list(accumulate(part.size for part in cut))
    total = ends[-1] if ends else 1
    whole = total / pool.part_bytes

    def tasks(most_parts: int, each: int) -> int:
        each = min(each, math.ceil(8 * each / pool.slots))  # the pairs grow as the slots squared
        return math.ceil(max(whole / most_parts, min(whole, each * pool.slots)))

    count = tasks(pool.batch_parts, 3)
    batches: list[list[parts.Part]] = [[] for _ in range(count)]
    for part, end in zip(cut, ends, strict=True):
        batches[(end - part.size // 2 - 1) * count // total].append(part)
    batches = parts.mark_quoted(pool, list(filter(None, batches)))
    return batches, min(tasks(pool.shard_parts, 6), MAX_SHARDS)


def _read(batch: list[parts.Part], reading: Reading, count: int) -> _Read:
    dealt, summaries = [], []
    for part in batch:
        rows = parts.parse(part, reading)
        summaries.append(_summarise(rows))
        pieces = shards.deal(rows.people, rows.items, rows.ratings, rows.times, count)
        dealt.append((rows.ids, pieces))
    return _Read(dealt, _merge(summaries))


def _summarise(rows: parts.Parsed) -> _Summary:
    used = np.zeros(len(rows.ids), bool)
    used[rows.items] = True
    values, counts = np.unique(rows.ratings, return_counts=True)
    low, high = float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
    most = np.argsort(-counts)[:200]
    common = Counter(dict(zip(values[most].tolist(), counts[most].tolist(), strict=True)))
    return _Summary(rows.ids.filter(used), len(rows.items), rows.empty, low, high, common)


def _merge(summaries: list[_Summary]) -> _Summary:
    if len(summaries) == 1:
        return summaries[0]
    ids, rows, empty, low, high, common = zip(*summaries, strict=True)
    tally = sum(common, Counter[float]())
    return _Summary(pl.concat(ids).unique(), sum(rows), sum(empty), min(low), max(high), tally)


def _summary(read: _Read) -> _Summary:
    return read.summary


def _number(read: _Read, ids: pl.Series) -> list[Shard]:
    """Renumber a batch's items by their places among all ids, and return a piece for each shard."""
    renumbered = []
    for own, pieces in read.dealt:
        numbers = ids.search_sorted(own).to_numpy().astype(np.uint32)
        renumbered.append([replace(piece, items=numbers.take(piece.items)) for piece in pieces])
    return [shards.join(*pieces) for pieces in zip(*renumbered, strict=True)]


def _size(shard: Shard) -> int:
    return len(shard.items)


def _scale(summary: _Summary, declared: Scale | None) -> Scale:
    """Infer the scale from the ratings, or only its step if it was declared."""
    rows, low, high = summary.rows, float(f"{summary.low:.7g}"), float(f"{summary.high:.7g}")
    if declared:
        low, high = declared.low, declared.high
    elif (rows < _FEW or low == high) and 0 <= low <= high <= 10:
        low, high = min(low, 1), 5 if high <= 5 else 10
    elif low == high:
        low, high = min(low, 0), max(high, 0)
    usual = sorted(value for value, count in summary.common.items() if count >= rows / 200)
    step = min(np.diff(usual).min(initial=np.inf) if usual else 0, (high - low) / 4)
    return Scale(low, high, float(f"{step or (high - low) / 100:.4g}"))
