"""Dates as services, people and spreadsheets write them. A time with no offset is taken as UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from functools import cache
from typing import TYPE_CHECKING

from quietpick.shared.errors import ChoiceNeeded, UserError
from quietpick.shared.text.tables import parse_count, parse_number

if TYPE_CHECKING:
    from dateutil.parser import parserinfo

LATEST = 2**32 - 2
"""Unix seconds in the year 2106. A larger number is in milliseconds, or finer."""
CALENDAR_NUMBERS = {
    "year": (1900, 2200),
    "spreadsheet": (10_000, 100_000),
    "%Y%m%d": (19e6, 22e6),
    "%Y%m%d%H%M": (19e10, 22e10),
    "%Y%m%d%H%M%S": (19e12, 22e12),
}
"""The ranges in which a number is no Unix time, and how it is read there."""

_SPREADSHEET_EPOCH = 25569  # the serial number of 1 January 1970
_CLOCK = re.compile(
    r"T?(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?:[.,]\d+)?"
    r"\s*(?:(?P<half>[AaPp])\.?[Mm]\b\.?)?\s*(?:(?:Z|UTC?|[A-Z]{2,3}T)\b)?"
    r"\s*(?:(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?\b)?(?:\s*\(.*\))?"
)
_WORD = re.compile(r"[^\W\d_年月日년월일]+")


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class DateError(ValueError):
    """`text` cannot be read or, if it is `ambiguous`, can be read in two ways."""

    def __init__(self, text: str, ambiguous: bool = False) -> None:
        super().__init__(text, ambiguous)
        self.text, self.ambiguous = text, ambiguous

    def at(self, place: str) -> UserError:
        """Return the error to show, given the file and the line."""
        start = f"{place}: the date {self.text[:40]!r}"
        if self.ambiguous:
            return ChoiceNeeded(
                f"{start} may have its day or its month first.", "dates", ["dmy", "mdy"]
            )
        return UserError(f"{start} cannot be read like the others. Write it like 2025-03-31.")


def readings(texts: Iterable[str], order: DateOrder | None) -> dict[DateOrder, dict[str, float]]:
    """Return the Unix seconds of each distinct text, under each order that fits them all."""
    fitting: dict[DateOrder, dict[str, float]] = {
        way: {} for way in DateOrder if order in (None, way)
    }
    for text in dict.fromkeys(texts):
        plain = _parse_plain(text.strip())
        for way in list(fitting):
            # Nobody who writes dates with full stops puts the month first, unless they say so.
            usual = DateOrder.DAY_FIRST if not order and re.match(r"\s*\d+\.", text) else way
            time = _parse_words(text, usual) if plain is None else plain
            if time is None:
                del fitting[way]
            else:
                fitting[way][text] = time
        if not fitting:
            raise DateError(text)
    return fitting


def first_ambiguous(fitting: dict[DateOrder, dict[str, float]]) -> str | None:
    """Return the first text on which the `readings` differ."""
    first, *others = fitting.values()
    return next((text for other in others for text in first if first[text] != other[text]), None)


def parse_dates(texts: Iterable[str], order: DateOrder | None = None) -> dict[str, float]:
    """Return the Unix seconds of each distinct text in one column.

    Whether day or month comes first is settled by the column as a whole, and never guessed.
    A month or a year stands for its first day.
    """
    fitting = readings(texts, order)
    if text := first_ambiguous(fitting):
        raise DateError(text, ambiguous=True)
    return next(iter(fitting.values()))


def dates_by_line(name: str, texts: dict[int, str], order: DateOrder | None) -> dict[int, float]:
    """Read the dates of a small file, leaving out the empty ones."""
    try:
        times = parse_dates(filter(None, texts.values()), order)
    except DateError as error:
        line = next(line for line, text in texts.items() if text == error.text)
        raise error.at(f"{name}, line {line}") from None
    return {line: times[text] for line, text in texts.items() if text}


def is_date(text: str) -> bool:
    """Say whether a text can be read as a date, in either order of day and month."""
    if _parse_plain(text.strip()) is not None:
        return True
    return any(_parse_words(text, order) is not None for order in DateOrder)


def _parse_plain(text: str) -> float | None:
    """Read a number or an ISO date, where the order of day and month is in no doubt."""
    try:
        number = parse_count(text) if len(text) > 7 else parse_number(text)
        if number is not None:
            return _from_number(number)
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return _seconds(moment) if 1 < moment.year < 9999 else None


def _from_number(number: float) -> float | None:
    form = next((f for f, (low, high) in CALENDAR_NUMBERS.items() if low <= number < high), None)
    if form == "spreadsheet":
        return round((number - _SPREADSHEET_EPOCH) * 86400)
    if form:
        whole = f"{number:.0f}"
        moment = datetime.strptime(whole, "%Y" if form == "year" else form)
        return _seconds(moment) if number.is_integer() else None
    while number > LATEST:
        number /= 1000
    return number if number > CALENDAR_NUMBERS["spreadsheet"][1] else None


def _seconds(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


@cache
def _vocabulary() -> "parserinfo":
    """Return dateutil's words. Its parser is not used: it fills gaps, and swaps day and month."""
    from dateutil.parser import parserinfo

    return parserinfo()


def _parse_words(text: str, order: DateOrder) -> float | None:
    clock = _CLOCK.search(text)
    try:
        day = _parse_day(text.replace(clock[0], " ") if clock else text, order)
        return _seconds(_at_time(day, clock) if clock else day)
    except (ValueError, OverflowError):
        return None


def _parse_day(text: str, order: DateOrder) -> datetime:
    numbers = re.findall(r"\d+", text)
    words = [
        word
        for word in _WORD.findall(text)
        if not _vocabulary().jump(word) and _vocabulary().weekday(word) is None
    ]
    if words:
        (name,) = words
        numbers.append(str(_vocabulary().month(name) or 0))
    full_years = [number for number in numbers if len(number) == 4]
    if len(numbers) == 2:
        (year,) = full_years
        month, day = numbers[numbers[0] == year], "1"
    elif words:
        *others, month = numbers
        day, year = sorted(others, key=lambda number: number in full_years)
    elif numbers[:1] == full_years:
        year, month, day = numbers
    elif order is DateOrder.DAY_FIRST:
        day, month, year = numbers
    else:
        month, day, year = numbers
    if len(year) != 2 and not (len(year) == 4 and 1 < int(year) < 9999):
        raise ValueError(year)
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    return datetime(century + int(year), int(month), int(day))


def _at_time(day: datetime, clock: re.Match[str]) -> datetime:
    hour, minute, second, hours, minutes = (
        int(clock[part] or 0) for part in ("hour", "minute", "second", "hours", "minutes")
    )
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] in "Pp")
    offset = timedelta(hours=hours, minutes=minutes) * (-1 if clock["sign"] == "-" else 1)
    return day.replace(hour=hour, minute=minute, second=second) - offset
