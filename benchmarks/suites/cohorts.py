"""Simulated subjects' connectivity matrices."""

import numpy as np


def symmetric(entries):
    """The upper triangles, mirrored."""
    upper = np.triu(entries, 1)
    return upper + np.swapaxes(upper, -1, -2)


def noise_networks(n_subjects, n_nodes, rng):
    """Independent standard normal weights."""
    return symmetric(np.random.default_rng(rng).normal(size=(n_subjects, n_nodes, n_nodes)))


def functional_networks(n_subjects, n_nodes, rng, coupling=1.0, n_times=150):
    """Fisher z values of series in which neighbours on a ring share signals.

    `coupling` is the shared signals' strength: one number, or one for each subject.
    """
    rng = np.random.default_rng(rng)
    gap = np.abs(np.subtract.outer(np.arange(n_nodes), np.arange(n_nodes)))
    loadings = np.exp(-np.minimum(gap, n_nodes - gap) / (n_nodes / 20))
    loadings /= np.linalg.norm(loadings, axis=0)
    own, shared = rng.normal(size=(2, n_subjects, n_times, n_nodes))
    shared = shared @ loadings + 0.4 * rng.normal(size=(n_subjects, n_times, 1))
    series = own + np.reshape(coupling, (-1, 1, 1)) * shared
    series -= series.mean(axis=1, keepdims=True)
    series /= np.linalg.norm(series, axis=1, keepdims=True)
    return np.arctanh(symmetric(series.transpose(0, 2, 1) @ series))
