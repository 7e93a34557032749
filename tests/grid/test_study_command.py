"""The frame around every study, on a small one of the tests' own."""

from types import SimpleNamespace

import pandas as pd
import pytest

from grid_trials import FACTORS, trial
from netkin import studies
from netkin.cli.main import main
from netkin.studies import registry

NAME = next(iter(registry.module_names()))


@pytest.fixture
def study(monkeypatch):
    def figures(table, rows):
        figure, axes = studies.panels(1, 1, width=1, height=1)
        axes[0, 0].axis("off")
        return {"means": figure}

    module = SimpleNamespace(
        design=lambda quick: studies.Design(trial, FACTORS, 2 if quick else 6),
        table=lambda rows: rows.groupby("n", as_index=False)["mean"].agg(["mean", "size"]),
        figures=figures,
    )
    monkeypatch.setattr("netkin.studies.running.find", lambda name: module)
    return module


def command(folder, *arguments):
    return main(["study", NAME, "--out", str(folder), *arguments])


@pytest.mark.parametrize(
    ("arguments", "size"), [([], 18), (["--quick"], 6), (["--replications", "3"], 9)]
)
def test_a_table_and_a_figure_are_saved(study, arguments, size, tmp_path, capsys):
    assert command(tmp_path, *arguments) == 0
    assert pd.read_csv(tmp_path / "results.csv")["size"].tolist() == [size, size]
    assert (tmp_path / "means.png").read_bytes().startswith(b"\x89PNG")
    assert f"Saved {tmp_path / 'results.csv'}" in capsys.readouterr().out


def test_the_last_shard_saves_the_table_of_one_run(study, tmp_path):
    whole, shared = tmp_path / "whole", tmp_path / "shared"
    assert command(whole) == command(shared, "--shard", "2/2") == 0
    assert not (shared / "results.csv").exists()
    assert command(shared, "--shard", "1/2") == 0
    assert (shared / "results.csv").read_bytes() == (whole / "results.csv").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"), [(["--seed", "1"], "the seed 0, not 1"), (["--quick"], "--quick'")]
)
def test_another_run_is_refused(study, arguments, message, tmp_path, capsys):
    assert (command(tmp_path), command(tmp_path, *arguments)) == (0, 1)
    assert message in capsys.readouterr().err


@pytest.mark.filterwarnings("default::netkin.NetkinWarning")
def test_old_results_are_reused_only_if_asked(study, tmp_path, monkeypatch, capsys):
    assert command(tmp_path) == 0
    saved = (tmp_path / "results.csv").read_bytes()
    (tmp_path / "results.csv").unlink()
    monkeypatch.setattr("netkin.grid.versions._own_version", lambda: "9.0")
    study.design = lambda quick: studies.Design(lambda **cell: trial(**cell), FACTORS, 6)
    assert command(tmp_path) == 1
    assert "For new results, use another folder" in capsys.readouterr().err
    assert not (tmp_path / "results.csv").exists()
    assert command(tmp_path, "--mix-versions") == 0
    assert (tmp_path / "results.csv").read_bytes() == saved
    assert "before a change of version" in capsys.readouterr().out
    assert command(tmp_path, "--replications", "7") == 1
    assert "--mix-versions" in capsys.readouterr().err
    with pytest.warns(match="different versions"):
        assert studies.run(NAME, tmp_path, replications=7, mix_versions=True).grid.complete


@pytest.mark.filterwarnings("default::netkin.NetkinWarning")
def test_failures_give_a_failing_exit_code(study, tmp_path, capsys):
    study.design = lambda quick: studies.Design(lambda n, rng: {"mean": 1 / n}, {"n": [0, 1]}, 2)
    assert command(tmp_path) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_every_study_is_listed(capsys):
    assert main(["study", "--list"]) == 0
    assert "finite-sample: Figures 11-14" in capsys.readouterr().out
    assert all(studies.available().values())
    with pytest.raises(ValueError, match="The studies are: "):
        studies.run("finite sample")
