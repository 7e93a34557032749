"""Nothing is lost, and nothing is mixed."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import grid_trials
from grid_trials import FACTORS, batched, slow, trial
from netkin import NetkinWarning, grid
from netkin.grid import versions

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "grid-format-1"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals or resource limits")


def run(folder, replications=4, function=trial, factors=FACTORS, **options):
    return grid.run(function, factors, replications, folder=folder, **{"workers": 1} | options)


def assert_unbroken(result, replications=4, **options):
    assert_frame_equal(
        result.to_frame(), run(None, replications, **options).to_frame(), check_exact=True
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def parts(folder):
    return sorted(folder.glob("parts/[!.]*.parquet"))


def test_growing_a_grid_runs_only_what_is_new(tmp_path):
    calls = []

    def counted(**arguments):
        calls.append(1)
        return trial(**arguments)

    larger = FACTORS | {"n": [7, 10, 3]}
    for replications, factors, n_calls in [(4, FACTORS, 24), (4, FACTORS, 24), (6, larger, 54)]:
        run(tmp_path, replications, counted, factors, function_id="1")
        assert len(calls) == n_calls
        assert_unbroken(grid.load(tmp_path), replications, factors=factors)


def test_growing_past_a_partial_batch(tmp_path):
    for replications in (3, 4, 9):
        result = run(tmp_path, replications, batched, batch=4)
        assert_unbroken(result, replications, function=batched, batch=4)


@posix_only
@pytest.mark.parametrize(
    ("how", "options"),
    [
        ("SIGINT", "workers=1"),
        ("SIGINT", "workers=2"),
        ("SIGINT", "workers=1, processes=True"),
        ("SIGKILL", "workers=1, processes=True"),
    ],
)
def test_ctrl_c_or_a_kill_then_the_same_again(how, options, tmp_path):
    code = f"""if True:
        import signal
        from grid_trials import FACTORS, slow
        from netkin import grid
        signal.signal(signal.SIGINT, signal.default_int_handler)
        grid.run(slow, FACTORS, 200, folder={str(tmp_path)!r}, {options})
    """
    paths = os.pathsep.join([str(Path(grid_trials.__file__).parent), *sys.path])
    environment = os.environ | {"TRIAL_SECONDS": "0.25", "PYTHONPATH": paths}
    with subprocess.Popen(
        [sys.executable, "-c", code], env=environment, stderr=subprocess.PIPE
    ) as child:
        try:
            while not parts(tmp_path) and child.poll() is None:
                time.sleep(0.02)
            child.send_signal(getattr(signal, how))
            # Workers share the pipe, so it ends only when none of them is left.
            errors = child.communicate(timeout=120)[1]
        finally:
            child.kill()
    assert child.returncode == -getattr(signal, how), errors
    assert 0 < grid.load(tmp_path).n_done < 1200
    assert_unbroken(run(tmp_path, 200, slow), 200)


def test_ctrl_c_stores_work_that_was_not_due_yet(tmp_path):
    def interrupted(n, kind, rng):
        if n == 10:
            raise KeyboardInterrupt
        return trial(n, kind, rng)

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, function=interrupted)
    assert grid.load(tmp_path).n_done == 12


@posix_only
def test_a_disk_that_fills_up(tmp_path):
    import resource

    run(tmp_path, 500, shard="1/4")
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))  # Writes now fail halfway.
    try:
        with pytest.raises(OSError, match="run the same again to resume"):
            run(tmp_path, 500)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == before
    assert_unbroken(run(tmp_path, 500), 500)


@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_a_truncated_part_is_done_again(kept, tmp_path):
    for shard in ("1/2", "2/2"):
        run(tmp_path, shard=shard)
    part = parts(tmp_path)[0]
    os.truncate(part, int(kept * part.stat().st_size))
    with pytest.raises(ValueError, match="is damaged"):
        grid.load(tmp_path)
    with pytest.warns(NetkinWarning, match="was damaged"):
        assert_unbroken(run(tmp_path))


def test_a_changed_byte_is_noticed(tmp_path):
    value = run(tmp_path).to_frame()["mean"].to_numpy()[5].tobytes()
    (part,) = parts(tmp_path)
    part.write_bytes(part.read_bytes().replace(value, bytes(8), 1))
    with pytest.raises(ValueError, match="Delete it and run the grid again"):
        grid.load(tmp_path).to_frame()
    part.unlink()
    assert_unbroken(run(tmp_path))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "the seed 0, not 1"),
        ({"function": slow}, "another function"),
        ({"function_id": "2"}, "not '2'"),
        ({"replications": 3}, "4 replications, not 3"),
        ({"factors": FACTORS | {"n": [3, 11]}}, "cells that this design lacks"),
        ({"factors": {"n": 3}, "function": lambda n, rng: {}}, "the factors 'n', 'kind', not 'n'"),
    ],
)
def test_another_grid_is_refused(change, message, tmp_path):
    run(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=message):
        run(tmp_path, **change)
    assert contents(tmp_path) == before


def test_another_batch_size_is_refused(tmp_path):
    run(tmp_path, function=batched, batch=2)
    with pytest.raises(ValueError, match="batch=2, not 4"):
        run(tmp_path, function=batched, batch=4)


def test_the_id_in_the_message_continues_a_folder(tmp_path):
    run(tmp_path)
    with pytest.raises(ValueError, match="function_id=") as refusal:
        run(tmp_path, 6, slow)
    assert_unbroken(run(tmp_path, 6, slow, function_id=str(refusal.value).split("'")[-2]), 6)


def test_foreign_files_are_refused(tmp_path):
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(ValueError, match="holds other files"):
        run(tmp_path)
    for seed in (0, 1):
        run(tmp_path / str(seed), seed=seed)
    shutil.copy(parts(tmp_path / "1")[0], tmp_path / "0" / "parts")
    with pytest.raises(ValueError, match="not a part of this folder's grid"):
        grid.load(tmp_path / "0")


@pytest.mark.parametrize(
    ("change", "message"), [({"format_version": 2}, "Upgrade netkin"), ({"seed": "x"}, "damaged")]
)
def test_a_manifest_that_cannot_be_read(change, message, tmp_path):
    run(tmp_path)
    path = tmp_path / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ValueError, match=message):
        run(tmp_path)


@pytest.mark.parametrize("library", ["netkin", "numpy", "pandas"])
def test_after_an_upgrade_a_folder_opens_but_is_not_continued(library, tmp_path, monkeypatch):
    def framed(n, kind, rng):
        return pd.DataFrame([trial(n, kind, rng)])

    run(tmp_path, 4, framed)
    before, real = contents(tmp_path), versions._version
    if library == "netkin":
        monkeypatch.setattr(versions, "_own_version", lambda: "99")
    else:
        monkeypatch.setattr(
            versions, "_version", lambda name: "99" if name == library else real(name)
        )
    for finished_or_not in (4, 6):
        with pytest.raises(ValueError, match=rf"different versions \({library} \S+ and 99\)"):
            run(tmp_path, finished_or_not, framed)
    for old in (grid.load(tmp_path), run(tmp_path, 4, framed, mix_versions=True)):
        assert_unbroken(old)
        assert "before a change of version" in repr(old)
    assert contents(tmp_path) == before

    run(tmp_path, 6, framed, mix_versions=True)
    result = grid.load(tmp_path)
    assert [each[library] == "99" for each in result.versions] == [False, True]
    assert "different versions" in repr(result)
    with pytest.warns(NetkinWarning, match="different versions"):
        assert_unbroken(result, 6)


def test_a_folder_in_format_1_opens_and_resumes(tmp_path, monkeypatch):
    """The fixture stands for users' folders, and is never made again.

    It holds shard 1/2 of this grid, in which the cell (0.5, None) failed.
    """

    def raw_draw(share, kind, rng):
        bits = rng.bit_generator.random_raw()  # NumPy promises this stream, unlike `normal`'s.
        return {"draw": bits >> 1, "half": share / 2, "odd": bits % 2 == 1, "text": f"é{kind}"}

    factors = {"share": [0.5, 2.0], "kind": ["a", None]}
    options = {"function": raw_draw, "factors": factors, "seed": 7}
    stored = grid.load(FORMAT_1)
    assert (stored.n_done, stored.n_failed, stored.n_pending) == (6, 2, 8)
    assert stored.failures[0].error == "ValueError: out of luck"
    with pytest.warns(NetkinWarning, match="lacks 8 replications"):
        rows = stored.to_frame()
    expected = run(None, **options).to_frame().iloc[[0, 1, 8, 9, 14, 15]]
    assert_frame_equal(rows, expected.reset_index(drop=True), check_exact=True)

    monkeypatch.setattr(versions, "_own_version", lambda: "99")
    folder = shutil.copytree(FORMAT_1, tmp_path / "grid")
    resumed = run(folder, function_id="raw draw", mix_versions=True, **options)
    assert resumed.complete
    with pytest.warns(NetkinWarning, match="different versions"):
        assert_unbroken(resumed, **options)
