"""Turning one part's cells into checked arrays. Each cell is read without regard to other rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from quietpick.server.corpus import parts
from quietpick.server.corpus.columns import VERDICTS, Format, RatingsTable
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.corpus.regrouping import STARS
from quietpick.server.corpus.times import TimeForms, read_times
from quietpick.server.shards import Shard
from quietpick.shared.errors import SettingError, UserError
from quietpick.shared.release.model import Scale
from quietpick.shared.text.dates import DateError
from quietpick.shared.text.identifiers import WHOLE_NUMBER
from quietpick.shared.text.tables import parse_number

MAX_ID_BYTES = 1000
MAX_RATING = 1e9
_NOBODY = ("", "NULL", "null", "\\N", "NaN", "nan", "NA", "N/A", "#N/A", "<NA>", "None")
"""How databases and data frames write a missing id."""
_INVISIBLE = ["\r", "\ufeff", "\x1c", "\x1d", "\x1e", "\x1f"]
"""Python's reader drops some of these and polars keeps them, so no id may depend on them."""
_IF_UNRATED = " If it means seen but not rated, give it to {unrated}."
_LIKED_NUMBERS = {1.0: True, 0.0: False, -1.0: False}


@dataclass(frozen=True)
class Parsed:
    """One part's rows. A person is a 64-bit hash of their id, and an item indexes `ids`.

    `empty` and `anonymous` count the rows that were dropped for having no rating, or no person.
    `kinds` has "words" if any rating is a word such as "up", and "numbers" if any is a number.
    """

    rows: Shard
    ids: pl.Series
    empty: int
    anonymous: int
    kinds: frozenset[str]
    time_forms: TimeForms


class _BadRow(Exception):
    """The first of `rows` is at fault. `error_at` makes the error, given that row's place."""

    def __init__(
        self, rows: "pl.Series | NDArray[np.bool_]", error_at: Callable[[str], UserError]
    ) -> None:
        self.row, self.error_at = int(np.argmax(np.asarray(rows))), error_at


class _BadCell(Exception):
    """Takes what is wrong with a cell, and advice as for a SettingError."""


def _saying(problem: str, advice: str) -> Callable[[str], UserError]:
    return lambda place: SettingError(f"{place}: {problem}.", advice)


def parse(part: parts.Part, reading: CorpusOptions) -> Parsed:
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
        raise bad.error_at(f"{part.table.file.name}, {unit} {frame['line'][bad.row]}") from None


def _parse(frame: pl.DataFrame, table: RatingsTable, reading: CorpusOptions) -> Parsed:
    if "disputed" in frame.columns and len(roles := frame["disputed"].drop_nulls()):
        problem = f"this row keeps its {roles[0]} under another key than the first rows do"
        option = "rating" if roles[0] == "liked" else roles[0]
        advice = f"Name the key to read with {{{option}_column}}."
        raise _BadRow(frame["disputed"].is_not_null(), _saying(problem, advice))
    # A person's rows usually come together, so each run of them is trimmed and hashed once.
    runs = frame["person"].rle().struct.unnest()
    names, lengths = _as_ids(runs["value"].fill_null("")), runs["len"].to_numpy().astype(np.intp)
    people = names.hash(0).to_numpy()
    ids, items = _distinct(frame["item"])
    ids = _as_ids(ids)
    if (long := (ids.str.len_bytes() > MAX_ID_BYTES) | ids.str.contains("[\0\n]")).any():
        problem = f"the item's id is not one line of text, of up to {MAX_ID_BYTES:,} bytes"
        raise _BadRow(long.to_numpy()[items], _saying(problem, "Correct it."))
    ratings, empty, kinds = _ratings(frame, table, reading)
    dropped = empty
    if (nobody := names.is_in(_NOBODY)).any() or (ids == "").any():
        no_person = np.repeat(nobody.to_numpy(), lengths)
        no_item = (ids == "").to_numpy().take(items)
        empty = no_person & no_item if table.feedback == "events" else empty
        # A row that has another separator than the first line also looks like a lone person.
        excused = no_person if table.protected and table.layout.separator else no_person | empty
        if (bad := no_item & ~excused).any():
            raise _BadRow(bad, _saying("the item is missing", "Fill it in, or remove the row."))
        dropped = empty | no_person
    times, forms = None, TimeForms()
    if "time" in table.columns:
        try:
            times, forms = read_times(frame["time"], reading)
        except DateError as error:
            rows = (frame["time"].cast(pl.String).str.strip_chars() == error.text).fill_null(False)
            raise _BadRow(rows, error.at) from None
    if dropped.any():
        kept = ~dropped
        lengths = np.add.reduceat(kept, np.cumsum(lengths) - lengths, dtype=np.intp)
        people, lengths = people[lengths > 0], lengths[lengths > 0]
        items, ratings = items[kept], ratings[kept]
        times = None if times is None else times[kept]
    counts = int(np.count_nonzero(empty)), int(np.count_nonzero(dropped) - np.count_nonzero(empty))
    return Parsed(Shard(people, lengths, items, ratings, times), ids, *counts, kinds, forms)


