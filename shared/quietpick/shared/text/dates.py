"""Dates as services, people and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from enum import StrEnum

from quietpick.shared.errors import UserError
from quietpick.shared.text.tables import parse_number

LATEST = 2**32 - 2
"""Unix seconds in the year 2106. A larger number is in milliseconds, or finer."""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = re.compile(
    r"T?(\d\d?):(\d\d)(?::(\d\d))?(?:[.,]\d+)? ?([AP]M)?(?: ?[-+]\d\d:?\d\d)?", re.I
)
_SPREADSHEET_EPOCH = 25569  # the serial number of 1 January 1970


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class DateError(ValueError):
    """`text` cannot be read. The message says why, and what to do."""

    def __init__(self, text: str, problem: str) -> None:
        super().__init__(f"the date {text[:40]!r} {problem}")
        self.text = text


def parse_dates(texts: Iterable[str], order: DateOrder | None = None) -> dict[str, float]:
    """Return the Unix seconds of each distinct text in one column, taking it as UTC.

    Whether day or month comes first is settled by the column as a whole, and never guessed.
    """
    orders = [order] if order else list(DateOrder)
    readings = {text: [_parse(text, way) for way in orders] for text in dict.fromkeys(texts)}
    fitting = set(range(len(orders)))
    for text, times in readings.items():
        fitting -= {way for way, time in enumerate(times) if time is None}
        if not fitting:
            raise DateError(text, "cannot be read like the others. Write it like 2025-03-31.")
    for text, times in readings.items():
        if len({times[way] for way in fitting}) > 1:
            raise DateError(text, "may have its day or its month first. Add --dates dmy or mdy.")
    way = min(fitting)
    return {text: times[way] or 0.0 for text, times in readings.items()}


def dates_by_line(name: str, texts: dict[int, str], order: DateOrder | None) -> dict[int, float]:
    """Read the dates of a small file, leaving out the empty ones."""
    try:
        times = parse_dates(filter(None, texts.values()), order)
    except DateError as error:
        line = next(line for line, text in texts.items() if text == error.text)
        raise UserError(f"{name}, line {line}: {error}") from None
    return {line: times[text] for line, text in texts.items() if text}


def _parse(text: str, order: DateOrder) -> float | None:
    text = text.strip()
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        try:
            return _parse_number(text) or _parse_words(text, order).timestamp()
        except (ValueError, OverflowError):
            return None
    return (
        moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if 1 < moment.year < 9999 else None
    )


def _parse_number(text: str) -> float | None:
    """Read a bare year, a spreadsheet's serial day, or Unix time."""
    grouped = re.fullmatch(r"\d{1,3}([,.\s']\d{3}){2,}", text)
    number = parse_number(re.sub(r"\D", "", text) if grouped else text)
    if number is None or number < 1900:
        return None
    if number < 2200:
        return datetime(int(number), 1, 1, tzinfo=UTC).timestamp()
    if number < 100_000:
        return (number - _SPREADSHEET_EPOCH) * 86400
    while number > LATEST:
        number /= 1000
    return number


def _parse_words(text: str, order: DateOrder) -> datetime:
    hour = minute = second = 0
    if clock := _CLOCK.search(text):
        hour, minute, second = (int(part or 0) for part in clock.groups()[:3])
        if clock[4]:
            hour = hour % 12 + 12 * (clock[4].lower() == "pm")
        text = text.replace(clock[0], " ")
    numbers = re.findall(r"\d+", text)
    named = [word[:3] for word in re.findall("[a-z]+", text.lower()) if word[:3] in _MONTHS]
    if named:
        day, year = sorted(numbers, key=lambda number: len(number) == 4)
        month = str(_MONTHS.index(named[0]) + 1)
    elif numbers and len(numbers[0]) == 4:
        year, month, day = numbers
    else:
        day, month, year = numbers
        # Nobody who writes dates with full stops puts the month first.
        if order is DateOrder.MONTH_FIRST and "." not in text:
            day, month = month, day
    if not 1 < int(year) < 9999 and len(year) > 2:
        raise ValueError
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    return datetime(century + int(year), int(month), int(day), hour, minute, second, tzinfo=UTC)
