"""Statistics by matrix algebra, and likelihoods by listing every graph."""

import functools
import itertools

import networkx as nx
import numpy as np
from scipy.optimize import root
from scipy.special import comb, logsumexp, softmax


def random_ties(n, density, directed, seed):
    ties = np.random.default_rng(seed).random((n, n)) < density
    if not directed:
        ties = np.triu(ties) | np.triu(ties).T
    np.fill_diagonal(ties, False)
    return ties


def statistics(ties, terms, directed):
    """For one matrix or a stack."""
    return np.stack([_count(np.asarray(ties, float), term, directed) for term in terms], -1)


def _count(a, term, directed):
    def total(values):
        return values.sum(axis=(-2, -1))

    back, each = a.swapaxes(-1, -2), 1 if directed else 2
    name, _, argument = term.rstrip(")").partition("(")
    if name.endswith("star"):
        return comb(a.sum(axis=-2 if name == "istar" else -1), int(argument)).sum(axis=-1)
    if name == "gwesp":
        decay = float(argument)
        return total(a * np.exp(decay) * (1 - (1 - np.exp(-decay)) ** (a @ a))) / each
    if name[0].isdigit():
        return _triads(a, name)
    transitive, cyclic = total(a @ a * a), total(a @ a * back) / 3
    return {
        "edges": total(a) / each,
        "mutual": total(a * back) / 2,
        "asymmetric": total(a * (1 - back)),
        "ttriple": transitive,
        "ctriple": cyclic,
        "triangles": transitive + cyclic if directed else transitive / 6,
        "twopath": total(a @ a) - total(a * back),
    }[name]


@functools.cache
def _triad_types():
    return np.array([nx.triad_type(nx.DiGraph(ties)) for ties in all_graphs(3, True)])


def _triads(a, name):
    triples = np.array(list(itertools.combinations(range(a.shape[-1]), 3)))
    sources, targets = np.nonzero(1 - np.eye(3))
    codes = a[..., triples[:, sources], triples[:, targets]] @ 2 ** np.arange(6)
    return (_triad_types() == name)[codes.astype(int)].sum(axis=-1)


@functools.cache
def all_graphs(n, directed):
    sources, targets = np.nonzero(1 - np.eye(n)) if directed else np.triu_indices(n, 1)
    bits = np.arange(2 ** len(sources))[:, None] >> np.arange(len(sources)) & 1
    graphs = np.zeros((len(bits), n, n), bool)
    graphs[:, sources, targets] = bits
    return graphs if directed else graphs | graphs.swapaxes(1, 2)


def rivals(ties, directed, fixed_edges):
    graphs = all_graphs(len(ties), directed)
    return graphs[graphs.sum(axis=(1, 2)) == ties.sum()] if fixed_edges else graphs


def exact_fit(ties, terms, directed, fixed_edges):
    """Coefficients, standard errors and the log-likelihood."""
    offsets = statistics(rivals(ties, directed, fixed_edges), terms, directed)
    offsets = offsets - statistics(ties, terms, directed)
    solution = root(lambda coef: softmax(offsets @ coef) @ offsets, np.zeros(len(terms)))
    assert solution.success
    information = (offsets.T * softmax(offsets @ solution.x)) @ offsets
    return solution.x, np.diag(np.linalg.inv(information)) ** 0.5, -logsumexp(offsets @ solution.x)


def change_statistics(ties, terms, directed):
    """(n, n, terms), by counting with and without each tie."""
    n = len(ties)
    changes = np.zeros((n, n, len(terms)))
    for i, j in itertools.permutations(range(n), 2):
        both = np.array([ties, ties])
        both[:, i, j] = True, False
        if not directed:
            both[:, j, i] = True, False
        changes[i, j] = np.subtract(*statistics(both, terms, directed))
    return changes
