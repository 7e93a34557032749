import itertools
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import squareform
from sklearn.metrics import silhouette_score

import naive
import netkin
from benchmarks.suites.inputs import survey_groups
from netkin._core.pvalues import adjust_pvalues
from netkin.networks.comparing.groups import overall_similarity
from netkin.networks.nulls.permutation import choose_resamples, sequential_pvalue

ROWS = dict(zip("abcde", survey_groups(6, (400, 300, 350, 500, 250), 0), strict=True))
for label in "de":
    ROWS[label] = ROWS[label] * [1, -1, 1, -1, 1, 1]
REGIONS = {"a": "north", "b": "north", "c": "south", "d": "south", "e": "south"}
TABLE = pd.concat(
    pd.DataFrame(rows, columns=list("uvwxyz")).assign(land=label) for label, rows in ROWS.items()
)


@pytest.fixture(scope="module")
def result():
    return netkin.compare_groups(TABLE, by="land", rng=0)


def test_the_planted_difference_is_found(result):
    side = np.array([0, 0, 0, 1, 1])
    assert result.labels == tuple("abcde")
    assert result.omnibus.pvalue == 1 / 1000
    assert_array_equal(result.different, side[:, None] != side)
    assert_array_equal(result.clusters().membership, side)
    assert len(result.clusters(3).members) == 3
    excess = [
        (1 / p.similarity - 1) ** 2 - (1 / p.chance_similarity - 1) ** 2 for p in result.pairs
    ]
    expected = silhouette_score(
        squareform(np.maximum(excess, 0) ** 0.5), side, metric="precomputed"
    )
    assert result.clusters().silhouette == pytest.approx(expected)


def test_one_network_is_one_cluster():
    result = netkin.compare_groups(TABLE, "land", groups=list("cab"), rng=0)
    assert result.labels == tuple("cab")
    assert result.omnibus.pvalue > 0.05
    assert result.clusters().members == [list("cab")]


def test_a_small_group_is_no_cluster_for_its_noise_alone():
    rows = survey_groups(10, (3000, 3000, 3000, 3000, 100), 1)
    for each in rows[2:4]:
        each[:, 0] += 0.4 * each[:, 1]
    result = netkin.compare_groups(dict(enumerate(rows)), rng=0)
    assert result.similarity[4, :4].max() < result.similarity[:4, :4].min()
    assert len(result.clusters().members) == 2
    assert result.clusters().membership[:4].tolist() == [0, 0, 1, 1]


def test_pairs_equal_comparisons_of_two(result):
    for (i, a), (j, b) in itertools.combinations(enumerate(ROWS), 2):
        alone, pair = netkin.compare(ROWS[a], ROWS[b], n_resamples=1), result.pair(b, a)
        assert result.similarity[j, i] == result.similarity[i, j] == pytest.approx(alone.similarity)
        assert result.edge_correlation[i, j] == pytest.approx(alone.edge_correlation)
        assert result.corrected[i, j] == pytest.approx(alone.corrected.estimate)
        assert pair.statistics == pytest.approx({k: t.statistic for k, t in alone.tests.items()})


@pytest.mark.parametrize("adjust", ["holm", "bonferroni", "fdr", "none"])
def test_pvalues_are_adjusted_over_pairs(adjust):
    options = {"adjust": adjust, "statistic": "max_difference", "n_resamples": 199, "rng": 0}
    result = netkin.compare_groups(ROWS, **options)
    expected = adjust_pvalues([pair.raw_pvalues["max_difference"] for pair in result.pairs], adjust)
    assert_array_equal(result.pvalues[np.triu_indices(5, 1)], expected)
    assert result.different.sum() == 12  # Even where the adjusted p-value is alpha itself.


def test_the_omnibus_statistic_is_a_weighted_mean_over_pairs(result):
    pairs = list(itertools.combinations(result.networks, 2))
    squares = [(1 / naive.similarity(a.weights, b.weights) - 1) ** 2 for a, b in pairs]
    mean = np.average(squares, weights=[a.n * b.n for a, b in pairs])
    assert result.omnibus.statistic == pytest.approx(1 / (1 + mean**0.5))
    two = np.array(result.networks[:2])[:, None]
    assert overall_similarity(two, np.array([1.0, 9.0])) == pytest.approx(result.similarity[0, 1])


def test_early_stopping_saves_only_on_pairs_that_do_not_differ(result):
    full = netkin.compare_groups(TABLE, by="land", early_stop=False, rng=0)
    assert {pair.n_resamples for pair in full.pairs} == {999}
    assert_array_equal(result.different, full.different)
    assert result.pair("a", "d").n_resamples == 999
    assert min(pair.n_resamples for pair in result.pairs) < 300
    for ours, theirs in zip(result.pairs, full.pairs, strict=True):
        assert ours.raw_pvalues == pytest.approx(theirs.raw_pvalues, rel=0.45)


