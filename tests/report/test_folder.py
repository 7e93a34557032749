import errno
import itertools
import json
from argparse import Namespace
from pathlib import Path

import pandas as pd
import pytest

from netkin.cli.running import Outcome, analysis
from netkin.report.content import Report, Table
from netkin.report.folder import MANIFEST, write_folder

OLD = {"report.html": b"old", "tables/a.csv": b"old", "tables/gone.csv": b"old"}
NEW = {"report.html": b"new", "tables/a.csv": b"new", "figures/b.png": b"new"}


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


def outcome(_):
    report = Report("Title", ["We did it."], [Table("a", "A.", pd.DataFrame({"x": [1]}))], [])
    return Outcome("Found.", 5, lambda: {"x": float("nan")}, lambda: report)


def run(command, out, overwrite=False):
    return analysis(command)(Namespace(out=out, overwrite=overwrite, json=False))


def test_a_new_folder_is_made_with_its_parents(tmp_path):
    out = tmp_path / "a" / "b"
    assert run(outcome, out) == "Found.\n\nTo repeat this run exactly, give --seed 5."
    assert set(contents(out)) == {MANIFEST, "report.html", "results.json", "tables", "tables/a.csv"}
    assert json.loads((out / "results.json").read_text())["x"] is None
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


@pytest.mark.parametrize(
    ("out", "overwrite", "message"),
    [
        ("earlier", False, "holds earlier results.*--overwrite"),
        ("own", False, "holds other files"),
        ("own", True, "holds other files"),
        ("own/report.html", True, "is a file"),
        ("own/report.html/below", False, "Cannot write to"),
        (None, True, "--overwrite needs --out"),
    ],
)
def test_a_folder_is_refused_before_the_analysis_starts(tmp_path, out, overwrite, message):
    write_folder(tmp_path / "earlier", OLD, False)
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "report.html").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=message):
        run(lambda _: pytest.fail("The analysis started."), out and tmp_path / out, overwrite)
    assert contents(tmp_path) == before


def test_overwriting_replaces_only_what_netkin_wrote(tmp_path):
    write_folder(tmp_path, OLD, False)
    (tmp_path / "tables" / "notes.csv").write_bytes(b"mine")
    write_folder(tmp_path, NEW, True)
    files = {name: data for name, data in contents(tmp_path).items() if data and name != MANIFEST}
    assert files == NEW | {"tables/notes.csv": b"mine"}
    with pytest.raises(ValueError, match="which netkin did not write"):
        write_folder(tmp_path, {"tables/notes.csv": b"new"}, True)
    assert (tmp_path / "tables" / "notes.csv").read_bytes() == b"mine"


def test_results_that_appear_meanwhile_are_kept_and_the_new_ones_printed(tmp_path, capsys):
    def overtaken(options):
        write_folder(options.out, OLD, False)
        return outcome(options)

    with pytest.raises(ValueError, match="earlier results"):
        run(overtaken, tmp_path / "out")
    assert (tmp_path / "out" / "report.html").read_bytes() == b"old"
    assert "--seed 5" in capsys.readouterr().out


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_an_analysis_that_stops_leaves_nothing(tmp_path, error):
    def stopped(_):
        raise error

    with pytest.raises(error):
        run(stopped, tmp_path / "a" / "b")
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "Disk full"), KeyboardInterrupt()])
@pytest.mark.parametrize("step", ["write_bytes", "rename"])
@pytest.mark.parametrize("is_replacing", [False, True])
def test_a_stop_at_any_step_leaves_all_as_it_was(tmp_path, monkeypatch, error, step, is_replacing):
    out, real = tmp_path / "a" / "out", getattr(Path, step)
    if is_replacing:
        write_folder(out, OLD, False)
    before, remaining = contents(tmp_path), [0]

    def stopping(*arguments):
        real(*arguments)
        remaining[0] -= 1
        if remaining[0] == 0:
            raise error

    monkeypatch.setattr(Path, step, stopping)
    for count in itertools.count(1):
        remaining[0] = count
        try:
            write_folder(out, NEW, True)
            break
        except type(error):
            assert contents(tmp_path) == before
    assert count > 1
    assert contents(out).items() >= NEW.items()
