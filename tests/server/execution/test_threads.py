"""The order in which local tasks run, and what they pass on."""

from concurrent.futures import Future
from contextlib import closing

import pytest

from quietpick.server.execution.pool import local_pool
from quietpick.server.execution.threads import Threads


def test_a_task_holds_no_thread_while_it_waits_and_then_goes_first():
    ran, needed = [], Future()
    with closing(Threads(1)) as threads:
        early = threads.after([needed], lambda: ran.append("early"))
        late = []

        def release():
            late.append(threads.after([], lambda: ran.append("late")))
            needed.set_result(None)

        threads.after([], release).result(10)
        early.result(10), late[0].result(10)
    assert ran == ["early", "late"]


def test_an_error_reaches_the_tasks_that_need_its_result():
    with local_pool(2) as pool:
        dependent = pool.submit(abs, pool.submit(int, "four"))
        with pytest.raises(ValueError, match="four"):
            pool.fetch(dependent)
