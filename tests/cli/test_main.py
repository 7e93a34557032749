import json
import re
import runpy
import shlex
import sys
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import netkin
from benchmarks.suites.inputs import survey_groups
from netkin.cli.main import _parser, main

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
    assert pair["corrected"]["low"] == expected.corrected.low
    assert pair["edges"] == expected.edges.to_frame().to_dict("records")
    assert pair["nodes"] == expected.nodes.to_frame().to_dict("records")
    assert pair["pvalues"] == {name: test.pvalue for name, test in expected.tests.items()}


def test_many_groups_give_what_the_library_returns(tmp_path, capsys):
    table = pd.concat(GROUPS, keys=list("xyz"), names=["land", None]).droplevel(1).reset_index()
    table["region"] = table.land.map({"x": "north", "y": "north", "z": "south"})
    table.to_csv(tmp_path / "lands.csv", index=False)
    arguments = ["compare", str(tmp_path / "lands.csv"), "--by", "land", "--grouping", "region"]
    arguments += ["--seed", "1", "--adjust", "fdr", "--statistic", "strength", "--clusters", "2"]
    assert main([*arguments, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    expected = netkin.compare_groups(
        table, "land", grouping="region", adjust="fdr", statistic="strength", rng=1
    )
    assert list(printed["groups"]) == ["x", "y", "z"]
    assert printed["omnibus"]["pvalue"] == expected.omnibus.pvalue
    assert printed["similarity"] == expected.similarity.tolist()
    assert [pair["pvalues"] for pair in printed["pairs"]] == [p.pvalues for p in expected.pairs]
    assert printed["clusters"]["members"] == expected.clusters(2).members
    assert [row["n_pairs"] for row in printed["grouping"]] == [1, 2]
    assert main(arguments) == 0
    report = capsys.readouterr().out
    for part in ("Omnibus", "false discovery rate", "(S)", "within north", "\n1: "):
        assert part in report


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("--correlation spearman --adjust none", {"correlation": "spearman", "adjust": "none"}),
        ("--correlation polychoric --repair", {"correlation": "polychoric", "repair": True}),
        ("--model pcor --missing pairwise", {"model": "pcor", "missing": "pairwise"}),
        ("--model ising --rule or", {"model": "ising", "rule": "or"}),
        ("--id person --bootstrap 39", {"id": "person", "bootstrap": 39}),
        ("--paired --no-standardize", {"paired": True, "standardize": False}),
        ("--strata site --null permutation", {"strata": "site", "null": "permutation"}),
        ("--covariates site age", {"covariates": ["site", "age"]}),
    ],
)
def test_options_reach_the_library(tmp_path, capsys, arguments, options):
    rng = np.random.default_rng(0)
    design = {"person": np.arange(200), "site": ["n", "s"] * 100, "age": np.arange(200) % 40 + 20}
    x, y = (
        (rows[:200] > 3 if "ising" in arguments else rows[:200]).assign(
            **{name: rng.permutation(design[name]) for name in design if name in arguments}
        )
        for rows in GROUPS[:2]
    )
    x["a"] = x.a.astype(float).where(x.index > 2)
    pd.concat([x.assign(wave=1), y.assign(wave=2)]).to_csv(tmp_path / "waves.csv", index=False)
    command = ["compare", str(tmp_path / "waves.csv"), "--by", "wave", *arguments.split()]
    command += ["--seed", "0", "--resamples", "39"]
    expected = netkin.compare(x, y, labels=["1", "2"], n_resamples=39, rng=0, **options)
    assert main(command) == 0
    assert capsys.readouterr().out.startswith(repr(expected))
    assert main([*command, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["pairs"][0]["chance_similarity"] == pytest.approx(expected.chance_similarity)
    assert len(printed["groups"]["2"].get("intervals", ())) == 10 * ("bootstrap" in options)


def test_details_list_every_edge(capsys):
    assert main(["demo", "--details", "--resamples", "19"]) == 0
    assert "\nlonely, bored " in capsys.readouterr().out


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
        ([], "Name the column of groups with --by"),
        (["--by", "sex"], "no column 'sex'. Its columns are 'age', 'a'"),
        (["--by", "aeg"], "Did you mean 'age'?"),
        (["--by", "age", "--groups", "old", "yuong"], "Did you mean 'young'?"),
        (["--by", "age", "--resamples", "58"], "too few for any of 3 pairs"),
        (["--by", "age", "--details"], "Choose two with --groups A B"),
        (["--by", "age", "--clusters", "4"], "--clusters is 4; the limit is 3"),
        (["--by", "age", "--groups", "old", "young", "--clusters", "2"], "more than two groups"),
        (["--by", "age", "--groups", "old"], "At least two groups"),
        (["--by", "age", "--groups", "old", "new"], "no group 'new'"),
        (["--by", "age", "--groups", "old", "old"], "different groups"),
        (["--by", "age", "--items", "a", "z"], "no column 'z'"),
        (["--by", "age", "--items", "a"], "at least 2 variables"),
        (["--by", "age", "--resamples", "0"], "from 1 up"),
        (["--by", "age", "--groups", "old", "young", "--gamma", "-1"], "gamma must be"),
    ],
)
def test_a_mistake_gives_two_lines_at_most(survey, arguments, message, capsys, monkeypatch):
    monkeypatch.setattr("netkin.cli.survey.is_compiled", lambda _: True)
    monkeypatch.setattr(sys, "argv", ["netkin", "compare", survey, *arguments])
    # The program tunes the garbage collector, which must not outlast it in this process.
    monkeypatch.setattr("netkin.cli.main.gc", Mock())
    with pytest.raises(SystemExit) as stopped:
        runpy.run_module("netkin", run_name="__main__")
    printed = capsys.readouterr()
    assert stopped.value.code != 0
    assert printed.out == ""
    assert message in printed.err
    assert len(printed.err.splitlines()) <= 2


