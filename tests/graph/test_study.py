import pickle

import igraph
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netkin
from benchmarks.suites.cohorts import functional_networks
from graph_reference import FOLDER, load_values, needs_reference
from netkin import graph
from netkin._core.errors import NetkinWarning
from netkin.io.networks.records import Reading
from netkin.io.networks.subjects import Roles, read_subjects

GROUPS = np.array(["a"] * 6 + ["b"] * 8)
NETWORKS = functional_networks(14, 24, 0, coupling=np.where(GROUPS == "a", 0.7, 1.0))
AGE = np.random.default_rng(1).normal(40, 10, 14)
DENSITIES = [0.15, 0.2, 0.3]
UPPER = np.triu_indices(24, 1)


def study_of(networks=NETWORKS, **options):
    defaults = {"densities": DENSITIES, "n_surrogates": 4, "n_resamples": 199, "rng": 0}
    return graph.group_study(networks, GROUPS, **defaults | options)


def strongest(matrix, density):
    kept = np.argsort(-matrix[UPPER])[: round(density * len(UPPER[0]))]
    return igraph.Graph(24, np.column_stack(UPPER)[kept])


def test_curves_areas_and_t_match_igraph_and_scipy():
    study = study_of(n_surrogates=0)
    graphs = [[strongest(matrix, density) for density in DENSITIES] for matrix in NETWORKS]
    peers = {
        "clustering": lambda each: each.transitivity_avglocal_undirected(mode="zero"),
        "path_length": lambda each: each.average_path_length(),
    }
    assert list(study.tests) == [*peers, "efficiency"]
    for name, measure in peers.items():
        curves = np.array([[measure(each) for each in row] for row in graphs])
        areas = curves @ [0.025, 0.075, 0.05]
        np.testing.assert_allclose(study.curves[name], curves)
        np.testing.assert_allclose(study.areas[name], areas)
        expected = stats.ttest_ind(areas[:6], areas[6:], equal_var=False).statistic
        assert study.tests[name].statistic == pytest.approx(expected)
    np.testing.assert_allclose(study.subject_connectivity, NETWORKS[:, *UPPER].clip(0).mean(axis=1))


def test_ratios_are_to_the_surrogates_mean():
    study = study_of(densities=0.3, n_surrogates=300, measures="small_world")
    alone = graph.small_world(graph.threshold(NETWORKS[3], density=0.3), n_surrogates=1000, rng=1)
    assert study.areas["clustering_ratio"][3] == pytest.approx(alone.clustering_ratio, rel=0.03)
    assert study.areas["small_world"][3] == pytest.approx(alone.index, rel=0.03)


def test_overall_connectivity_is_tested_first_and_can_be_adjusted_for():
    plain, adjusted = study_of(), study_of(adjust_connectivity=True)
    assert plain.connectivity == adjusted.connectivity
    assert plain.connectivity.pvalue <= 0.01
    assert "differ in overall connectivity" in str(plain)
    by_hand = study_of(covariates=plain.subject_connectivity)
    assert (adjusted.tests, adjusted.covariates) == (by_hand.tests, ("overall connectivity",))
    assert adjusted.similarity.pvalue == by_hand.similarity.pvalue > plain.similarity.pvalue


def test_the_parts_agree_with_the_functions_for_them():
    study = study_of(covariates={"age": AGE}, edge_threshold=2.0)
    alone = graph.network_based_statistic(
        NETWORKS, GROUPS, covariates=AGE, threshold=2.0, n_resamples=199, rng=0
    )
    np.testing.assert_array_equal(study.edges.null_distribution, alone.null_distribution)
    design = np.column_stack([GROUPS == "a", GROUPS == "b", AGE - AGE.mean()])
    means = np.linalg.lstsq(design, NETWORKS.reshape(14, -1))[0][:2].reshape(2, 24, 24)
    np.testing.assert_allclose(study.mean_networks, means, atol=1e-12)
    assert study.similarity.statistic == pytest.approx(netkin.similarity(*means))


def test_results_repeat_at_any_workers_pickle_and_make_frames():
    study = pickle.loads(pickle.dumps(study_of(workers=1)))
    assert study.tests == study_of(workers=3).tests != study_of(rng=1).tests
    assert study.to_frame().shape == (8, 7)
    assert list(study.to_frame("subjects")["group"]) == list(GROUPS)
    assert study.to_frame("curves")["clustering"][4] == study.curves["clustering"][1, 1]
    assert max(map(len, str(study).splitlines())) <= 80


def test_weighted_signed_and_unthresholded_graphs():
    options = {"n_surrogates": 0, "measures": "clustering", "densities": None}
    study = study_of(keep_weights=True, negative="absolute", **options)
    np.testing.assert_allclose(study.areas["clustering"], graph.clustering(np.abs(NETWORKS)))
    binary = NETWORKS > 0.3
    np.testing.assert_allclose(
        study_of(binary, **options).areas["clustering"], graph.clustering(binary)
    )


def test_undefined_values_never_enter_an_area():
    study = study_of(densities=[0.008, 0.2, 0.3])  # Two edges make no triangle.
    ratios = study.curves["clustering_ratio"]
    assert np.isnan(ratios[:, 0]).all()
    np.testing.assert_allclose(study.areas["clustering_ratio"], ratios[:, 1:].sum(axis=1) * 0.05)
    assert any("clustering_ratio leaves out 0.008" in note for note in study.notes)
    with pytest.warns(NetkinWarning, match="clustering_ratio is not tested"):
        assert list(study_of(densities=0.008, measures="clustering").tests) == ["clustering"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"densities": [10, 20]}, "shares"),
        ({"densities": [1e-4]}, "leaves no edge"),
        ({"densities": [1.0], "subjects": "ABCDEFGHIJKLMN"}, "'[A-N]' has too few positive"),
        ({"networks": NETWORKS > 0.3}, "binary"),
        ({"measures": ["modularity"]}, "one of 'clustering'"),
        ({"measures": graph.degrees}, "one number for each graph"),
        ({"negative": "signed"}, "negative"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        study_of(**options)


@needs_reference
def test_the_mouse_connectomes():
    paths = [FOLDER / "data" / f"mice_{strain}.csv.gz" for strain in ("B6", "BTBR")]
    data = read_subjects(paths, Roles(), Reading(directed=False))
    study = graph.group_study(**vars(data), densities=0.1, n_surrogates=0, n_resamples=199, rng=0)
    mice = load_values("mice")["subjects"]
    assert study.subjects == tuple(str(mouse["subject"]) for mouse in mice)
    np.testing.assert_allclose(study.areas["clustering"], [mouse["C"] for mouse in mice])
    np.testing.assert_allclose(study.areas["path_length"], [mouse["L"] for mouse in mice])
    assert max(study.edges.pvalue, study.similarity.pvalue) <= 0.01


@needs_reference
def test_the_adhd_table():
    path = FOLDER / "data" / "adhd_frontal28.csv.gz"
    data = read_subjects([path], Roles(by="group", covariates=["sex", "age"]), Reading())
    study = graph.group_study(**vars(data), n_surrogates=5, n_resamples=99, rng=0)
    assert (study.design.sizes, study.mean_networks.shape) == ((23, 25), (2, 28, 28))
    table = pd.read_csv(path)
    design = np.column_stack([table.Group == "Control", table.Sex == "F", table.Age, np.ones(48)])
    expected = np.linalg.lstsq(design, table["FAD.F1D"])[0][0]
    place = tuple(map(study.edges.nodes.index, ("FAD", "F1D")))
    assert study.edges.difference[place] == pytest.approx(expected)
