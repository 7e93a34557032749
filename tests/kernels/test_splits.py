import numpy as np
import pytest
from naive_correlations import listed
from numpy.testing import assert_array_equal
from scipy.stats import chisquare, hypergeom

from netkin.kernels._random import next_uniform
from netkin.kernels.resampling._splits import (
    draw_splits,
    draw_with_replacement,
    draw_within_strata,
    new_splits,
)

KEY = np.random.default_rng(0).integers(2**64, size=4, dtype=np.uint64)


def draw(first, count, n_first, n, paired=False):
    splits = np.empty((count, n), np.uint32)
    draw_splits(KEY, first, n_first, paired, splits)
    return splits


@pytest.mark.parametrize(("n_first", "paired", "possible"), [(3, False, 56), (4, True, 16)])
def test_every_split_is_equally_likely(n_first, paired, possible):
    splits = draw(0, 100_000, n_first, 8, paired)
    assert (np.sort(splits, axis=1) == np.arange(8)).all()
    _, which, counts = np.unique(splits, axis=0, return_inverse=True, return_counts=True)
    assert len(counts) == possible
    assert chisquare(counts).pvalue > 0.001
    successive = which[0::2] * possible + which[1::2]
    assert chisquare(np.bincount(successive.ravel(), minlength=possible**2)).pvalue > 0.001


@pytest.mark.parametrize(("n_first", "n"), [(1, 64), (3, 1000), (40, 97), (33, 33), (0, 5)])
def test_splits_of_several_words_treat_all_rows_and_pairs_alike(n_first, n):
    splits = draw(0, 20_000, n_first, n)
    assert (np.sort(splits, axis=1) == np.arange(n)).all()
    chosen = splits[:, :n_first].astype(int)
    if 0 < n_first < n:
        assert chisquare(np.bincount(chosen.ravel(), minlength=n)).pvalue > 0.001
        in_first_word = (chosen < 32).sum(axis=1)
        assert in_first_word.var() == pytest.approx(hypergeom.var(n, 32, n_first), rel=0.08)


def test_a_split_depends_on_its_number_alone():
    assert_array_equal(draw(7, 5, 20, 50), draw(0, 12, 20, 50)[7:])


def test_the_generator_matches_whole_number_arithmetic():
    def rotate(word, bits):
        return (word << bits | word >> 64 - bits) % 2**64

    s, state = [int(word) for word in KEY], tuple(KEY)
    for _ in range(100):
        expected = (rotate((s[0] + s[3]) % 2**64, 23) + s[0]) % 2**64
        shifted = (s[1] << 17) % 2**64
        for target, source in ((2, 0), (3, 1), (1, 2), (0, 3)):
            s[target] ^= s[source]
        s[2], s[3] = s[2] ^ shifted, rotate(s[3], 45)
        with np.errstate(over="ignore"):
            uniform, state = next_uniform(state)
        assert uniform == (expected >> 11) / 2**53


def test_every_split_within_strata_is_equally_likely():
    groups, strata = np.array([0, 0, 1, 1, 2, 2, 2], np.uint32), np.array([0, 1, 0, 1, 0, 1, 1])
    members = np.argsort(strata, kind="stable").astype(np.uint32)
    subsets = new_splits(3, 50_000, 7)
    draw_within_strata(KEY, np.arange(50_000), groups, members, np.array([0, 3, 7]), subsets)
    splits = listed(subsets)
    assert (np.sort(splits, axis=1) == np.arange(7)).all()
    assert (np.sort(2 * groups + strata[splits], axis=1) == 2 * groups + strata).all()
    counts = np.unique(splits, axis=0, return_counts=True)[1]
    assert len(counts) == 6 * 12
    assert chisquare(counts).pvalue > 0.001


def test_bootstrap_samples_are_multinomial():
    draws = np.empty((50_000, 3), np.uint32)
    draw_with_replacement(KEY, 0, draws)
    samples, counts = np.unique(draws, axis=0, return_counts=True)
    orders = [{1: 1, 2: 3, 3: 6}[len(set(sample))] for sample in samples]
    assert chisquare(counts, np.array(orders) * len(draws) / 27).pvalue > 0.001
