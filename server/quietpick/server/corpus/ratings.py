"""Reading a whole corpus into shards, without any one task holding all of it."""

import math
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from operator import getitem
from typing import NamedTuple

import numpy as np
import polars as pl

from quietpick.server.corpus import cells, parts, regrouping, scales, times
from quietpick.server.corpus.columns import RatingsTable
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.corpus.regrouping import STARS
from quietpick.server.corpus.scales import RatingCounts
from quietpick.server.corpus.source import TableSummary, listing, merged
from quietpick.server.execution.pool import Pool
from quietpick.server.shards import Shard, join
from quietpick.server.tasks import Remote
from quietpick.shared.errors import SettingError
from quietpick.shared.release.file import MAX_ITEMS
from quietpick.shared.release.model import Scale

MAX_SHARDS = 1024


@dataclass(frozen=True)
class Corpus:
    """Settled shards, whose items index the sorted `ids`, and an account of how they were read.

    `scale` comes from the exact ratings. `declared` is the range that the options or the columns
    give, if they do.
    """

    shards: list[Remote[Shard]]
    ids: list[str]
    scale: Scale
    feedback: str
    duplicates: int = 0
    empty: int = 0
    anonymous: int = 0
    unrated: int = 0
    declared: Scale | None = None
    sources: tuple[TableSummary, ...] = ()
    catalogue_sources: tuple[TableSummary, ...] = ()
    unread_files: tuple[str, ...] = ()

    def account(self) -> dict[str, str]:
        """Say what was read and what was passed over. It is exact, so for the operator alone."""
        rows = "row" if self.anonymous == 1 else "rows"
        return {
            "Read": ". ".join(map(str, self.sources)),
            "Catalogue": ". ".join(map(str, self.catalogue_sources)),
            "Passed over": listing(self.unread_files),
            "Unrated": f"{self.unrated:,} rows, counted among the ratings as seen"
            if self.unrated
            else "",
            "Dropped": f"{self.duplicates:,} duplicate and {self.empty:,} empty rows"
            + (f", and {self.anonymous:,} {rows} with no person" if self.anonymous else ""),
        }


class _Summary(NamedTuple):
    ids: pl.Series
    rows: int
    empty: int
    anonymous: int
    tally: RatingCounts
    kinds: frozenset[str]
    time_forms: list[times.TimeForms]


class _Read(NamedTuple):
    """A batch: each part's ids, and its piece of each shard, whose items index those ids."""

    dealt: list[tuple[pl.Series, list[Shard]]]
    summary: _Summary


class _ReadingPlan(NamedTuple):
    """The parts that each task reads, and the number of shards."""

    batches: list[list[parts.Part]]
    shards: int


def read_corpus(pool: Pool, tables: list[RatingsTable], reading: CorpusOptions) -> Corpus:
    feedback = tables[0].feedback
    if reading.unrated is not None and feedback != "ratings":
        raise SettingError(
            f"{tables[0].file.name} holds {feedback}, not ratings.", "Leave out {unrated}."
        )
    plan = _plan(pool, [parts.cut(table, pool.part_bytes) for table in tables], tables[0])
    try:
        dealt, summary = _read_all(pool, plan, reading)
    except parts.UntidyQuotes:
        cuts = (pool.submit(parts.cut_between_rows, table, pool.part_bytes) for table in tables)
        plan = _plan(pool, list(pool.gather("Scanning", cuts, len(tables))), tables[0])
        dealt, summary = _read_all(pool, plan, reading)
    if (agreed := times.settled(summary.time_forms, reading)) != reading:
        del dealt
        dealt, summary = _read_all(pool, plan, agreed)
    if not summary.tally.rows:
        raise _no_ratings(tables[0], summary.anonymous)
    ids = summary.ids.unique().sort()
    if len(ids) > MAX_ITEMS:
        raise SettingError(f"The corpus has over {MAX_ITEMS:,} items.", "Check {item_column}.")
    scale, declared = STARS, STARS if feedback != "ratings" else reading.scale
    if feedback == "ratings":
        declared = declared or (STARS if tables[0].valued == "liked" else None)
        _check_ratings(pool, plan, agreed, summary, tables[0])
        scale = scales.infer(
            summary.tally, declared or (STARS if "words" in summary.kinds else None)
        )
    neutral = (declared or STARS).at(0.5) if reading.protected else summary.tally.mean

    known = pool.share(ids)
    numbered = [pool.submit(_number, read, known) for read in dealt]
    pieces = [
        [pool.submit(getitem, batch, shard) for batch in numbered] for shard in range(plan.shards)
    ]
    # Letting go of each input as it is used keeps one copy of the ratings in memory.
    del dealt, numbered
    sorts = (
        pool.submit(regrouping.settle, feedback, neutral, *pieces.pop(0))
        for _ in range(plan.shards)
    )
    settled, sizes = pool.spread("Sorting", sorts, plan.shards, _sizes)
    rows, unrated = map(sum, zip(*sizes, strict=True))
    return Corpus(
        settled,
        ids.to_list(),
        scale,
        feedback,
        duplicates=summary.rows - rows,
        empty=summary.empty,
        anonymous=summary.anonymous,
        unrated=unrated,
        declared=declared,
        sources=merged([table.source for table in tables]),
    )


