"""How certain a match is."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

MOST_OFFERED = 3
"""The candidates of a likely match."""


class Grade(StrEnum):
    SURE = "sure"
    YEAR_OFF = "year off"  # the very title, one year off
    AMBIGUOUS = "ambiguous"  # several items fit equally
    LIKELY = "likely"  # it resembles these items; only the user can say
    NONE = "none"


class Match(NamedTuple):
    """One row if matched, or else the candidates. Those of a likely match come best first.

    A match is `exact` if it rests on the very title and year, and `inexact` if on a part of the
    title or on a year that is one off. One that rests on an id, or has no year, is neither.
    """

    grade: Grade
    rows: Sequence[int] = ()
    exact: bool = False
    inexact: bool = False

    @property
    def row(self) -> int | None:
        return self.rows[0] if self.grade in (Grade.SURE, Grade.YEAR_OFF) else None


def with_rivals(matches: Sequence[Match]) -> list[Match]:
    """An item that one title of a list names exactly is seldom meant by another that nearly does.

    Someone who rated Wanted of 2008 and Wanted of 2009 rated two films.
    """
    taken = {match.row for match in matches if match.exact}
    return [
        Match(Grade.LIKELY, match.rows) if match.inexact and match.row in taken else match
        for match in matches
    ]
