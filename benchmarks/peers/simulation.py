"""The rows for simulated samples, and for the finite-sample study of Ulitzsch et al."""

import itertools

import numpy as np
from scipy import stats

from benchmarks.peers.measure import Row, best_seconds, check_agreement, run_r, two_thread_gain
from netkin import grid, simulate
from netkin.studies.ulitzsch import _manipulations, finite_sample

N_CELLS, PAIRS_IN_R = 24, 12


def rows():
    yield study()
    for p in (10, 50):
        yield from samples(p)


def study():
    """The time for one pair, over a random sample of the study's cells."""
    design, rng = finite_sample.design(quick=False), np.random.default_rng(0)
    cells = [
        dict(zip(factors, levels, strict=True))
        for factors in design.factors
        for levels in itertools.product(*factors.values())
    ]
    cells = [cells[index] for index in rng.choice(len(cells), N_CELLS, replace=False)]
    factors = [{name: [level] for name, level in cell.items()} for cell in cells]

    def run(workers):
        count = design.replications
        return grid.run(design.function, factors, count, batch=design.batch, workers=workers)

    work = f"Finite-sample study, one pair: {N_CELLS} random cells"
    one, two = best_seconds(lambda: run(1), lambda: run(2))
    seconds = one / (N_CELLS * design.replications)
    answer = run_r("simulation.R", "qgraph", [populations(**cell, rng=rng) for cell in cells])
    if answer is None:
        return Row(work, "qgraph loop", 80, seconds, None, one / two)
    # R draws samples of its own. So its sFs are ranked among netkin's, and should spread evenly.
    ranks = [
        stats.percentileofscore(design.function(**cell, rng=rng, size=500)["similarity"], theirs)
        for cell, theirs in zip(cells, answer["results"], strict=True)
    ]
    check_agreement(work, np.percentile(ranks, [25, 50, 75]), [25, 50, 75], 10)
    return Row(work, f"qgraph {answer['version']} loop", 80, seconds, answer["seconds"], one / two)


def populations(change, share, p, density, n, rng):
    edge_size = finite_sample.EDGE_SIZE
    pairs = _manipulations.draw_pairs(p, density, change, share, edge_size, rng, PAIRS_IN_R)
    return {"first": pairs.first, "second": pairs.second, "n": n}


def samples(p):
    network, rng = simulate.random_networks(p, 0.3, df=60, rng=0), np.random.default_rng(0)
    corr, n_rows, count = simulate.implied_correlation(network), 2_000_000 // p, 1_000_000 // p**2

    def rows_of(workers):
        return simulate.normal_samples(network, n_rows, rng=rng, workers=workers)

    def numpy_rows():
        return rng.standard_normal((n_rows, p)) @ np.linalg.cholesky(corr).T

    def covariances(workers):
        return simulate.sample_covariances(network, 1000, size=count, rng=rng, workers=workers)

    def scipy_covariances():
        return stats.wishart.rvs(999, corr / 999, size=count, random_state=rng)

    work = f"Normal rows: {n_rows:,} x {p}"
    check_agreement(work, np.cov(rows_of(1).T), np.cov(numpy_rows().T), 0.05)
    times = best_seconds(lambda: rows_of(1), numpy_rows, budget=0.5)
    yield Row(work, "NumPy", 2, *times, two_thread_gain(rows_of))
    work = f"Sample covariances: {count:,} of {p} nodes"
    check_agreement(work, covariances(1).mean(axis=0), scipy_covariances().mean(axis=0), 0.02)
    times = best_seconds(lambda: covariances(1), scipy_covariances, budget=0.5)
    yield Row(work, "SciPy `wishart`", 2, *times, two_thread_gain(covariances))
