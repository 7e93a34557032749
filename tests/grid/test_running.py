"""The table, its random streams, and bad input."""

import hashlib
import pickle
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from grid_trials import FACTORS, batched, slow, trial
from netkin import NetkinWarning, grid
from netkin.grid.design import cell_key, stream


def table(function=trial, factors=FACTORS, replications=5, **options):
    return grid.run(function, factors, replications, **{"workers": 1} | options).to_frame()


def test_the_table_is_that_of_a_plain_loop():
    rows = [
        {"n": n, "kind": kind, "replication": index}
        | trial(n, kind, stream(4, cell_key({"n": n, "kind": kind}), index))
        for n in FACTORS["n"]
        for kind in FACTORS["kind"]
        for index in range(5)
    ]
    assert_frame_equal(table(seed=4), pd.DataFrame(rows), check_exact=True)


@pytest.mark.parametrize("zeros", [0, 1, 4, 5, 32])
def test_a_stream_is_seeded_with_its_digest_as_a_number(zeros, monkeypatch):
    digest = bytes(zeros) + hashlib.sha256(b"any").digest()[zeros:]
    monkeypatch.setattr(hashlib, "sha256", lambda _: SimpleNamespace(digest=lambda: digest))
    assert stream(0, "", 0).random() == np.random.default_rng(int.from_bytes(digest)).random()


def test_every_seed_cell_and_replication_has_its_own_stream():
    means = pd.concat([table(seed=seed, replications=50) for seed in (0, 1)])["mean"]
    assert means.nunique() == 600


def test_more_cells_and_replications_keep_earlier_rows():
    larger = table(factors={"kind": [None, "c", "b", "a"], "n": [10, 7, 3]}, replications=9)
    small = table()
    found = small[["n", "kind", "replication"]].merge(larger)
    assert_frame_equal(found, small, check_exact=True)


def test_a_partial_last_batch_is_the_start_of_a_whole_one():
    short, long = (table(batched, replications=count, batch=4) for count in (6, 8))
    assert len(short) == 36
    assert_frame_equal(
        short, long.query("replication < 6").reset_index(drop=True), check_exact=True
    )


def test_a_list_of_crossings_runs_each_cell_once():
    found = table(
        factors=[{"n": [3, 4], "kind": "a"}, {"kind": ["a", "b"], "n": 4}], replications=1
    )
    assert found[["n", "kind"]].to_numpy().tolist() == [[3, "a"], [4, "a"], [4, "b"]]


@pytest.mark.parametrize("wrap", [dict, pd.DataFrame])
def test_several_rows_for_each_replication(wrap):
    found = table(lambda n, rng: wrap({"step": np.arange(n), "what": "x"}), {"n": [0, 2]}, 2)
    assert found.to_numpy().tolist() == [[2, r, step, "x"] for r in (0, 1) for step in (0, 1)]


def test_an_array_that_the_function_uses_again_is_copied():
    buffer = np.zeros(2)

    def fill(n, rng):
        return {"x": rng.random(out=buffer)}

    assert table(fill, {"n": 1}, 20)["x"].nunique() == 40


def test_a_dict_that_the_function_uses_again_is_copied():
    row = {}

    def fill(n, rng):
        row.update(x=rng.random(), count=int(rng.integers(2**62)))
        return row

    found = table(fill, {"n": 1}, 20)
    assert found[["x", "count"]].nunique().tolist() == [20, 20]
    assert found["count"].dtype == np.int64


def test_outputs_that_differ_between_replications(tmp_path):
    def uneven(n, rng):
        return {"x": 1, "note": "rare"} if rng.random() < 0.3 else {"x": 0.5}

    expected = table(uneven, {"n": [1, 2]}, 30)
    assert (expected["note"].notna() == (expected["x"] == 1)).all()
    assert set(expected["x"]) == {0.5, 1}
    assert_frame_equal(table(uneven, {"n": [1, 2]}, 30, folder=tmp_path, workers=3), expected)


