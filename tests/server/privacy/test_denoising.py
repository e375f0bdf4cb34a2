"""Estimating a Gram matrix from a noisy one."""

import numpy as np
import pytest

from quietpick.server.model.protected.denoising import denoise
from quietpick.server.model.protected.measurements import Gram
from quietpick.server.privacy.noise import Noisy
from quietpick.server.privacy.shrinking import Shrinking

HEAD = 120
SHRINKING = Shrinking.along(np.linspace(3, 1, HEAD))
POPULARITY = 600 * np.outer(SHRINKING.direction, SHRINKING.direction)


def measured(true, seed):
    """Add noise of sigma 1, as the boundary does."""
    noise = np.random.default_rng(seed).normal(size=true.shape)
    SHRINKING.undo(noise)
    return Gram(Noisy(true + (noise + noise.T) / 2, 1.0), SHRINKING)


@pytest.mark.parametrize("seed", range(3))
def test_popularity_and_noise_alone_are_not_personal(seed):
    assert not denoise(measured(POPULARITY, seed)).personal


@pytest.mark.parametrize("seed", range(3))
def test_a_broad_taste_is_found_and_most_of_the_noise_goes(seed):
    taste = np.resize([1, -1], HEAD) / HEAD**0.5
    true = POPULARITY + 40 * np.outer(taste, taste)
    gram = measured(true, seed)
    found = denoise(gram)
    assert found.personal
    assert taste @ found.matrix @ taste == pytest.approx(40, rel=0.2)
    pairs = ~np.eye(HEAD, dtype=bool)
    before, after = (np.linalg.norm((m - true)[pairs]) for m in (gram.sums.values, found.matrix))
    assert after < 0.6 * before


@pytest.mark.parametrize("seed", range(3))
def test_one_strong_pair_survives(seed):
    true = POPULARITY.copy()
    true[[70, 90], [90, 70]] += 8
    found = denoise(measured(true, seed))
    assert found.personal
    assert found.matrix[70, 90] - POPULARITY[70, 90] > 4
