"""The kernels as another package uses them."""

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose

import netkin
from benchmarks.suites.inputs import sample_correlations
from netkin import kernels

CORRS = sample_correlations("survey", 5, 8, 300, 0)


def test_all_kernels_run_inside_a_fastmath_function():
    @numba.njit(fastmath=True)
    def recovery(corrs, n):
        plain, status = kernels.partial_correlation(corrs)
        fits = kernels.ebic_glasso(corrs, n, gamma=0.25, refit=True)
        sf = kernels.similarity(plain[0], fits.weights[0])
        return sf, kernels.distance(plain[0].T, plain[1]), status, fits

    corrs = CORRS.copy()
    corrs[2, 0, 1], corrs[3], corrs[4, 0, 1] = np.nan, 1.0, 0.99
    sf, df, status, fits = recovery(corrs, 300)
    plain, expected = (
        netkin.partial_correlation(CORRS),
        netkin.ebic_glasso(CORRS, 300, gamma=0.25, refit=True),
    )
    assert sf == pytest.approx(netkin.similarity(plain[0], expected.weights[0]))
    assert df == pytest.approx(netkin.distance(plain[0], plain[1]))
    assert_allclose(fits.weights[:2], expected.weights[:2], atol=1e-7)
    faults = [kernels.NOT_FINITE, kernels.NOT_POSITIVE_DEFINITE, kernels.NOT_SYMMETRIC]
    assert status.tolist() == fits.status.tolist() == [kernels.OK, kernels.OK, *faults]
    assert np.isnan(fits.weights[2:]).all()
    assert np.isnan(fits.ebic[2:]).all()


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_bad_weight_gives_nan(bad):
    assert np.isnan(kernels.similarity(np.array([[0, bad], [0, 0]]), np.zeros((2, 2))))


def test_wrong_shapes_raise_instead_of_reading_past_the_end():
    with pytest.raises(ValueError, match="same size"):
        kernels.similarity(np.zeros((9, 9)), np.zeros((2, 2)))
    with pytest.raises(ValueError, match=r"\(m, p, p\)"):
        kernels.partial_correlation(np.zeros((1, 9, 2)))
