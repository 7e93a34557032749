import json
import pickle

import numpy as np
import pandas as pd
import pytest

import netkin
from netkin import simulate
from netkin.cli.main import main

NODES = list("abcde")
A = 0.3 * (np.eye(5, k=1) + np.eye(5, k=-1))
B = A.copy()
B[0, 1] = B[1, 0] = 0.0
PILOT = [
    pd.DataFrame(rows, columns=NODES)
    for rows in simulate.normal_samples([A, B], 400, rng=0).round(4)
]
QUICK = {"n_simulations": 6, "n_resamples": 19, "rng": 0}


def named(network):
    return pd.DataFrame(network, NODES, NODES)


def test_power_is_that_of_a_plain_loop_of_compare():
    count, rng = 250, np.random.default_rng(0)
    covs = [np.linalg.inv(np.eye(5) - network) for network in (A, B)]
    studies = [
        netkin.compare(
            rng.multivariate_normal(np.zeros(5), covs[0], 240),
            rng.multivariate_normal(np.zeros(5), covs[1], 360),
            n_resamples=39,
            rng=rng,
        )
        for _ in range(count)
    ]
    result = simulate.power(A, B, 240, ratio=1.5, n_simulations=count, n_resamples=39, rng=1)
    for name, (found,) in result.power.items():
        expected = np.mean([each.tests[name].pvalue <= 0.05 for each in studies])
        assert abs(found - expected) < 3.5 * np.sqrt(2 * expected * (1 - expected) / count)
    assert 0.25 < result.power["similarity"][0] < 0.75  # Where a mistake would show most.
    widths = [each.corrected.high - each.corrected.low for each in studies]
    assert result.interval_width[0] == pytest.approx(np.mean(widths), rel=0.05)
    median = np.median([each.similarity for each in studies])
    assert result.median_similarity[0] == pytest.approx(median, abs=0.02)


def test_equal_populations_give_the_level():
    result = simulate.power(A, A, 300, alpha=0.2, n_simulations=200, n_resamples=19, rng=0)
    assert result.to_frame().filter(like="power").to_numpy() == pytest.approx(0.2, abs=0.1)
    assert "every rejection is a false one" in result.notes[0]


def test_a_size_depends_on_neither_workers_nor_other_sizes():
    both = simulate.power(A, B, [3000, 60], **QUICK, workers=3)
    alone = simulate.power(named(A), named(B).iloc[::-1, ::-1], 3000, **QUICK, workers=1)
    pd.testing.assert_series_equal(
        both.to_frame().iloc[1], alone.to_frame().iloc[0], check_names=False
    )
    assert (both.required_n(), both.required_n(0)) == (3000, 60)
    assert "sF: 3,000" in repr(pickle.loads(pickle.dumps(both)))


@pytest.mark.parametrize("similarity", [0.8, 0.95, 1.0])
def test_the_difference_is_scaled_about_the_mean(similarity):
    result = simulate.power(A, B, 50, similarity=similarity, **QUICK)
    assert netkin.similarity(*result.networks) == pytest.approx(similarity)
    np.testing.assert_allclose(result.networks.sum(axis=0), A + B, atol=1e-12)


def test_a_pilots_noise_is_not_taken_for_a_difference():
    result = simulate.power(PILOT[0], PILOT[1][NODES[::-1]], 100, **QUICK)
    corrected = netkin.corrected_similarity(*PILOT)
    assert result.similarity == pytest.approx(corrected.estimate)
    assert result.similarity > corrected.uncorrected
    assert np.abs(result.networks - [A, B]).max() < 0.15


@pytest.mark.parametrize(
    ("options", "answers"),
    [
        ({"levels": 4}, "Likert"),
        ({"thresholds": [0, 1], "correlation": "polychoric"}, "Likert"),
        ({"model": "pcor"}, "normal"),
        ({"model": "ising"}, "0/1"),
    ],
)
def test_other_answers_and_models(options, answers):
    scale = 6 if answers == "0/1" else 1
    result = simulate.power(scale * A, scale * B, 2000, **QUICK, **options)
    assert (result.answers, result.power["similarity"][0]) == (answers, 1)
    assert np.isnan(result.interval_width[0]) == (answers == "0/1")


def test_studies_that_fail_are_counted_and_not_significant():
    result = simulate.power(A, B, 40, thresholds=[1.6], **QUICK | {"n_simulations": 20})
    assert 0 < result.n_failed[0] < 20
    assert f"{result.n_failed[0]} studies could not be analysed" in result.notes[0]


@pytest.mark.parametrize(
    ("a", "b", "options", "message"),
    [
        (A, PILOT[0], {}, "both be"),
        (A, B[:4, :4], {}, "4"),
        (A, 3 * B, {}, "No population"),
        (A, [A, B], {}, "one network"),
        (A, A, {"similarity": 0.9}, "no difference"),
        (A, B, {"similarity": 0.2}, "Choose a higher"),
        (A, B, {"n": 5}, "size, for 5 nodes"),
        (A, B, {"n": []}, "at least one"),
        (A, B, {"n_resamples": 5}, "n_resamples"),
        (A, B, {"n_simulations": 10**8}, "limit"),
        (A, B, {"correlation": "polychoric"}, "levels"),
        (A, B, {"thresholds": [9]}, "No simulated study"),
        (A, B, {"paired": True}, "no option 'paired'"),
        (*PILOT, {"levels": 5}, "twice"),
        (*PILOT, {"model": "ising"}, "two networks"),
        (PILOT[0], PILOT[1][:20], {"labels": ("well", "ill")}, "y is ill. y has too few rows"),
    ],
)
def test_bad_input(a, b, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        simulate.power(a, b, **{"n": 50, **QUICK, **options})


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    named(A).to_csv("a.csv")
    named(B).iloc[::-1, ::-1].to_csv("b.csv", sep=";", decimal=",")
    named(A + 2 * np.eye(5)).to_csv("cov.csv")
    pd.concat(PILOT, keys=["x", "y"], names=["arm", "id"]).droplevel("id").to_csv("pilot.csv")

    def run(arguments):
        quick = "--n 80 300 --simulations 6 --resamples 19 --seed 0"
        return main(f"power {arguments} {quick}".split()), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("files", "given"), [("a.csv b.csv", (A, B)), ("pilot.csv --by arm", PILOT)]
)
def test_the_command_gives_the_functions_result(command, files, given):
    expected = simulate.power(*given, [80, 300], **QUICK)
    code, out, _ = command(f"{files} --json")
    assert code == 0
    pd.testing.assert_frame_equal(pd.DataFrame(json.loads(out)["sizes"]), expected.to_frame())
    assert command(files)[1].startswith(repr(expected))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.csv", "two files"),
        ("a.csv none.csv", "none.csv"),
        ("a.csv cov.csv", "covariance matrix"),
        ("a.csv b.csv --items a b", "need --by"),
        ("pilot.csv --by arm --undirected", "not for pilot"),
    ],
)
def test_the_commands_mistakes(command, arguments, message):
    code, out, err = command(arguments)
    assert (code, out) == (1, "")
    assert message in err


def test_weak_correlations_are_not_taken_for_a_network(command):
    weak = simulate.implied_correlation(A / 2)
    with pytest.raises(ValueError, match="b has ones on its diagonal"):
        simulate.power(A, weak, 50, **QUICK)
    with pytest.raises(ValueError, match="network has ones on its diagonal"):
        simulate.manipulate(weak, "dampen")
    named(weak).to_csv("weak.csv")
    code, _, error = command("a.csv weak.csv")
    assert code == 1
    assert "weak.csv has ones on its diagonal" in error
