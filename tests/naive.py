"""Slow, obvious versions of what netkin computes. They share no code or method with it."""

import numba
import numpy as np


def without_conventional_diagonal(network):
    network = np.array(network, dtype=float)
    diagonal = np.diag(network)
    if np.allclose(diagonal, 1, rtol=0, atol=1e-6) or not np.isfinite(diagonal).any():
        np.fill_diagonal(network, 0)
    return network


def distance(a, b):
    difference = without_conventional_diagonal(a) - without_conventional_diagonal(b)
    return np.sqrt((difference**2).sum() / (len(difference) / 2))


def similarity(a, b):
    return 1 / (1 + distance(a, b))


def weights_of(precision):
    scale = 1 / np.sqrt(np.diag(precision))
    weights = -precision * np.outer(scale, scale)
    np.fill_diagonal(weights, 0)
    return weights


def partial_correlation(cov):
    return weights_of(np.linalg.inv(cov))


@numba.njit(cache=True)
def _lasso(gram, target, penalty, beta, skip, tolerance):
    """Minimise b'Gb / 2 - t'b + sum(penalty * |b|) by coordinate descent, with b[skip] = 0."""
    p = len(beta)
    fitted = np.zeros(p)
    for k in range(p):
        for i in range(p):
            fitted[i] += gram[k, i] * beta[k]
    for _ in range(1_000_000):
        largest = 0.0
        for k in range(p):
            if k != skip:
                pull = target[k] - fitted[k] + beta[k]
                change = np.sign(pull) * max(abs(pull) - penalty[k], 0.0) - beta[k]
                if change != 0.0:
                    beta[k] += change
                    largest = max(largest, abs(change))
                    for i in range(p):
                        fitted[i] += gram[k, i] * change
        if largest < tolerance:
            return fitted
    raise RuntimeError("the naive lasso did not converge")


@numba.njit(cache=True)
def _glasso(corr, penalty, cov, betas, tolerance):
    """Friedman, Hastie and Tibshirani's block coordinate descent, from `cov` and `betas`."""
    p = len(corr)
    for _ in range(100_000):
        largest = 0.0
        for j in range(p):
            column = _lasso(cov, corr[j], penalty[j], betas[j], j, tolerance / 10)
            for k in range(p):
                if k != j:
                    largest = max(largest, abs(column[k] - cov[j, k]))
                    cov[j, k] = cov[k, j] = column[k]
        if largest < tolerance:
            return
    raise RuntimeError("the naive glasso did not converge")


def glasso(corr, penalty, cov, betas):
    """The precision matrix for a matrix of penalties. Updates the warm start in place."""
    _glasso(corr, penalty, cov, betas, 1e-11)
    diagonal = 1 / (1 - (cov * betas).sum(axis=1))
    precision = (np.eye(len(corr)) - betas) * diagonal[:, None]
    return (precision + precision.T) / 2


def ebic_path(corr, n, gamma=0.5, n_penalties=100, penalty_ratio=0.01, threshold=False):
    """Solve every penalty; return the penalties, their EBICs and their precision matrices."""
    p = len(corr)
    off_diagonal = ~np.eye(p, dtype=bool)
    penalties = np.abs(corr[off_diagonal]).max() * np.geomspace(penalty_ratio, 1, n_penalties)
    cov, betas, previous = np.eye(p), np.zeros((p, p)), penalties[-1]
    ebics, precisions = np.empty(n_penalties), np.empty((n_penalties, p, p))
    for index in reversed(range(n_penalties)):
        # Moving toward S keeps the warm start feasible and positive definite.
        cov = corr + (cov - corr) * penalties[index] / previous
        previous = penalties[index]
        precision = glasso(corr, np.full((p, p), previous), cov, betas)
        if threshold:
            precision[off_diagonal & (abs(precision) < np.log(p * (p - 1) / 2) / np.sqrt(n))] = 0
        eigenvalues = np.linalg.eigvalsh(precision)
        loss = (
            (corr * precision).sum() - np.log(eigenvalues).sum() if eigenvalues[0] > 0 else np.inf
        )
        edges = np.count_nonzero(np.tril(precision, -1))
        ebics[index] = n * loss + edges * (np.log(n) + 4 * gamma * np.log(p))
        precisions[index] = precision
    return penalties, ebics, precisions


def ebic_glasso(corr, n, refit=False, **options):
    """The chosen weights, penalty and EBIC."""
    penalties, ebics, precisions = ebic_path(corr, n, **options)
    best = int(np.argmin(ebics))
    precision = precisions[best]
    if refit:
        forbidden = np.where(precision == 0, 1e6, 0.0)
        precision = glasso(corr, forbidden, corr.copy(), np.zeros_like(corr))
    return weights_of(precision), penalties[best], ebics[best]
