"""The rows for psychometric networks."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

import netkin
from benchmarks.peers.measure import Row, best_seconds, check_agreement, run_r, two_thread_gain
from benchmarks.suites.inputs import random_networks, sample_correlations, survey_groups
from netkin.kernels.resampling._splits import draw_splits
from netkin.networks.correlating.scores import group_scores
from netkin.networks.nulls.permutation import DEFAULT_RESAMPLES

PEER_ITEMS = 32  # qgraph is timed on this many of a row's matrices or permutations.


def rows():
    yield permutations(
        "simulated, 21 items, n = 2,000 and 1,700", *survey_groups(21, (2000, 1700), 0)
    )
    yield permutations("simulated, 25 items, n = 300 and 500", *survey_groups(25, (300, 500), 0))
    yield permutations("simulated, 21 items, n = 20,000 each", *survey_groups(21, (20_000,) * 2, 0))
    for name, groups in real_groups():
        yield permutations(name, *(group.dropna() for group in groups))
    for kind in ("sparse", "dense", "survey"):
        for p in (10, 25):
            yield glasso(f"stack, {kind}, p = {p}", kind, 2048, p, 1000, 100)
    yield glasso("stack, one strong factor, p = 20", "one factor", 2048, 20, 1000, 50)
    yield glasso("stack, a chain with r = 0.9, p = 20", "chain", 512, 20, 1000, 100)
    yield glasso("one matrix, p = 25", "survey", 1, 25, 2000, 15)
    yield glasso("one matrix, p = 135", "survey", 1, 135, 4000, 10)
    for m, p, target in ((20_000, 10, 6), (10_000, 20, 6), (2000, 50, 3), (64, 300, 1)):
        corrs = sample_correlations("survey", m, p, 2 * p, 0)
        work = f"Partial correlations, stack, p = {p}"
        yield beside(work, "NumPy `inv`", target, netkin.partial_correlation, numpy_pcor, corrs)
    for m in (2000, 10_000):
        nets, work = random_networks(m, 20, 0), f"All-pairs sF, {m:,} networks, p = 20"
        yield beside(work, "NumPy Gram trick", 2, netkin.pairwise_similarity, numpy_gram, nets)
        yield beside(f"{work}, condensed", "SciPy `pdist`", 10, condensed, scipy_pdist, nets)
    a, b = random_networks(50_000, 20, 0), random_networks(50_000, 20, 1)
    yield beside("sF, 50,000 pairs, p = 20", "NumPy `norm`", 3, netkin.similarity, numpy_sf, a, b)
    yield one_pair(a[0], b[0])


def real_groups():
    """Names and pairs of groups with their gaps, if the data are at hand."""
    if "NETKIN_REFERENCE" in os.environ:
        data = Path(os.environ["NETKIN_REFERENCE"], "survey", "data")
        ess = pd.read_csv(data / "ess9_values.csv", index_col="cntry")
        yield "European Social Survey, 21 items", (ess.loc["DE"], ess.loc["BE"])
        bfi = pd.read_csv(data / "bfi.csv", index_col="gender").iloc[:, :25]
        yield "bfi, 25 items", (bfi.loc[1], bfi.loc[2])


def qgraph_row(work, target, job, ours, seconds, gain):
    answer = run_r("qgraph.R", "qgraph", job)
    if answer is None:
        return Row(work, "qgraph", target, seconds, None, gain)
    check_agreement(work, ours, answer["results"], 1e-6)
    return Row(work, f"qgraph {answer['version']}", target, seconds, answer["seconds"], gain)


def permutations(data, x, y):
    def run(workers):
        return netkin.compare(x, y, rng=0, workers=workers)

    # The default null is timed. Plain permutations, which R can repeat, check the results.
    plain = netkin.compare(x, y, n_resamples=PEER_ITEMS, null="permutation", rng=0)
    groups = sorted((np.asarray(x, float), np.asarray(y, float)), key=len)
    pooled = np.concatenate([group_scores(group) for group in groups])
    splits = np.empty((PEER_ITEMS, len(pooled)), np.uint32)
    key = np.random.default_rng(0).integers(2**64, size=4, dtype=np.uint64)
    draw_splits(key, 0, len(groups[0]), False, splits)
    job = {"rows": pooled, "splits": splits[:, : len(groups[0])], "rounds": 1}
    ours = np.transpose([test.null_distribution for test in plain.tests.values()])
    seconds = best_seconds(lambda: run(1))[0] / DEFAULT_RESAMPLES
    return qgraph_row(f"One permutation: {data}", 100, job, ours, seconds, two_thread_gain(run))


def glasso(what, kind, m, p, n, target):
    corrs = sample_correlations(kind, m, p, n, 0)

    def run(workers):
        return netkin.ebic_glasso(corrs, n, workers=workers)

    job = {"corrs": corrs[:PEER_ITEMS], "n": n, "rounds": 20 if m == 1 and p < 50 else 1}
    seconds = best_seconds(lambda: run(1))[0] / m
    gain = two_thread_gain(run) if m > 1 else None
    ours = run(1).weights[:PEER_ITEMS]
    return qgraph_row(f"One EBICglasso fit: {what}", target, job, ours, seconds, gain)


def beside(work, peer, target, ours, theirs, *inputs):
    check_agreement(work, ours(*inputs), theirs(*inputs), 1e-7)
    seconds = best_seconds(lambda: ours(*inputs, workers=1), lambda: theirs(*inputs))
    gain = two_thread_gain(lambda workers: ours(*inputs, workers=workers))
    return Row(work, peer, target, *seconds, gain)


def one_pair(a, b):
    def numpy_version():
        return 1 / (1 + np.linalg.norm(a - b) / (len(a) / 2) ** 0.5)

    check_agreement("One pair", netkin.similarity(a, b), numpy_version(), 1e-12)
    ours, theirs = best_seconds(
        lambda: [netkin.similarity(a, b) for _ in range(1000)],
        lambda: [numpy_version() for _ in range(1000)],
    )
    return Row("sF, one pair, p = 20", "NumPy `norm`", 1, ours / 1000, theirs / 1000)


def condensed(nets, workers=None):
    return netkin.pairwise_similarity(nets, condensed=True, workers=workers)


# The peers below are tuned as a careful user would: in place, and on one triangle.


def numpy_pcor(corrs):
    precision = np.linalg.inv(corrs)
    scale = 1 / np.sqrt(np.einsum("kii->ki", precision))
    precision *= -scale[:, :, None]
    precision *= scale[:, None, :]
    np.einsum("kii->ki", precision)[:] = 0
    return precision


def scaled_edges(nets):
    i, j = np.tril_indices(nets.shape[1], -1)
    return np.ascontiguousarray(nets[:, i, j]) * np.sqrt(4 / nets.shape[1])


def as_similarity(distances):
    distances += 1
    return np.reciprocal(distances, out=distances)


def numpy_gram(nets):
    edges = scaled_edges(nets)
    gram = edges @ edges.T
    norms = gram.diagonal().copy()
    gram *= -2
    gram += norms
    gram += norms[:, None]
    return as_similarity(np.sqrt(np.maximum(gram, 0, out=gram), out=gram))


def scipy_pdist(nets):
    return as_similarity(pdist(scaled_edges(nets)))


def numpy_sf(a, b):
    return as_similarity(np.linalg.norm(a - b, axis=(1, 2)) / np.sqrt(a.shape[1] / 2))
