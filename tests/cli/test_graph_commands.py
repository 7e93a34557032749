import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from benchmarks.suites.cohorts import functional_networks
from netkin import graph
from netkin.cli.main import main

NETWORKS = functional_networks(12, 20, 0)
PEOPLE = pd.DataFrame({"id": range(12), "dx": ["ill", "well"] * 6, "age": np.arange(12) ** 2 / 4})


@pytest.fixture
def study(tmp_path):
    for number, matrix in enumerate(NETWORKS):
        np.savetxt(tmp_path / f"sub-{number:02}.txt", matrix)
    PEOPLE.assign(person=PEOPLE.id // 2)[::-1].to_csv(tmp_path / "people.csv", index=False)
    files = [str(tmp_path), "--table", str(tmp_path / "people.csv"), "--by", "dx"]
    return ["connectomes", *files, "--surrogates", "3", "--resamples", "99"]


@pytest.fixture
def graphs(tmp_path):
    a, b = graph.watts_strogatz(30, 6, 0.1, rng=0), graph.watts_strogatz(40, 4, 0.3, rng=0)
    np.savetxt(tmp_path / "a.txt", np.asarray(a))
    b.to_frame().to_csv(tmp_path / "b.csv", index=False)
    files = [str(tmp_path / "a.txt"), str(tmp_path / "b.csv")]
    return ["graphs", *files, "--draws", "40", "--undirected"], a, b


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("--densities 0.2:0.3:0.05 0.4", {"densities": [0.2, 0.25, 0.3, 0.4]}),
        ("--paired person --equal-var", {"paired": PEOPLE.id // 2, "equal_var": True}),
        (
            "--no-threshold --keep-weights --negative absolute --null shuffle",
            {"densities": None, "keep_weights": True, "negative": "absolute", "null": "shuffle"},
        ),
        (
            "--adjust-connectivity --measures efficiency --groups well ill",
            {"adjust_connectivity": True, "measures": "efficiency", "labels": ["well", "ill"]},
        ),
    ],
)
def test_the_studys_json_holds_what_the_library_returns(study, capsys, arguments, options):
    shared = "--covariates age --edge-threshold 2 --cluster-size intensity --seed 4 --json"
    assert main([*study, *arguments.split(), *shared.split()]) == 0
    printed = json.loads(capsys.readouterr().out)
    options |= {"covariates": PEOPLE.age, "edge_threshold": 2, "cluster_size": "intensity"}
    expected = graph.group_study(
        NETWORKS, PEOPLE.dx, n_surrogates=3, n_resamples=99, rng=4, **options
    )
    for name, effect in expected.tests.items():
        assert printed["tests"][name] == asdict(effect) | {"means": list(effect.means)}
    assert printed["similarity"]["pvalue"] == expected.similarity.pvalue
    assert [each["size"] for each in printed["clusters"]] == [
        each.size for each in expected.edges.clusters
    ]
    assert [each["group"] for each in printed["subjects"]] == list(PEOPLE.dx)


def test_the_comparisons_json_holds_what_the_library_returns(graphs, capsys):
    arguments, a, b = graphs
    assert main([*arguments, "--measures", "efficiency", "--seed", "2", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    expected = graph.compare(a, b, ["efficiency"], n_draws=40, rng=2).to_dict()
    assert {key: printed[key] for key in expected} == json.loads(json.dumps(expected))


def test_the_option_that_a_message_names_works(graphs, tmp_path, capsys):
    arguments, _, b = graphs
    b.to_frame().query("source != 7 and target != 7").to_csv(tmp_path / "b.csv", index=False)
    assert main(arguments) == 1
    assert "Give --nodes-b 40 to count" in capsys.readouterr().err
    assert main([*arguments, "--nodes-b", "40", "--seed", "0", "--json"]) == 0
    assert [each["n_nodes"] for each in json.loads(capsys.readouterr().out)["graphs"]] == [30, 40]


def test_signed_matrices_are_compared_above_a_threshold(study, capsys):
    files = [f"{study[1]}/sub-0{k}.txt" for k in (0, 1)]
    arguments = ["graphs", *files, "--draws", "40", "--seed", "1", "--measures", "clustering"]
    assert main(arguments) == 1
    assert "negative" in capsys.readouterr().err
    assert main([*arguments, "--threshold", "0.3", "--binary"]) == 0
    graphs = graph.threshold(NETWORKS[:2], value=0.3, keep_weights=True)
    options = {"labels": ("sub-00", "sub-01"), "weighted": False, "n_draws": 40, "rng": 1}
    expected = graph.compare(*graphs, "clustering", **options)
    assert capsys.readouterr().out.startswith(str(expected))


@pytest.mark.parametrize("command", ["study", "graphs"])
def test_the_printed_seed_repeats_the_report(request, capsys, command):
    arguments = request.getfixturevalue(command)
    arguments = arguments[0] if command == "graphs" else arguments
    assert main(arguments) == 0
    report = capsys.readouterr().out
    main([*arguments, "--seed", report.split()[-1].rstrip(".")])
    assert capsys.readouterr().out == report


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("--by diagnosis", "no column 'diagnosis'"),
        ("--densities 10 20", "shares"),
        ("--covariates dx", "tell the groups apart"),
        ("--measures speed", "one of"),
        ("--table absent.csv", "absent.csv"),
    ],
)
def test_a_mistake_is_one_line(study, capsys, extra, message):
    assert main([*study, *extra.split()]) == 1
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert message in error


@pytest.mark.filterwarnings("always:.*looks directed")
def test_one_message_asks_all_and_each_file_keeps_its_direction(tmp_path, capsys):
    once = graph.watts_strogatz(30, 6, 0.1, rng=0).to_frame()
    once.replace(5, 30).to_csv(tmp_path / "a.csv", index=False)
    pd.concat([once, once[::2].rename(columns={"source": "target", "target": "source"})]).to_csv(
        tmp_path / "b.csv", index=False
    )
    files = [str(tmp_path / name) for name in ("a.csv", "b.csv")]
    command = ["graphs", *files, "--draws", "40", "--measures", "clustering"]
    assert main(command) == 1
    message = capsys.readouterr().err
    assert "--nodes-a 30" in message
    assert "--undirected-a " in message
    assert main([*command, "--nodes-a", "30", "--undirected-a"]) == 0
    printed = capsys.readouterr().out
    assert " undirected, binary" in printed
    assert " directed, binary" in printed
    assert main([*command, "--nodes-a", "30", "--undirected"]) == 0
    assert "b.csv looks directed" in capsys.readouterr().err