def _distinct(column: pl.Series) -> tuple[pl.Series, NDArray[np.uint32]]:
    """Return a column's distinct texts, and each row's place among them."""
    categories = pl.Categories.random()
    coded = (column.fill_null("") if column.null_count() else column).cast(
        pl.Categorical(categories)
    )
    return categories.to_series(), coded.to_physical().to_numpy()


def _as_ids(texts: pl.Series) -> pl.Series:
    """Give each id one spelling. The tests that come first only save time."""
    if texts.str.contains_any(_INVISIBLE).any():
        texts = texts.str.replace_many(_INVISIBLE, [""] * len(_INVISIBLE))
    if texts.str.len_bytes().sum() > texts.str.len_chars().sum():
        texts = texts.str.normalize("NFC")
    texts = texts.str.strip_chars()
    decimal = texts.str.contains_any([".0", ",0"]).any()
    return texts.str.replace(WHOLE_NUMBER, "${1}") if decimal else texts


def _ratings(
    frame: pl.DataFrame, table: RatingsTable, reading: CorpusOptions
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
        except _BadCell as bad_cell:
            # A message may be passed on, so under protection it quotes no rating.
            private = table.protected and parse_number(text) is not None
            cell = "the value" if private else repr(text[:40])
            column, (problem, advice) = (
                table.layout.spelled(table.columns[table.valued]),
                bad_cell.args,
            )
            problems[at] = _saying(f"{cell} in {column} {problem}", advice)
    if problems:
        bad = np.isin(places, list(problems))
        raise _BadRow(bad, problems[int(places[bad][0])])
    if (texts == "").any():
        empty = (texts == "").to_numpy().take(places)
    return values.take(places), empty, frozenset(kinds)


def _value(text: str, role: str, reading: CorpusOptions) -> tuple[float, str]:
    """Return a cell's value and its kind. A like and a dislike are the scale's ends."""
    number, scale = parse_number(text), reading.scale
    liked = None if role == "rank" else VERDICTS.get(text.casefold())
    if role == "liked" and number is not None:
        liked = _LIKED_NUMBERS.get(number)
    if liked is not None:
        return (scale or STARS).at(liked), "words"
    unrated = "" if role == "rank" else _IF_UNRATED
    if role == "liked":
        advice = "Correct it, or name the ratings with {rating_column}."
        raise _BadCell("is neither a like nor a dislike", advice + unrated)
    if number is None or abs(number) > MAX_RATING:
        raise _BadCell("is not a usable number", "Correct it, or remove the row." + unrated)
    if role == "rating" and scale and not scale.low <= number <= scale.high:
        problem = "is off the scale" + ("" if reading.protected else f" of {scale}")
        raise _BadCell(problem, "Correct it, or give the true ends to {scale}." + unrated)
    return number, "numbers"