@pytest.mark.parametrize("stored", [False, True])
def test_a_failing_cell_is_recorded_and_the_rest_go_on(stored, tmp_path):
    def fragile(n, kind, rng):
        if (n, kind) == (3, "b"):
            raise ZeroDivisionError("no variance")
        return trial(n, kind, rng)

    with pytest.warns(NetkinWarning, match="5 replications failed, in 1 of 6 cells.*no variance"):
        result = grid.run(fragile, FACTORS, 5, folder=tmp_path if stored else None)
    result = grid.load(tmp_path) if stored else pickle.loads(pickle.dumps(result))
    (failure,) = result.failures
    assert (failure.cell, failure.error) == (
        {"n": 3, "kind": "b"},
        "ZeroDivisionError: no variance",
    )
    assert "in fragile" in failure.traceback
    assert (result.n_done, result.n_failed, result.n_pending, result.complete) == (25, 5, 0, False)
    assert "Failed: n=3, kind='b' (5 failed" in repr(result)
    expected = table().query("label != 'b3'").reset_index(drop=True)
    assert_frame_equal(result.to_frame(), expected, check_exact=True)


@pytest.mark.parametrize(
    ("returned", "batch", "message"),
    [
        (0.5, None, "must return a dict"),
        ({"n": 1}, None, "returned the name 'n'"),
        ({"x": np.eye(2)}, None, r"shape \(2, 2\)"),
        ({"x": [1, 2], "y": [1, 2, 3]}, None, "differ in their number of rows"),
        ({"x": 1j}, None, "The output 'x'"),
        ({"x": 2**63}, None, "does not fit"),
        ({"x": 1.0}, 4, "must return 4 replications"),
        ({"x": [1, 2, 3]}, 4, r"shape \(3,\)"),
    ],
)
def test_what_cannot_be_a_row_fails_its_cell(returned, batch, message):
    with pytest.warns(NetkinWarning, match=message):
        result = grid.run(lambda **_: returned, {"n": 1}, 4, batch=batch)
    assert result.n_failed == 4
    assert result.to_frame().empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"factors": {"n": [], "kind": "a"}}, "no levels"),
        ({"factors": {"n": [1, 1.0], "kind": "a"}}, "repeats a level"),
        ({"factors": {"n": {1, 2}, "kind": "a"}}, "as a list"),
        ({"factors": {"n": [np.nan], "kind": "a"}}, "Use None"),
        ({"factors": {"n": [[1, 2]], "kind": "a"}}, "give it a name"),
        ({"factors": {"replication": [1]}}, "other than"),
        ({"factors": [{"n": 1}, {"kind": "a"}]}, "same names"),
        ({"factors": pd.DataFrame({"n": [1]})}, "to_dict"),
        ({"factors": {"n": range(10**4), "kind": range(10**4)}}, "100,000,000 cells"),
        ({"factors": {"n": [1]}}, "must take 'n', 'rng' by name"),
        ({"replications": 0}, "replications"),
        ({"seed": np.random.default_rng(0)}, "seed"),
        ({"shard": "0/2"}, "from 1 to n"),
        ({"shard": "1/2", "folder": None}, "needs a folder"),
        ({"executor": 4}, "give workers="),
        ({"function_id": 2}, "must be text"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(options, message, tmp_path):
    with pytest.raises((ValueError, TypeError), match=message):
        table(**{"folder": tmp_path / "grid"} | options)
    assert not list(tmp_path.iterdir())


def test_progress_shows_the_time_remaining(capsys, monkeypatch):
    monkeypatch.setenv("TRIAL_SECONDS", "0.12")
    table(slow, {"n": 3, "kind": "a"}, 3, progress=True)
    assert re.search(r"[123]/3 \[\d\d:\d\d<\d\d:\d\d", capsys.readouterr().err)