@pytest.mark.filterwarnings("always:Left out below the data")
def test_a_row_of_totals_is_named_and_changes_nothing(survey, capsys):
    command = ["compare", survey, "--by", "age", "--seed", "0", "--resamples", "99"]
    assert main(command) == 0
    clean = capsys.readouterr().out
    with open(survey, "a") as file:
        file.write("Total,1,2,3,4,5\n```\n")
    assert main(command) == 0
    printed = capsys.readouterr()
    assert printed.out == clean
    assert "row 552 ('Total'), row 553 ('```')" in printed.err
    with open(survey, "a") as file:
        file.write("Gesamt,1,2,3,4,5\n")
    assert main(command) == 1
    assert "'Gesamt'" in capsys.readouterr().err


def test_a_missing_file(tmp_path, capsys):
    assert main(["compare", str(tmp_path / "none.csv"), "--by", "age"]) == 1
    assert "none.csv: No such file" in capsys.readouterr().err


def test_a_missing_extra_says_what_to_install(survey, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert main(["compare", survey, "--by", "age"]) == 1
    assert 'pip install ".[app]"' in capsys.readouterr().err


def test_the_report_names_what_was_left_out(tmp_path, capsys):
    paths = [str(tmp_path / name) for name in ("old.csv", "young.csv")]
    for path, rows in zip(paths, GROUPS, strict=False):
        rows.assign(id=rows.index, remark="fine").to_csv(path, index=False)
    assert main(["compare", *paths, "--resamples", "19"]) == 0
    assert "Columns left out: id (identifier); remark (text)." in capsys.readouterr().out
    assert main(["compare", *paths, "--resamples", "19", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["left_out"] == {"id": "identifier", "remark": "text"}
    assert printed["pairs"][0]["similarity"] == netkin.compare(*GROUPS[:2]).similarity


def test_every_command_has_examples_that_parse(capsys):
    parser = _parser()
    parser.print_help()
    commands = re.findall(r"^    (\w+)", capsys.readouterr().out, re.MULTILINE)
    assert {"compare", "similarity", "study"} <= set(commands)
    for command in commands:
        with pytest.raises(SystemExit):
            main([command, "--help"])
        examples = re.findall(r"^  netkin (.*)", capsys.readouterr().out, re.MULTILINE)
        assert {parser.parse_args(shlex.split(each)).command for each in examples} == {command}


def test_help_loads_no_library(run_python):
    code = """
        import sys
        from netkin.cli.main import _parser
        _parser().format_help()
        print(sorted({"numpy", "numba", "pandas"} & set(sys.modules)))
    """
    assert run_python(code) == "[]"


@pytest.mark.parametrize(
    "command", ["demo", "compare", "similarity", "graphs", "connectomes", "power", "study"]
)
def test_the_manual_has_every_option(capsys, command):
    manual = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text(encoding="utf-8")
    with pytest.raises(SystemExit):
        main([command, "--help"])
    options = re.compile(r"--[a-z][a-z-]*")
    assert f"`netkin {command}" in manual
    assert set(options.findall(capsys.readouterr().out)) <= set(options.findall(manual))
