"""Each measurement's sensitivity and noise, as docs/privacy.md states them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import kstest, norm

from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.execution.cluster.connection import cluster_pool
from quietpick.server.execution.pool import Pool, local_pool
from quietpick.server.privacy import boundary, contributions
from quietpick.server.privacy.boundary import Boundary, threshold
from quietpick.server.privacy.contributions import Centring
from quietpick.server.privacy.noise import GRID, UNIT, Budget, Noisy, secure_generator
from quietpick.server.privacy.settings import THRESHOLD_DELTA, Privacy
from quietpick.server.privacy.shrinking import Shrinking
from quietpick.shared.release.model import Scale
from tests.support import random_rows, table

CROWD = random_rows(0, people=40, items=400, density=0.1, dated=True)
IDS = [f"i{n * 77 % 400:03}" for n in range(400)]  # not in the corpus's order, as a head is not
NOW = 1_100_000_000
CENTRING = Centring(1, 5, 3.2, 0.5, np.linspace(-1, 1, len(IDS)))
SHRINKING = Shrinking.along(np.linspace(3, 1, len(IDS)))

PEOPLE = {
    "rated everything": [(key, 1 + 4 * (n % 2), NOW) for n, key in enumerate(IDS)],
    "loved everything": [(key, 5, NOW) for key in IDS],
    "far off the scale": [(key, 4731 * (-1) ** n, NOW) for n, key in enumerate(IDS[:9])],
    "only unknown items": [(f"a{n}", 5, NOW) for n in range(1200)],
    "duplicates": [(IDS[0], 5, NOW)] * 200 + [(IDS[1], 1 + n % 5, NOW - n) for n in range(200)],
    "half dated": [(key, 1 + n % 5, NOW - n if n % 2 else "") for n, key in enumerate(IDS[:90])],
    "one rating": [(IDS[7], 5, NOW)],
    "undated, or far ahead": [(IDS[0], 5, ""), (IDS[1], 5, 4_000_000_000)],
    "only seen": [(key, -7, NOW) for key in IDS[:50]],
}


def _raters(gate, share):
    """Count every item that any person here rates, so that none of their part is left out."""
    return gate.items(share, [*IDS, *(f"a{n}" for n in range(1200))])[1]


def _pairs(gate, share):
    sums = gate.gram(share, IDS, CENTRING, 0.35, True, SHRINKING)
    SHRINKING.apply(sums.values)
    return sums


MEASUREMENTS = {
    "people": Boundary.people,
    "tops": Boundary.tops,
    "bottoms": Boundary.bottoms,
    "steps": Boundary.steps,
    "averages": lambda gate, share: gate.averages(share, 1, 5),
    "rated": _raters,
    "residuals": lambda gate, share: gate.residuals(share, IDS, CENTRING),
    "last_weeks": Boundary.last_weeks,
    "recent_likes": lambda gate, share: gate.recent_likes(share, IDS, 4, NOW, 30 * 86400),
    "strengths": _pairs,
}
"""By the name of the contribution that each sums."""


def opened(pool, rows):
    reading = CorpusOptions(scale=Scale(-1e6, 1e6), unrated="-7")
    corpus, _ = load(pool, table(rows).resolve(), None, reading, protected=True)
    return lambda: Boundary(pool, corpus.shards, corpus.ids, Privacy(4, public_catalogue=True))


def exact(pool, rows, names=MEASUREMENTS):
    """Return each measurement as it is before the noise."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(boundary, "with_noise", lambda sums, noise: Noisy(sums / UNIT, noise.sigma))
        patch.setattr(Pool, "part_bytes", 2**13)  # several parts and shards
        fresh = opened(pool, rows)
        return {name: MEASUREMENTS[name](fresh(), 0.5).values for name in names}


def moves(pool, person, before):
    """Return how far one more person, whose rows are scattered, moves each measurement."""
    own = [("me", *row) for row in person]
    after = exact(pool, [*own[::2], *CROWD, *own[1::2]], before)
    return {name: np.linalg.norm(after[name] - before[name]) for name in before}


def test_every_measurement_is_tested():
    public = {name for name in vars(Boundary) if not name.startswith("_")}
    assert len(public) == len(MEASUREMENTS)


@pytest.mark.parametrize("place", ["here", "on a cluster"])
def test_no_extreme_person_moves_a_measurement_by_more_than_one(place, request):
    address = place != "here" and request.getfixturevalue("address")
    with cluster_pool(address, lambda *_: None) if address else local_pool(2) as pool:
        before = exact(pool, CROWD)
        found = {name: moves(pool, person, before) for name, person in PEOPLE.items()}
    for name in MEASUREMENTS:
        most = max(moved[name] for moved in found.values())
        assert 0.9 < most <= 1, name


RANDOM_PERSON = st.lists(
    st.tuples(
        st.sampled_from([*IDS[:30], "a1", "a2"]),
        st.floats(-1e6, 1e6, width=32) | st.integers(1, 5),
        st.integers(10**9, 2 * 10**9),
    ),
    min_size=1,
    max_size=60,
)


