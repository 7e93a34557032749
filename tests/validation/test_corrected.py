"""The studies of the corrected sF, at a small size. docs/corrected.md has a larger run."""

import numpy as np
import pytest
from scipy.stats import binom, multivariate_normal

from netkin import studies
from netkin.studies.validation._populations import LIKERT_CUTS, likert_covariance

CHANCE = 0.001  # Of a cell on a bound being taken to miss it.


@pytest.mark.parametrize(
    ("name", "data_sets"), [("corrected-similarity", 100), ("corrected-designs", 100)]
)
def test_intervals_cover_and_errors_are_centred(name, data_sets, tmp_path):
    result = studies.run(name, tmp_path, quick=True, replications=data_sets, workers=1)
    assert [file.name for file in result.files] == ["results.csv", "coverage.png"]
    table, rows = result.table, result.grid.to_frame()
    assert (table.data_sets == data_sets).all()
    assert table.coverage.min() >= binom.ppf(CHANCE, data_sets, 0.92) / data_sets
    assert 0.92 <= table.coverage.mean() <= 0.98
    error = rows.estimate - rows.truth
    cells = [rows[name] for name in ("analysis", "n_y", "rows", "scenario")]
    for beyond in (error >= 0.04, error <= -0.04):
        assert beyond.groupby(cells).sum().max() <= binom.isf(CHANCE, data_sets, 0.5)
    assert abs(table.too_low.mean() - 0.5) < 3.3 * 0.5 / np.sqrt(len(rows))
    assert (rows.uncorrected < rows.truth).mean() > 0.8  # There is a bias to correct.


@pytest.mark.parametrize("rho", [-0.6, 0.0, 0.3, 0.95])
def test_the_true_covariance_of_likert_answers(rho):
    cuts = np.stack(np.meshgrid(LIKERT_CUTS, LIKERT_CUTS), axis=-1)
    joint, apart = (multivariate_normal(cov=[[1, r], [r, 1]]).cdf(cuts).sum() for r in (rho, 0))
    assert likert_covariance(np.array(rho)) == pytest.approx(joint - apart, abs=1e-4)
