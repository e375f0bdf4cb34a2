import itertools

import numpy as np
import pytest

from quietpick.server.privacy import noise
from tests.server.execution.dask_processes import Cluster, packages_without_quietpick


@pytest.fixture(scope="session")
def bare(tmp_path_factory):
    return packages_without_quietpick(tmp_path_factory.mktemp("bare") / "packages")


@pytest.fixture(scope="session")
def address(tmp_path_factory, bare):
    """Two workers, and a scheduler that has no quietpick."""
    with Cluster(tmp_path_factory.mktemp("cluster"), [bare]) as cluster:
        yield cluster.join(2).address


@pytest.fixture(autouse=True)
def seeded_noise(monkeypatch):
    """Give the protected builds of each test the same noise in every run."""
    seeds = itertools.count()
    monkeypatch.setattr(noise, "secure_generator", lambda: np.random.default_rng(next(seeds)))
