import numpy as np
import pytest
from naive_correlations import as_subsets
from numpy.testing import assert_allclose

from netkin._core.parallel import NEVER_SET
from netkin.networks.correlating.subsets import SubsetSums
from netkin.networks.correlating.tables import padded


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float64, 1e-12)])
@pytest.mark.parametrize(("n", "p"), [(20, 2), (64, 15), (333, 16), (100, 41), (9000, 5)])
def test_subsets_covariances_match_numpys(n, p, dtype, tolerance):
    rng = np.random.default_rng(0)
    rows, is_member = rng.normal(size=(n, p)), rng.random((7, n)) < 0.6
    rows[:, 0] = np.arange(n) >= 0.9 * n
    is_member[0] &= rows[:, 0] == 0
    is_member[1:, -1] = True
    values, sums = padded(rows, dtype), SubsetSums(as_subsets(is_member), p)
    for slab in sums.slabs():
        sums.add(values[slab], values[slab], NEVER_SET, slab.start)
    covs, constant = sums.covariances()
    expected = np.array([np.cov(rows[each].T, bias=True) * each.sum() for each in is_member])
    expected[0, 0, 0] = 1.0
    assert_allclose(covs, expected, rtol=0, atol=tolerance * n)
    assert constant.tolist() == [True] + 6 * [False]
