"""What an operator chooses about protection, and the constants that others must know."""

from dataclasses import dataclass

from quietpick.shared.errors import SettingError

DELTA = 1e-6
THRESHOLD_DELTA = 1e-8
"""The part of DELTA that is the chance of publishing an item which only one person rated."""
LEAST_EPSILON, MOST_EPSILON = 0.01, 1e6

TOPS = (1, 5, 10, 20, 100)
BOTTOMS = (1, 0.5, 0)
STEPS = (1, 0.5, 0.25, 0.1)
"""The standard scales. One that goes below zero goes as far below as above."""
HEAVY_RATER = 1000
"""More ratings than this count as this many, where a typical person's number is measured."""
AVERAGES_FACTOR = 0.7
"""Scales a person's averages so that they are seldom clipped."""
TYPICAL_RESIDUAL = 0.8
"""A person's residuals are scaled as if they were this many spreads. 0.5 to 1 did about as well."""


@dataclass(frozen=True)
class Privacy:
    """Asks for a protected build. Public data has None in its place.

    `public_catalogue` says that the catalogue would be the same whoever had rated what.
    """

    epsilon: float = 4.0
    public_catalogue: bool = False

    def __post_init__(self) -> None:
        if not LEAST_EPSILON <= self.epsilon <= MOST_EPSILON:
            raise SettingError(
                f"Epsilon must be from {LEAST_EPSILON:g} to {MOST_EPSILON:,.0f}.",
                f"Correct {{epsilon}}. The default is {Privacy.epsilon:g}, and a lower one hides "
                "people better.",
            )
