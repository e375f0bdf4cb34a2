"""Turning one part's cells into checked arrays. Each cell is read without regard to other rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from quietpick.server.corpus import parts
from quietpick.server.corpus.columns import VERDICTS, Format, Table
from quietpick.server.corpus.reading import Reading
from quietpick.server.corpus.shards import STARS, Shard
from quietpick.server.corpus.times import TimeForms, read_times
from quietpick.shared.errors import UserError
from quietpick.shared.release.model import Scale
from quietpick.shared.text.dates import DateError
from quietpick.shared.text.identifiers import WHOLE_NUMBER
from quietpick.shared.text.tables import parse_number

MAX_ID_BYTES = 1000
MAX_RATING = 1e9
_LIKED_NUMBERS = {1.0: True, 0.0: False, -1.0: False}


@dataclass(frozen=True)
class Parsed:
    """One part's rows. A person is a 64-bit hash of their id, and an item indexes `ids`.

    `kinds` has "words" if any rating is a word such as "up", and "numbers" if any is a number.
    """

    rows: Shard
    ids: pl.Series
    empty: int
    kinds: frozenset[str]
    time_forms: TimeForms


class _BadRow(Exception):
    """The first of `rows` is at fault. `problem` says why, or makes the error from its place."""

    def __init__(
        self, rows: "pl.Series | NDArray[np.bool_]", problem: str | Callable[[str], UserError]
    ) -> None:
        self.row, self.problem = int(np.argmax(np.asarray(rows))), problem


def parse(part: parts.Part, reading: Reading) -> Parsed:
    """Read a part, or raise an error that names its first bad row."""
    if (frame := parts.read_quickly(part)) is not None:
        try:
            return _parse(frame, part.table, reading)
        except _BadRow:
            pass
    frame = parts.read_with_lines(part)
    try:
        return _parse(frame, part.table, reading)
    except _BadRow as bad:
        unit = "row" if part.table.format is Format.PARQUET else "line"
        place, problem = f"{part.table.file.name}, {unit} {frame['line'][bad.row]}", bad.problem
        raise problem(place) if callable(problem) else UserError(f"{place}: {problem}") from None


def _parse(frame: pl.DataFrame, table: Table, reading: Reading) -> Parsed:
    # A person's rows usually come together, so each run of them is trimmed and hashed once.
    runs = frame["person"].rle().struct.unnest()
    names, lengths = _as_ids(runs["value"].fill_null("")), runs["len"].to_numpy().astype(np.intp)
    people = names.hash(0).to_numpy()
    ids, items = _distinct(frame["item"])
    ids = _as_ids(ids)
    if (long := (ids.str.len_bytes() > MAX_ID_BYTES) | ids.str.contains("\0", literal=True)).any():
        problem = f"the item's id is not text of up to {MAX_ID_BYTES:,} bytes. Correct it."
        raise _BadRow(long.to_numpy()[items], problem)
    ratings, empty, kinds = _ratings(frame, table, reading)
    if (names == "").any() or (ids == "").any():
        no_person = np.repeat((names == "").to_numpy(), lengths)
        no_item = (ids == "").to_numpy().take(items)
        empty = no_person & no_item if table.feedback == "events" else empty
        if (bad := (no_person | no_item) & ~empty).any():
            raise _BadRow(bad, "the person or the item is missing. Fill it in, or remove the row.")
    times, forms = None, TimeForms()
    if "time" in table.columns:
        try:
            times, forms = read_times(frame["time"], reading)
        except DateError as error:
            rows = (frame["time"].cast(pl.String).str.strip_chars() == error.text).fill_null(False)
            raise _BadRow(rows, error.at) from None
    if dropped := int(np.count_nonzero(empty)):
        lengths = np.add.reduceat(~empty, np.cumsum(lengths) - lengths, dtype=np.intp)
        people, lengths = people[lengths > 0], lengths[lengths > 0]
        items, ratings = items[~empty], ratings[~empty]
        times = None if times is None else times[~empty]
    return Parsed(Shard(people, lengths, items, ratings, times), ids, dropped, kinds, forms)


def _distinct(column: pl.Series) -> tuple[pl.Series, NDArray[np.uint32]]:
    """Return a column's distinct texts, and each row's place among them."""
    categories = pl.Categories.random()
    coded = (column.fill_null("") if column.null_count() else column).cast(
        pl.Categorical(categories)
    )
    return categories.to_series(), coded.to_physical().to_numpy()


def _as_ids(texts: pl.Series) -> pl.Series:
    texts = texts.str.strip_chars()
    decimal = texts.str.contains_any([".0", ",0"]).any()
    return texts.str.replace(WHOLE_NUMBER, "${1}") if decimal else texts


def _ratings(
    frame: pl.DataFrame, table: Table, reading: Reading
) -> tuple[NDArray[np.float32], NDArray[np.bool_], frozenset[str]]:
    """Return each row's rating or rank, whether its cell is empty, and the kinds of cell seen."""
    empty = np.zeros(len(frame), bool)
    if table.valued is None:
        return np.zeros(len(frame), np.float32), empty, frozenset()
    cells = frame[table.valued]
    if cells.dtype == pl.Float32 and reading.unrated is None and len(cells):
        ratings, scale = cells.to_numpy(), reading.scale or Scale(-MAX_RATING, MAX_RATING)
        if scale.low <= ratings.min() and ratings.max() <= scale.high:  # false if any is NaN
            return ratings, empty, frozenset({"numbers"})
    texts, places = _distinct(cells.cast(pl.String))
    texts = texts.str.strip_chars()
    values, kinds, problems = np.full(len(texts), np.nan, np.float32), set(), {}
    for at, text in enumerate(texts):
        try:
            if text and not reading.marks_unrated(text):
                values[at], kind = _value(text, table.valued, reading)
                kinds.add(kind)
        except ValueError as problem:
            column = table.layout.spelled(table.columns[table.valued])
            problems[at] = f"{text[:40]!r} in {column} {problem}"
    if problems:
        bad = np.isin(places, list(problems))
        raise _BadRow(bad, problems[int(places[bad][0])])
    if (texts == "").any():
        empty = (texts == "").to_numpy().take(places)
    return values.take(places), empty, frozenset(kinds)


def _value(text: str, role: str, reading: Reading) -> tuple[float, str]:
    """Return a cell's value and its kind. A like and a dislike are the scale's ends."""
    number, scale = parse_number(text), reading.scale
    liked = None if role == "rank" else VERDICTS.get(text.casefold())
    if role == "liked" and number is not None:
        liked = _LIKED_NUMBERS.get(number)
    if liked is not None:
        return (scale or STARS).at(liked), "words"
    unrated = "" if role == "rank" else " If it means seen but not rated, give it to --unrated."
    if role == "liked":
        raise ValueError(
            "is neither a like nor a dislike. Correct it, or name the ratings with "
            f"--rating-column.{unrated}"
        )
    if number is None or abs(number) > MAX_RATING:
        raise ValueError(f"is not a usable number. Correct it, or remove the row.{unrated}")
    if role == "rating" and scale and not scale.low <= number <= scale.high:
        raise ValueError(
            f"is off the scale of {scale}. Correct it, or give the true ends to --scale.{unrated}"
        )
    return number, "numbers"
