"""A column of times: polars reads Unix and ISO times, and the client's rules read the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from quietpick.server.corpus.reading import CorpusOptions
from quietpick.shared.text import dates
from quietpick.shared.text.dates import CALENDAR_NUMBERS, LATEST, DateError, DateOrder

EARLIEST = 10**8
"""Unix seconds in 1973. A smaller number that is no date only puts the rows in order."""
_UNDATED = ["", "0000-00-00", "0000-00-00 00:00:00"]  # as MySQL writes a missing date
_ENDS_OF_TIME = {"9999": "9998", "0001": "0002"}
"""Databases use these years for "never". Python cannot shift them by a time zone."""


@dataclass(frozen=True)
class TimeForms:
    """What one part shows of how the whole column is written."""

    orders: frozenset[DateOrder] = frozenset(DateOrder)
    ambiguous: bool = False
    counters: bool = False
    calendar_numbers: bool = False


def read_times(column: pl.Series, reading: CorpusOptions) -> tuple[NDArray[Any], TimeForms]:
    """Return Unix seconds, with 0 for an undated row. Ambiguous dates are read day first."""
    whole = column.cast(pl.UInt32, strict=False)
    if not whole.null_count() and whole.is_between(EARLIEST, LATEST).all():
        return whole.to_numpy(), TimeForms()  # the usual case, in half the memory
    column = column.cast(pl.String).str.strip_chars().replace(_UNDATED, None)
    numbers = column.cast(pl.Float64, strict=False)
    times = np.nan_to_num(numbers.to_numpy(), nan=0, posinf=0, neginf=0)
    calendar = np.zeros(len(times), bool)
    for low, high in CALENDAR_NUMBERS.values():
        calendar |= (low <= times) & (times < high)
    counters = bool(((times > 0) & (times < EARLIEST) & ~calendar).any())
    # Among counters, 2019 is just another one. Under protection no row may change another's.
    if reading.counters or (counters and not reading.protected):
        calendar[:] = False
    while times.max(initial=0) > LATEST:
        times[times > LATEST] /= 1000
    pending = calendar
    if numbers.null_count() > column.null_count():
        moments = column.str.replace("T", " ").str.strip_suffix("Z")
        iso = moments.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False).dt.epoch("us") / 1e6
        # polars would take 15-03-19 for a day in the year 15.
        is_iso = (iso > 0).fill_null(False).to_numpy()
        times[is_iso] = iso.to_numpy()[is_iso]
        pending = calendar | ((numbers.is_null() & column.is_not_null()).to_numpy() & ~is_iso)
    texts = column.filter(pending)
    fitting = _readings(texts.unique(maintain_order=True).to_list(), reading)
    ambiguous = dates.first_ambiguous(fitting)
    if ambiguous and reading.refuse_ambiguous:
        raise DateError(ambiguous, ambiguous=True)
    if len(texts):
        known = next(iter(fitting.values()))
        seconds = pl.Series(list(known.values()), dtype=pl.Float64, strict=False)
        times[pending] = texts.replace_strict(pl.Series(list(known)), seconds).to_numpy().clip(1)
    forms = TimeForms(frozenset(fitting), bool(ambiguous), counters, bool(calendar.any()))
    return times.clip(0, LATEST), forms


def _readings(texts: list[str], reading: CorpusOptions) -> dict[DateOrder, dict[str, float]]:
    """Return the seconds of each text, under each order of day and month that fits them all."""
    usable = {
        text: re.sub(r"\b(9999|0001)\b", lambda year: _ENDS_OF_TIME[year[0]], text)
        for text in texts
    }
    try:
        if reading.protected:  # no other row may settle whether the day comes first
            alone = {
                text: dates.parse_dates([text], reading.dates)[text] for text in usable.values()
            }
            fitting = dict.fromkeys(DateOrder, alone)
        else:
            fitting = dates.readings(usable.values(), reading.dates)
    except DateError as error:
        written = next(text for text in texts if usable[text] == error.text)
        raise DateError(written, error.ambiguous) from None
    return {
        order: {text: seconds[usable[text]] for text in texts} for order, seconds in fitting.items()
    }


def settled(forms: Sequence[TimeForms], reading: CorpusOptions) -> CorpusOptions:
    """Return how the parts must be read to agree. If that is not `reading`, read them again."""
    counters = any(form.counters for form in forms) and not reading.protected
    if counters and any(form.calendar_numbers for form in forms):
        reading = replace(reading, counters=True)
    orders = frozenset(DateOrder).intersection(*(form.orders for form in forms))
    if not orders:  # under either order, the second reading names a row that does not fit
        return replace(reading, dates=min(min(forms, key=lambda form: len(form.orders)).orders))
    if any(form.ambiguous for form in forms):
        if len(orders) > 1:
            return replace(reading, refuse_ambiguous=True)
        if DateOrder.MONTH_FIRST in orders:
            return replace(reading, dates=DateOrder.MONTH_FIRST)
    return reading
