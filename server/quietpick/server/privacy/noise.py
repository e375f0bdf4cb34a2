"""The budget of one release, and the noise that it pays for."""

import math
import secrets
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from randomgen import ChaCha

UNIT = 2**28
"""Sums are whole numbers of 1 / UNIT, so that adding a person's part to them is exact."""
GRID = 2**-12
"""Noisy sums are rounded to this, which is far coarser than any flaw in a float's last digits."""


class Noisy(NamedTuple):
    """Sums, and the standard deviation of the noise on each."""

    values: NDArray[np.float64]
    sigma: float


def secure_generator() -> np.random.Generator:
    """Return ChaCha20 under a key from the operating system, which is neither kept nor shown."""
    return np.random.Generator(ChaCha(key=secrets.randbits(256), rounds=20))


class Budget:
    """Hands out shares of mu squared, and never more than the whole. `shares` records them."""

    def __init__(self, mu: float, generator: np.random.Generator) -> None:
        self.mu = mu
        self.shares: dict[str, float] = {}
        self._generator = generator

    @property
    def left(self) -> float:
        return max(1 - math.fsum(self.shares.values()) - 1e-9, 0)

    def sigma(self, share: float) -> float:
        """Return the noise that `share` buys for a sum of sensitivity 1."""
        return 1 / (self.mu * math.sqrt(share))

    def draw(self, name: str, share: float, shape: tuple[int, ...]) -> Noisy:
        """Spend `share` on the measurement `name`, and return its noise."""
        if name in self.shares or not 0 < share <= self.left:
            raise RuntimeError(f"{name} would overspend the privacy budget")
        self.shares[name] = share
        return Noisy(self._generator.normal(0, self.sigma(share), shape), self.sigma(share))


def with_noise(sums: NDArray[np.int64], noise: Noisy) -> Noisy:
    """Add noise to exact sums in whole numbers, so that no rounding error depends on the sums."""
    step = int(UNIT * GRID)
    whole = np.floor(noise.values * UNIT).astype(np.int64)
    whole += sums
    whole += step // 2
    whole //= step
    return Noisy(np.multiply(whole, GRID, dtype=float), noise.sigma)
