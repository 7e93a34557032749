"""The same results wherever the work runs."""

import functools
import threading
from concurrent.futures import BrokenExecutor, Executor, Future

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import netkin
from grid_trials import FACTORS, batched, deadly, trial
from netkin import NetkinWarning, graph, grid
from netkin._core.errors import warn
from netkin._core.executors import run_jobs

EXECUTORS = ["threads", "processes", "dask"]


def assert_unbroken(result, replications):
    expected = grid.run(trial, FACTORS, replications, workers=1).to_frame()
    assert_frame_equal(result.to_frame(), expected, check_exact=True)


@pytest.mark.parametrize(
    "options", [{"workers": 2}, {"workers": 7}, {"workers": 2, "processes": True}], ids=str
)
def test_local_workers(options):
    assert_unbroken(grid.run(lambda **cell: trial(**cell), FACTORS, 40, **options), 40)


@pytest.mark.parametrize("name", EXECUTORS)
def test_executors(name, request, tmp_path):
    executor = request.getfixturevalue(name)
    result = grid.run(lambda **cell: trial(**cell), FACTORS, 40, executor=executor, folder=tmp_path)
    assert_unbroken(result, 40)


def test_an_executor_with_nothing_but_submit():
    class Immediate(Executor):
        def submit(self, function, *arguments):
            future = Future()
            future.set_result(function(*arguments))
            return future

    assert_unbroken(grid.run(trial, FACTORS, 40, executor=Immediate()), 40)


@pytest.mark.parametrize(("function", "batch"), [(trial, None), (batched, 4)])
@pytest.mark.parametrize("n_shards", [3, 13])
def test_shards_do_each_replication_once(function, batch, n_shards, tmp_path):
    calls = []

    def counted(**arguments):
        calls.append(1)
        return function(**arguments)

    options = {"batch": batch, "folder": tmp_path, "function_id": "1"}
    for number in range(n_shards, 0, -1):
        result = grid.run(counted, FACTORS, 10, shard=f"{number}/{n_shards}", **options)
        if number == n_shards:
            with pytest.warns(NetkinWarning, match="have not been run yet"):
                assert len(result.to_frame()) == result.n_done < 60
    assert len(calls) == 6 * (10 if batch is None else 3)
    expected = grid.run(function, FACTORS, 10, batch=batch, workers=1).to_frame()
    assert_frame_equal(result.to_frame(), expected, check_exact=True)


def test_runs_that_start_together_and_overlap(threads, tmp_path):
    together = threading.Barrier(3)

    def run(shard):
        together.wait(60)
        grid.run(trial, FACTORS, 30, folder=tmp_path, shard=shard, workers=1)

    list(threads.map(run, ["1/2", "2/2", None]))
    assert_unbroken(grid.load(tmp_path), 30)


@pytest.mark.parametrize("engine", ["own processes", "dask"])
def test_a_worker_that_dies_is_replaced(engine, request, tmp_path):
    switch = tmp_path / "switch"
    switch.write_text("once")
    options = (
        {"executor": request.getfixturevalue("dask")} if engine == "dask" else {"processes": True}
    )
    result = grid.run(
        functools.partial(deadly, switch=str(switch)), FACTORS, 3, workers=1, **options
    )
    assert not switch.exists()
    assert_unbroken(result, 3)


def test_a_cell_that_kills_every_worker_is_recorded_and_resumed(tmp_path):
    switch = tmp_path / "switch"
    switch.write_text("always")
    function, folder = functools.partial(deadly, switch=str(switch)), tmp_path / "grid"
    with pytest.warns(NetkinWarning, match="worker process died"):
        result = grid.run(function, FACTORS, 1, folder=folder, workers=1, processes=True)
    assert (result.n_done, [each.cell for each in result.failures]) == (5, [{"n": 10, "kind": "a"}])
    switch.unlink()
    result = grid.run(function, FACTORS, 1, folder=folder)
    assert result.complete
    assert_unbroken(result, 1)


def test_a_users_pool_that_breaks_keeps_finished_work(processes, tmp_path):
    switch = tmp_path / "switch"
    switch.write_text("once")
    function, folder = functools.partial(deadly, switch=str(switch)), tmp_path / "grid"
    with pytest.raises(BrokenExecutor, match="run the same again"):
        grid.run(function, FACTORS, 9, folder=folder, executor=processes, workers=1)
    assert 0 < grid.load(folder).n_done < 54
    assert_unbroken(grid.run(function, FACTORS, 9, folder=folder), 9)


def test_a_worker_with_other_versions_is_refused(processes, monkeypatch):
    monkeypatch.setattr("netkin.grid.versions._own_version", lambda: "9.0")
    with pytest.raises(ValueError, match=r"a worker have different versions: netkin 9\.0 and"):
        grid.run(trial, FACTORS, 1, executor=processes)


def test_a_function_that_cannot_be_sent():
    lock = threading.Lock()
    with pytest.raises(TypeError, match="cannot be sent to another process"):
        grid.run(lambda n, rng: {"x": lock.locked()}, {"n": 1}, 1, processes=True)


def test_a_jobs_warning_reaches_the_caller(processes):
    with pytest.warns(NetkinWarning, match="from afar"):
        assert list(run_jobs([lambda: warn("from afar"), lambda: 2], processes)) == [None, 2]


@pytest.mark.parametrize("name", ["threads", "dask"])
@pytest.mark.parametrize(
    "model", ["glasso", lambda rows: np.corrcoef(rows.T)], ids=["glasso", "own"]
)
def test_compare_groups(name, model, request):
    a, b, c = np.random.default_rng(0).normal(size=(3, 150, 5)).cumsum(axis=2).round()
    groups = {"a": a, "b": b[:120], "c": c[:, [0, 2, 1, 3, 4]]}
    here, there = (
        netkin.compare_groups(groups, model=model, n_resamples=299, rng=0, executor=executor)
        for executor in (None, request.getfixturevalue(name))
    )
    assert_array_equal(there.omnibus.null_distribution, here.omnibus.null_distribution)
    assert_frame_equal(there.to_frame(), here.to_frame(), check_exact=True)


@pytest.mark.parametrize("name", ["threads", "dask"])
def test_group_study(name, request):
    noise = np.random.default_rng(0).random((8, 30, 30))
    options = {"densities": [0.2, 0.3], "n_surrogates": 5, "n_resamples": 49, "rng": 0}
    here, there = (
        graph.group_study(noise + noise.mT, list("aaaabbbb"), executor=executor, **options)
        for executor in (None, request.getfixturevalue(name))
    )
    for part in ("tests", "curves"):
        assert_frame_equal(there.to_frame(part), here.to_frame(part), check_exact=True)


def test_both_analyses_really_use_the_executor(threads):
    threads.shutdown()
    rows = np.random.default_rng(0).random((8, 30, 30))
    with pytest.raises(RuntimeError, match="after shutdown"):
        netkin.compare_groups({"a": rows[0, :, :3], "b": rows[1, :, :3]}, executor=threads)
    with pytest.raises(RuntimeError, match="after shutdown"):
        graph.group_study(rows + rows.mT, list("aaaabbbb"), executor=threads)
