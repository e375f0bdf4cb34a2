"""Reading a whole corpus into shards, without any one task holding all of it."""

from collections import Counter
from dataclasses import dataclass, replace
from operator import getitem

import numpy as np
import polars as pl
from numpy.typing import NDArray

from quietpick.server.corpus import parts, shards
from quietpick.server.corpus.columns import describe
from quietpick.server.corpus.files import File
from quietpick.server.corpus.shards import Shard
from quietpick.server.options import Reading
from quietpick.server.pool import Pool, Remote
from quietpick.shared.errors import UserError
from quietpick.shared.model import Scale
from quietpick.shared.release import MAX_ITEMS

MAX_SHARDS = 256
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


@dataclass(frozen=True)
class _Summary:
    ids: pl.Series
    used: NDArray[np.bool_]
    rows: int
    empty: int
    low: float
    high: float
    common: Counter[float]


def read_corpus(pool: Pool, files: list[File], reading: Reading) -> Corpus:
    tables = [describe(file, reading) for file in files]
    feedback = tables[0].feedback
    if odd := next((table for table in tables if table.feedback != feedback), None):
        raise UserError(
            f"{files[0].name} holds {feedback}, but {odd.file.name} holds {odd.feedback}. "
            "Keep only the parts of one table in the folder."
        )
    plan = [part for table in tables for part in parts.plan(pool, table)]
    count = min(max(len(plan) // 2, 1), MAX_SHARDS)
    dealt = [pool.submit(_read, part, reading, count) for part in plan]
    summaries = pool.each("Reading", _summary, dealt)
    rows = sum(summary.rows for summary in summaries)
    if not rows:
        raise UserError(f"{files[0].name} holds no ratings. Check that it is the right file.")
    ids = pl.concat([summary.ids.filter(summary.used) for summary in summaries]).unique().sort()
    if len(ids) > MAX_ITEMS:
        raise UserError(f"The corpus has over {MAX_ITEMS:,} items. Check --item-column.")

    known = pool.share(ids)
    numbered = [pool.submit(_number, read, known) for read in dealt]
    pieces = [[pool.submit(getitem, part, shard) for part in numbered] for shard in range(count)]
    del (
        dealt,
        numbered,
    )  # letting go of each input as it is used keeps one copy of the ratings in memory
    settled = [pool.submit(shards.settle, feedback, *pieces.pop(0)) for _ in range(count)]
    kept = sum(pool.each("Sorting", _size, settled))
    scale = _scale(summaries, reading.scale) if feedback == "ratings" else shards.STARS
    empty = sum(summary.empty for summary in summaries)
    return Corpus(settled, ids.to_list(), scale, feedback, rows - kept, empty)


def _read(part: parts.Part, reading: Reading, count: int) -> tuple[list[Shard], _Summary]:
    rows = parts.parse(part, reading)
    used = np.zeros(len(rows.ids), bool)
    used[rows.items] = True
    values, counts = np.unique(rows.ratings, return_counts=True)
    low, high = float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
    most = np.argsort(-counts)[:200]
    common = Counter(dict(zip(values[most].tolist(), counts[most].tolist(), strict=True)))
    summary = _Summary(rows.ids, used, len(rows.items), rows.empty, low, high, common)
    return shards.deal(rows.people, rows.items, rows.ratings, rows.times, count), summary


def _summary(read: tuple[list[Shard], _Summary]) -> _Summary:
    return read[1]


def _number(read: tuple[list[Shard], _Summary], ids: pl.Series) -> list[Shard]:
    """Renumber a part's items by their places among all ids."""
    numbers = ids.search_sorted(read[1].ids).to_numpy().astype(np.uint32)
    return [replace(piece, items=numbers.take(piece.items)) for piece in read[0]]


def _size(shard: Shard) -> int:
    return len(shard.items)


def _scale(summaries: list[_Summary], declared: Scale | None) -> Scale:
    """Infer the scale from the ratings, or only its step if it was declared."""
    rows = sum(summary.rows for summary in summaries)
    low = float(f"{min(summary.low for summary in summaries):.7g}")
    high = float(f"{max(summary.high for summary in summaries):.7g}")
    if declared:
        low, high = declared.low, declared.high
    elif (rows < _FEW or low == high) and 0 <= low <= high <= 10:
        low, high = min(low, 1), 5 if high <= 5 else 10
    elif low == high:
        low, high = min(low, 0), max(high, 0)
    common = sum((summary.common for summary in summaries), Counter[float]())
    usual = sorted(value for value, count in common.items() if count >= rows / 200)
    step = min(np.diff(usual).min(initial=np.inf) if usual else 0, (high - low) / 4)
    return Scale(low, high, float(f"{step or (high - low) / 100:.4g}"))
