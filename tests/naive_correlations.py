"""Slow correlations that share no method with netkin's."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_ndtr, logsumexp, ndtr, ndtri, owens_t

NODES, WEIGHTS = np.polynomial.legendre.leggauss(300)


def thresholds(column):
    levels, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    return levels, np.clip(ndtri(np.append(0, np.cumsum(counts)) / counts.sum()), -12, 12)


def bivariate_cdf(h, k, rho):
    """Owen's formula."""
    h, k, s = np.where(h == 0, 1e-14, h), np.where(k == 0, 1e-14, k), np.sqrt(1 - rho**2)
    wedges = owens_t(h, (k - rho * h) / (h * s)) + owens_t(k, (h - rho * k) / (k * s))
    return (ndtr(h) + ndtr(k)) / 2 - wedges - (h * k < 0) / 2


def log_between(low, high):
    low, high = np.where(low > 0, [-high, -low], [low, high])
    return log_ndtr(high) + np.log1p(-np.exp(log_ndtr(low) - log_ndtr(high)))


def log_of_small_cell(h, k, rho):
    """Integrates the conditional probability, which involves no difference of large numbers."""
    x, weights = (h[0] + h[1] + (h[1] - h[0]) * NODES) / 2, WEIGHTS * (h[1] - h[0]) / 2
    given_x = log_between(*(k[:, None] - rho * x) / np.sqrt(1 - rho**2))
    return logsumexp(given_x - x**2 / 2, b=weights / np.sqrt(2 * np.pi))


def most_likely(log_likelihood):
    options = {"xatol": 1e-10}
    return minimize_scalar(lambda r: -log_likelihood(r), bounds=(-0.999, 0.999), options=options).x


def polychoric(x, y):
    (xs, h), (ys, k) = thresholds(x), thresholds(y)
    counts = (x[:, None] == xs).T.astype(float) @ (y[:, None] == ys)
    if counts.shape == (2, 2) and (counts == 0).sum() == 1:
        shift = np.array([[0.5, -0.5], [-0.5, 0.5]])
        counts += shift * np.sign(shift[counts == 0])

    def log_likelihood(rho):
        cells = np.diff(np.diff(bivariate_cdf(h[:, None], k, rho), axis=0), axis=1)
        logs = np.log(np.maximum(cells, 1e-300))
        for i, j in np.argwhere((cells < 1e-6) & (counts > 0)):
            logs[i, j] = log_of_small_cell(h[i : i + 2], k[j : j + 2], rho)
        return (counts * logs).sum()

    return most_likely(log_likelihood)


def polyserial(x, y):
    levels, cuts = thresholds(y)
    cuts[[0, -1]] = -np.inf, np.inf
    both = ~np.isnan(x + y)
    z, at = ((x - np.nanmean(x)) / np.nanstd(x))[both], np.searchsorted(levels, y[both])

    def log_likelihood(rho):
        low, high = ((cuts[at + side] - rho * z) / np.sqrt(1 - rho**2) for side in (0, 1))
        return log_between(low, high).sum()

    return most_likely(log_likelihood)


def correlation(rows, method):
    """With pairwise deletion."""
    corr = pd.DataFrame(rows).corr("spearman" if method == "spearman" else "pearson").to_numpy()
    if method != "polychoric":
        return corr
    corr, ordinal = corr.copy(), [len(thresholds(column)[0]) <= 7 for column in rows.T]
    for i, j in zip(*np.tril_indices(len(corr), -1), strict=True):
        if ordinal[i] and ordinal[j]:
            corr[i, j] = corr[j, i] = polychoric(rows[:, i], rows[:, j])
        elif ordinal[i] or ordinal[j]:
            corr[i, j] = corr[j, i] = polyserial(*rows.T[[i, j] if ordinal[j] else [j, i]])
    return corr


def pair_count(rows):
    answered = (~np.isnan(rows)).astype(float)
    return (answered.T @ answered)[np.triu_indices(rows.shape[1], 1)].mean()


def partial_out(corr, p):
    """The correlations of the first `p` variables, given the others."""
    cov = np.linalg.inv(np.linalg.inv(corr)[:p, :p])
    return cov / np.sqrt(np.outer(np.diag(cov), np.diag(cov)))


def with_gaps(rows, share, rng):
    return np.where(np.random.default_rng(rng).random(rows.shape) < share, np.nan, rows)


def as_subsets(is_member):
    """From flags along the last axis to words of 32 bits."""
    padding = [(0, 0)] * (is_member.ndim - 1) + [(0, -is_member.shape[-1] % 32)]
    return np.packbits(np.pad(is_member, padding), -1, "little").view(np.uint32)


def listed(splits):
    """Each replicate's row numbers: the first group's, then the second's, and so on."""
    is_member = np.unpackbits(splits.view(np.uint8), -1, bitorder="little")
    return np.array([np.nonzero(each)[1] for each in is_member.swapaxes(0, 1)])
