"""Spending less of a person's length on what is already known: that they rated popular items."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quietpick.shared.release.model import Floats

Matrix = NDArray[np.floating[Any]]

FACTOR = 0.3
"""From 0.25 to 0.5 gave 1 to 2% more NDCG@10 than 1, on each of four corpora."""


@dataclass(frozen=True)
class Squeeze:
    """The map A that shrinks `direction`, of length 1, by `factor` and leaves the rest alone."""

    direction: Floats
    factor: float = FACTOR

    @classmethod
    def along(cls, counts: Floats) -> "Squeeze":
        return cls(counts / np.linalg.norm(counts))

    def apply(self, matrix: Matrix) -> None:
        """Replace M by A M A."""
        self._both_sides(matrix, self.factor)

    def undo(self, matrix: Matrix) -> None:
        """Replace A M A by M."""
        self._both_sides(matrix, 1 / self.factor)

    def _both_sides(self, matrix: Matrix, factor: float) -> None:
        direction = self.direction.astype(matrix.dtype)
        change = (factor - 1) * direction
        matrix += np.outer(change, direction @ matrix)
        matrix += np.outer(matrix @ direction, change)
