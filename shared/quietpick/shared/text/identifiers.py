"""Outside ids and years, each in one form however it was saved. An unusable one is empty."""

import re

_ID = re.compile(r"(?:.*/title/)?(?:tt)?0*([1-9][0-9]{0,11})(?:[.,]0+|/.*)?", re.I)
_YEAR = re.compile(r"(-?[0-9]{1,4})(?:[.,]0+)?[)' ]*")
_YEAR_IN_DATE = re.compile(r"(?<![0-9])[0-9]{4}(?![0-9])|^[12][0-9]{3}(?=[01][0-9][0-3][0-9]$)")


WHOLE_NUMBER = r"^([0-9]+)[.,]0$"
"""An id that a spreadsheet or a data frame has written as a decimal."""


def own_id(text: str) -> str:
    """Return a corpus's own id, which is a string: `007` is not `7`, but `7.0` is."""
    return re.sub(WHOLE_NUMBER, r"\1", text) if text.endswith((".0", ",0")) else text


def number_id(text: str) -> str:
    """Return an IMDb, TMDB or Goodreads id as bare digits: `tt0133093` is `133093`."""
    found = _ID.fullmatch(text.strip("=\"' ")) if text else None
    return found[1] if found else ""


def isbn(text: str) -> str:
    """Return an ISBN as 13 digits, restoring the zeros that a spreadsheet cut from a short one."""
    text = re.sub(r"""[-\s="']|\.0$""", "", text).upper()
    if re.fullmatch("97[89][0-9]{10}", text):
        return text if text[-1] == _check_digit(text[:12]) else ""
    if not re.fullmatch("[0-9]{6,9}[0-9X]", text):
        return ""
    text = text.zfill(10)
    digits = [10 if digit == "X" else int(digit) for digit in text]
    if sum(place * digit for place, digit in enumerate(digits, 1)) % 11:
        return ""
    return f"978{text[:9]}{_check_digit('978' + text[:9])}"


def year(text: str) -> int | None:
    """Return a year, or the first that a date or a range spells out in full."""
    if found := _YEAR.fullmatch(text.lstrip("(' ")):
        return int(found[1]) or None
    found = _YEAR_IN_DATE.search(text)
    return int(found[0]) or None if found else None


def _check_digit(digits: str) -> str:
    return str(-(sum(map(int, digits[::2])) + 3 * sum(map(int, digits[1::2]))) % 10)
