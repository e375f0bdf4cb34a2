"""The threads of the linear algebra libraries."""

import numpy  # noqa: F401
from threadpoolctl import threadpool_info

from quietpick.server.execution.pool import local_pool


def threads():
    return [library["num_threads"] for library in threadpool_info()]


def test_more_threads_than_cores_never_raises_a_library_past_its_start():
    before = threads()
    with local_pool(max(before) + 2) as pool, pool.working_in_tasks():
        assert set(threads()) == {1}
        with pool.working_alone():
            assert set(threads()) == {min(before)}
    assert threads() == before
