import numpy as np
import pytest

from netkin._core.pvalues import FamilyTally, adjust_pvalues, resampled_pvalues


def test_ties_and_failed_resamples_are_extreme_at_any_scale():
    for scale in (1e-12, 1.0, 1e12):
        null = scale * np.array([0.1, 0.3, np.nan, 0.9])
        assert resampled_pvalues(scale * (0.1 + 0.2), null, "greater") == 4 / 5
        assert resampled_pvalues(scale * 0.0, null, "less") == 2 / 5
        assert resampled_pvalues(scale * 0.0, null, "two-sided") == 4 / 5
    assert resampled_pvalues(np.inf, np.array([1.0, np.inf]), "greater") == 2 / 3
    assert np.isnan(resampled_pvalues(np.nan, null, "greater"))


def test_adjustments_follow_their_definitions():
    from scipy.stats import false_discovery_control

    p = np.random.default_rng(0).integers(1, 60, 12) / 400
    holm = [min(1, max(q * (p >= q).sum() for q in p[p <= each])) for each in p]
    expected = {"holm": holm, "bonferroni": np.minimum(12 * p, 1), "none": p}
    for method, values in {**expected, "fdr": false_discovery_control(p)}.items():
        np.testing.assert_allclose(adjust_pvalues([np.nan, *p], method), [np.nan, *values])
    with pytest.raises(ValueError, match="adjust must be one of"):
        adjust_pvalues(p, "sidak")


def test_tally_equals_stepping_down_by_hand():
    rng = np.random.default_rng(1)
    observed, null = 2 * np.abs(rng.normal(size=8)).round(1), rng.normal(size=(200, 8)).round(1)
    null[3] = np.nan
    tally = FamilyTally(observed.reshape(2, 4))
    for batch in np.split(null, [0, 7, 90]):
        tally.add(batch.reshape(-1, 2, 4))
    null[3] = np.inf
    left, expected, floor = list(np.argsort(-observed)), np.empty(8), 0
    while left:
        floor = max(floor, ((null[:, left].max(axis=1) >= observed[left[0]]).sum() + 1) / 201)
        expected[left.pop(0)] = floor
    np.testing.assert_array_equal(tally.pvalues("max").ravel(), expected)
    np.testing.assert_array_equal(tally.pvalues().ravel(), ((null >= observed).sum(0) + 1) / 201)
