import pytest

from tests.server.execution.dask_processes import Cluster, packages_without_quietpick


@pytest.fixture(scope="session")
def bare(tmp_path_factory):
    return packages_without_quietpick(tmp_path_factory.mktemp("bare") / "packages")


@pytest.fixture(scope="session")
def address(tmp_path_factory, bare):
    """Two workers, and a scheduler that has no quietpick."""
    with Cluster(tmp_path_factory.mktemp("cluster"), [bare]) as cluster:
        yield cluster.join(2).address
