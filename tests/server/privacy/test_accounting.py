"""Epsilon and mu, and how releases add up."""

import math

import pytest
from dp_accounting import get_epsilon_gaussian, get_sigma_gaussian

from quietpick.server.privacy.accounting import composed, epsilon_for, membership_bound, mu_for


def test_epsilon_four_is_mu_084_and_back():
    mu = mu_for(4, 1e-6)
    assert mu == pytest.approx(0.838, abs=1e-3)
    assert epsilon_for(mu, 1e-6) == pytest.approx(4)
    assert membership_bound(mu) == pytest.approx(0.72, abs=0.005)


@pytest.mark.parametrize(("count", "each", "total"), [(4, 4, 8.9), (5, 4, 10.2), (52, 1, 9.3)])
def test_releases_add_up(count, each, total):
    mu = composed([mu_for(each, 1e-6 - 1e-8)] * count)
    assert epsilon_for(mu, 1e-6 - count * 1e-8) == pytest.approx(total, abs=0.1)


def test_nothing_costs_nothing_and_no_delta_costs_everything():
    assert epsilon_for(composed([]), 1e-6) == 0
    assert epsilon_for(1, -1e-8) == math.inf


@pytest.mark.parametrize("epsilon", [0.01, 0.3, 1, 4, 10, 100, 1e6])
@pytest.mark.parametrize("delta", [1e-8, 1e-6 - 1e-8, 1e-3])
def test_the_closed_formula_agrees_with_dp_accounting(epsilon, delta):
    mu = mu_for(epsilon, delta)
    assert 1 / mu == pytest.approx(get_sigma_gaussian(epsilon, delta), rel=1e-7)
    assert epsilon_for(2 * mu, delta) == pytest.approx(get_epsilon_gaussian(0.5 / mu, delta))