@pytest.mark.parametrize(("place", "examples"), [("here", 20), ("on a cluster", 3)])
def test_no_random_person_does_either(place, examples, request):
    address = place != "here" and request.getfixturevalue("address")
    with cluster_pool(address, lambda *_: None) if address else local_pool(2) as pool:
        before = exact(pool, CROWD)

        @settings(max_examples=examples)
        @given(RANDOM_PERSON)
        def check(person):
            assert max(moves(pool, person, before).values()) <= 1

        check()


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_those_tests_fail_without_the_clipping(name, monkeypatch):
    if name in ("people", "tops", "bottoms", "steps", "last_weeks"):
        # A single vote has length 1 by itself, so let each person vote twice.
        once = getattr(contributions, name)
        monkeypatch.setattr(contributions, name, lambda shard: 2 * once(shard))
    with local_pool(2) as pool:
        person = PEOPLE["loved everything" if name == "averages" else "rated everything"]
        assert moves(pool, person, exact(pool, CROWD, [name]))[name] <= 1
        monkeypatch.setattr(boundary, "clipping", np.ones_like)
        assert moves(pool, person, exact(pool, CROWD, [name]))[name] > 1.05


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_the_noise_has_the_stated_spread(name):
    with local_pool(1) as pool:
        true, fresh = exact(pool, CROWD, [name])[name], opened(pool, CROWD)
        draws = [MEASUREMENTS[name](fresh(), 0.25) for _ in range(max(400 // true.size, 1))]
    sigma = 1 / (0.8377 * 0.25**0.5)
    assert draws[0].sigma == pytest.approx(sigma, rel=1e-3)
    noise = np.array([draw.values - true for draw in draws]) / sigma
    if name == "strengths":
        noise = np.append(np.diag(noise[0]), 2**0.5 * noise[0][np.tril_indices(len(IDS), -1)])
    assert noise.std() == pytest.approx(1, abs=4 / (2 * noise.size) ** 0.5)
    assert kstest(noise.ravel(), "norm").pvalue > 1e-4


def test_noisy_sums_lie_on_a_coarse_grid():
    with local_pool(1) as pool:
        values = opened(pool, CROWD)().gram(1e-3, IDS, CENTRING, 0.35, True, SHRINKING).values
    assert np.array_equal(values / GRID, np.rint(values / GRID))
    assert np.array_equal(values, values.T)


def test_the_pairs_are_the_obvious_sum():
    rows = random_rows(1, people=30, items=len(IDS), density=0.12, dated=True)
    direction, expected = SHRINKING.direction, 0
    shrinking = np.eye(len(IDS)) - (1 - SHRINKING.factor) * np.outer(direction, direction)
    for person in {row[0] for row in rows}:
        own = sorted((time, IDS.index(item)) for who, item, _, time in rows if who == person)
        items, sessions = [item for _, item in own], np.arange(len(own)) // 20
        matrix = np.zeros((len(IDS), len(IDS)))
        matrix[np.ix_(items, items)] = 1 + (sessions[:, None] == sessions)
        expected += matrix / np.linalg.norm(shrinking @ matrix @ shrinking)
    with local_pool(1) as pool:
        corpus, _ = load(pool, table(rows), None, CorpusOptions())
        given = IDS, CENTRING, 0, True, SHRINKING
        found = Boundary(pool, corpus.shards, corpus.ids, Privacy(1e6)).gram(0.9, *given)
    assert found.values == pytest.approx(expected, abs=0.008)


@pytest.mark.parametrize("sigma", [0.001, 1.2, 50])
def test_the_threshold_stops_all_of_one_persons_items_but_for_its_delta(sigma):
    sizes = np.arange(1, contributions.MOST_ITEMS + 1)
    chances = sizes * norm.sf(threshold(sigma) - GRID, sizes**-0.5, sigma)
    assert chances.max() == pytest.approx(THRESHOLD_DELTA, rel=1e-6)


def test_a_person_puts_forward_no_more_items_than_the_threshold_allows_for():
    with local_pool(1) as pool:
        counts = exact(pool, [("me", *row) for row in PEOPLE["only unknown items"]], ["rated"])
    assert np.count_nonzero(counts["rated"]) == contributions.MOST_ITEMS


def test_the_budget_cannot_be_overspent():
    budget = Budget(1, secure_generator())
    budget.draw("first", 0.6, (1,))
    for name, share in [("second", 0.41), ("first", 0.1), ("third", -0.1)]:
        with pytest.raises(RuntimeError):
            budget.draw(name, share, (1,))
    budget.draw("the rest", budget.left, (1,))
    assert sum(budget.shares.values()) <= 1


def test_outside_the_tests_each_build_has_a_new_key():
    one, other = secure_generator(), secure_generator()
    assert type(one.bit_generator).__name__ == "ChaCha"
    assert one.bytes(32) != other.bytes(32)