def _no_ratings(table: RatingsTable, anonymous: int = 0) -> SettingError:
    advice = "Check that it is the right file."
    if anonymous:
        advice = "None of its rows has a person. Check {person_column}."
    elif table.protected and not any(table.layout.header):
        advice += " If it has only people and items, add {rating_column} none."
    return SettingError(f"{table.file.name} holds no ratings.", advice)


def _check_ratings(
    pool: Pool, plan: _ReadingPlan, reading: CorpusOptions, summary: _Summary, table: RatingsTable
) -> None:
    """Refuse ratings that cannot all be on one scale, unless the operator has declared it."""
    if reading.scale or "numbers" not in summary.kinds:
        return
    name, column = table.file.name, table.layout.spelled(table.columns[table.valued or ""])
    if "words" in summary.kinds:
        raise SettingError(
            f"{name}: {column} mixes numbers with words such as yes and no.",
            "Write them all one way, or give {scale}, whose ends the words then stand for.",
        )
    scales.check_marker(summary.tally, name, column, reading.protected)
    if usual := scales.without_strays(summary.tally):
        _read_all(pool, plan, replace(reading, scale=usual))  # fails, and names the first stray
    scales.check_counts(summary.tally, name, column, reading.protected)
    if reading.protected:
        scales.check_standard(summary.tally, name, column)


def _plan(pool: Pool, cuts: list[list[parts.Part]], first: RatingsTable) -> _ReadingPlan:
    """Share out the parts of each file.

    Each pair of a batch and a shard makes a task, so both are as large as the pool allows, as long
    as there are enough to keep it busy.
    """
    cut = list(chain(*cuts))
    if not cut:
        raise _no_ratings(first)
    ends = list(accumulate(part.size for part in cut))
    whole = ends[-1] / pool.part_bytes

    def tasks(most_parts: int, each: int) -> int:
        each = min(each, math.ceil(8 * each / pool.slots))  # the pairs grow as the slots squared
        return math.ceil(max(whole / most_parts, min(whole, each * pool.slots)))

    count = tasks(pool.batch_parts, 3)
    batches: list[list[parts.Part]] = [[] for _ in range(count)]
    for part, end in zip(cut, ends, strict=True):
        batches[(end - part.size // 2 - 1) * count // ends[-1]].append(part)
    return _ReadingPlan(list(filter(None, batches)), min(tasks(pool.shard_parts, 6), MAX_SHARDS))


def _read_all(
    pool: Pool, plan: _ReadingPlan, reading: CorpusOptions
) -> tuple[list[Remote[_Read]], _Summary]:
    reads = (pool.submit(_read, batch, reading, plan.shards) for batch in plan.batches)
    dealt, summaries = pool.spread("Reading", reads, len(plan.batches), _summary)
    return dealt, _merge(summaries)


def _read(batch: list[parts.Part], reading: CorpusOptions, count: int) -> _Read:
    dealt, summaries = [], []
    for part in batch:
        parsed = cells.parse(part, reading)
        summaries.append(_summarise(parsed))
        dealt.append((parsed.ids, regrouping.deal(parsed.rows, count)))
    return _Read(dealt, _merge(summaries))


def _summarise(parsed: cells.Parsed) -> _Summary:
    ids, rows = parsed.ids, parsed.rows
    if parsed.empty or parsed.anonymous:  # an item may have been on dropped rows alone
        ids = ids.filter(np.bincount(rows.items, minlength=len(ids)) > 0)
    tally = RatingCounts.of(rows.ratings)
    return _Summary(
        ids,
        len(rows.items),
        parsed.empty,
        parsed.anonymous,
        tally,
        parsed.kinds,
        [parsed.time_forms],
    )


def _merge(summaries: list[_Summary]) -> _Summary:
    if len(summaries) == 1:
        return summaries[0]
    return _Summary(
        pl.concat(part.ids for part in summaries).unique(),
        sum(part.rows for part in summaries),
        sum(part.empty for part in summaries),
        sum(part.anonymous for part in summaries),
        RatingCounts.merge([part.tally for part in summaries]),
        frozenset().union(*(part.kinds for part in summaries)),
        [form for part in summaries for form in part.time_forms],
    )


def _summary(read: _Read) -> _Summary:
    return read.summary


def _number(read: _Read, ids: pl.Series) -> list[Shard]:
    """Renumber a batch's items by their places among all ids, and return a piece for each shard."""
    renumbered = []
    for own, pieces in read.dealt:
        numbers = ids.search_sorted(own).to_numpy().astype(np.uint32)
        renumbered.append([replace(piece, items=numbers.take(piece.items)) for piece in pieces])
    return [join(*pieces) for pieces in zip(*renumbered, strict=True)]


def _sizes(shard: Shard) -> tuple[int, int]:
    """Return a shard's number of rows, and how many of them are unrated."""
    return len(shard.items), 0 if shard.rated is None else int((~shard.rated).sum())