def test_sequential_pvalues_are_valid_in_every_order():
    """Under the null, all orders of the observed value and the resamples are equally likely."""
    pvalues = np.array(
        [
            sequential_pvalue(np.array(order[1:]) >= order[0], enough=2)
            for order in itertools.permutations(range(7))
        ]
    )
    for level in np.unique(pvalues):
        assert (pvalues <= level).mean() == pytest.approx(level)


def test_enough_resamples_are_chosen_and_too_few_refused():
    assert choose_resamples(None, 351, "bonferroni", 0.05, "pairs") == 14_999
    assert choose_resamples(None, 3, "holm", 0.05, "pairs") == 999
    assert choose_resamples(7019, 351, "holm", 0.05, "pairs") == 7019
    assert choose_resamples(19, 351, "fdr", 0.05, "pairs") == 19
    with pytest.raises(ValueError, match="at least 7,019"):
        choose_resamples(7018, 351, "holm", 0.05, "pairs")


def test_summaries_by_a_grouping(result):
    found = result.summarize(REGIONS).to_frame().set_index(["a", "b"])
    assert found.n_pairs.to_dict() == {
        ("north", "north"): 1,
        ("south", "south"): 3,
        ("north", "south"): 6,
    }
    assert_allclose(found.share_different, [0, 2 / 3, 4 / 6])
    assert found.similarity.iloc[2] == np.median(result.similarity[:2, 2:])
    differing = result.summarize(pd.Series(REGIONS), only_different=True).similarity
    assert_allclose(differing[[0, 2]], [np.nan, np.median(result.similarity[:2, 3:])])
    table = TABLE.assign(region=TABLE.land.map(REGIONS))
    by_column = netkin.compare_groups(table, "land", grouping="region", rng=0)
    assert repr(result.summarize(REGIONS)) in repr(by_column)


def test_every_form_of_input_and_any_workers_agree(result):
    values = TABLE.drop(columns="land")
    polars = pl.DataFrame({name: TABLE[name].tolist() for name in TABLE})
    for table, by, workers in [
        (polars, "land", 1),
        (values.to_numpy(), TABLE.land.tolist(), 3),
        (values, TABLE.land.astype("category"), 2),
        (ROWS, None, 1),
    ]:
        other = netkin.compare_groups(table, by, rng=0, workers=workers)
        assert_array_equal(other.pvalues, result.pvalues)
        assert_array_equal(other.omnibus.null_distribution, result.omnibus.null_distribution)


def test_codes_with_gaps_are_labels_in_numeric_order():
    table = TABLE.assign(land=TABLE.land.map({"a": 10, "b": 9, "c": 1}))
    with pytest.warns(netkin.NetkinWarning, match="no group were left out: 750"):
        result = netkin.compare_groups(table, "land", n_resamples=59)
    assert result.labels == ("1", "9", "10")
    assert result.pair(10, 1.0).labels == ("1", "10")


def test_results_print_pickle_and_make_frames(result, capsys):
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert "Pairs that differ at 0.05: 6 of 10, with Holm's" in repr(result)
    assert len(result.to_frame()) == 10
    assert result.clusters().to_frame().cluster.tolist() == [0, 0, 0, 1, 1]
    tables = {f"g\n{i}": rows for i, rows in enumerate(np.split(ROWS["d"][:480], 16))}
    many = netkin.compare_groups(tables, adjust="none", n_resamples=19, progress=True)
    assert "(110 more)" in repr(many)
    assert "16 'g\\n15'" in repr(many)
    assert "%|" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": None}, "by must name the column"),
        ({"by": "country"}, "by='country' is not a column"),
        ({"by": ["a", "b"]}, "2 labels for 1,800 rows"),
        ({"by": np.arange(1800)}, "the limit is 200"),
        ({"by": np.zeros(1800)}, "At least two groups"),
        ({"table": ROWS}, "leave by out"),
        ({"table": ROWS["a"]}, "no named columns"),
        ({"table": TABLE[:-247]}, "Group 'e' has too few rows"),
        ({"groups": ["a", "z"]}, "no group 'z'"),
        ({"groups": ["a", "a"]}, "twice"),
        ({"groups": "ab"}, "a list of labels"),
        ({"grouping": {"a": 1}}, "leaves out the groups 'b'"),
        ({"grouping": "u"}, "one value for each group"),
        ({"n_resamples": 198}, "at least 199"),
        ({"adjust": "max"}, "adjust must be one of"),
        ({"statistic": "M"}, "statistic must be one of"),
        ({"alpha": 5}, "alpha must be"),
        ({"modle": "pcor"}, "modle"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        netkin.compare_groups(**{"table": TABLE, "by": "land"} | options)
