import json
import subprocess
import sys

import pandas as pd
import pytest

import netkin
from benchmarks.suites.inputs import survey_groups
from netkin.cli.main import main

GROUPS = [pd.DataFrame(rows, columns=list("abcde")) for rows in survey_groups(5, (300, 200, 50), 0)]


@pytest.fixture
def survey(tmp_path):
    table = pd.concat(GROUPS, keys=["old", "young", "other"], names=["age", None]).droplevel(1)
    table.iloc[0, 0] = None
    table.to_csv(tmp_path / "survey.csv")
    return str(tmp_path / "survey.csv")


def test_json_holds_what_the_library_returns(survey, capsys):
    options = ["--groups", "young", "old", "--seed", "3", "--resamples", "99", "--gamma", "0.25"]
    assert main(["compare", survey, "--by", "age", "--json", *options]) == 0
    printed = json.loads(capsys.readouterr().out)
    expected = netkin.compare(GROUPS[1], GROUPS[0][1:], n_resamples=99, gamma=0.25, rng=3)
    (pair,) = printed["pairs"]
    assert printed["groups"]["old"] == {
        "n": 299,
        "dropped": 1,
        "edges": expected.networks[1].n_edges,
    }
    assert (pair["a"], pair["b"]) == ("young", "old")
    assert pair["similarity"] == expected.similarity
    assert pair["edge_correlation"] == expected.edge_correlation
    assert pair["pvalues"] == {name: test.pvalue for name, test in expected.tests.items()}


def test_the_printed_seed_repeats_the_report(survey, capsys):
    arguments = ["compare", survey, "--by", "age", "--groups", "old", "young"]
    main(arguments)
    report = capsys.readouterr().out
    for part in ("a, b, c, d, e", "Rows dropped", "sF by chance alone", "(scor)", "(M)", "(S)"):
        assert part in report
    main([*arguments, "--seed", report.split()[-1].rstrip(".")])
    assert capsys.readouterr().out == report


def test_the_demo_says_that_it_is_simulated(capsys):
    assert main(["demo"]) == 0
    assert capsys.readouterr().out.startswith("This survey is simulated")
    assert main(["demo", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["simulated"] is True


def test_compiling_is_announced(capsys, monkeypatch):
    for compiled in (False, True):
        monkeypatch.setattr("netkin.cli.survey.is_compiled", lambda _, answer=compiled: answer)
        main(["demo"])
        assert ("compiling" in capsys.readouterr().err) is not compiled


def test_a_cold_cache_is_told_from_a_warm_one(run_python, tmp_path):
    code = """
        from netkin.kernels._jit import is_compiled
        from netkin.kernels._inspection import inspect_networks
        import numpy as np
        print(is_compiled(inspect_networks))
        inspect_networks(np.zeros((1, 2, 2)))
    """
    assert [run_python(code, NUMBA_CACHE_DIR=tmp_path) for _ in range(2)] == ["False", "True"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "required: --by"),
        (["--by", "sex"], "no column 'sex'. Its columns are 'age', 'a'"),
        (["--by", "age"], "--groups A B; column 'age' has 'old', 'young', 'other'"),
        (["--by", "age", "--groups", "old", "new"], "no group 'new'"),
        (["--by", "age", "--groups", "old", "old"], "two different groups"),
        (["--by", "age", "--items", "a", "z"], "no column 'z'"),
        (["--by", "age", "--items", "a"], "at least 2 variables"),
        (["--by", "age", "--resamples", "0"], "from 1 up"),
        (["--by", "age", "--groups", "old", "young", "--gamma", "-1"], "gamma must be"),
    ],
)
def test_a_mistake_gives_two_lines_at_most(survey, arguments, message):
    command = [sys.executable, "-m", "netkin", "compare", survey, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    assert done.stdout == ""
    assert message in done.stderr
    assert len(done.stderr.splitlines()) <= 2


def test_a_missing_file(tmp_path, capsys):
    assert main(["compare", str(tmp_path / "none.csv"), "--by", "age"]) == 1
    assert "none.csv: No such file" in capsys.readouterr().err


def test_a_missing_extra_says_what_to_install(survey, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert main(["compare", survey, "--by", "age"]) == 1
    assert 'pip install ".[app]"' in capsys.readouterr().err
