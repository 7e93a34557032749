"""The studies of the tests' levels, at a small size. The docs have larger runs."""

from scipy.stats import binom

from netkin import studies

CHANCE = 0.001  # Of an exact test's rate being taken for a wrong one.
TESTS = ["max_difference", "strength", "similarity"]


def rates(name, data_sets, folder):
    """Each cell's rates under the default, and under the procedure that it replaces."""
    result = studies.run(name, folder, quick=True, replications=data_sets, workers=1)
    assert [file.name for file in result.files] == ["results.csv", "rejections.png"]
    table = result.table
    assert (table.data_sets == data_sets).all()
    is_default = table.procedure == "default"
    return table.loc[is_default, TESTS], table.loc[~is_default, TESTS]


def test_standardising_holds_the_level_where_raw_rows_do_not(tmp_path):
    default, raw = rates("permutation-level", 150, tmp_path)
    assert (default <= binom.isf(CHANCE, 150, 0.05) / 150).all(axis=None)
    assert default.mean().between(0.03, 0.07).all()
    assert (raw.strength > 0.2).all()


def test_keeping_ising_thresholds_holds_the_level_where_plain_permutation_does_not(tmp_path):
    default, plain = rates("ising-level", 60, tmp_path)
    assert default.max(axis=None) <= binom.isf(CHANCE, 60, 0.05) / 60 < plain.max(axis=None)
