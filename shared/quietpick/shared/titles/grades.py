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
    """One row if matched, or else the candidates. Those of a likely match come best first."""

    grade: Grade
    rows: Sequence[int] = ()

    @property
    def row(self) -> int | None:
        return self.rows[0] if self.grade in (Grade.SURE, Grade.YEAR_OFF) else None
