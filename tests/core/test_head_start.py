import threading

import pytest

from netkin._core.parallel import head_start


@pytest.mark.parametrize(("workers", "runs"), [(1, 0), (2, 1)])
def test_the_job_runs_only_on_a_spare_thread(workers, runs):
    threads = []
    with head_start(lambda: threads.append(threading.current_thread()), workers):
        pass
    assert len(threads) == runs
    assert threading.current_thread() not in threads


def test_its_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError), head_start(lambda: 1 / 0, 2):
        pass
