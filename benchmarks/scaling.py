"""How CPU time and peak memory grow when one size of a job grows tenfold.

Run it with `python -m benchmarks.scaling`; words after that choose the jobs that hold them.
"""

import sys
import time
import tracemalloc
from functools import partial

import numpy as np

import netkin
from netkin import ergm, graph, grid, simulate

ONE = {"rng": 0, "workers": 1}
POPULATION = simulate.random_networks(20, 0.3, edge_sd=0.12, rng=0)


def surveys(n, size=2):
    return simulate.likert_samples(POPULATION, n, size=size, rng=1)


def correlations(m):
    return simulate.sample_covariances(POPULATION, 500, size=m, rng=1)


def networks(m):
    return netkin.partial_correlation(correlations(m))


def ring(n):
    return graph.watts_strogatz(n, 10, 0.1, rng=1)


def cohort(m):
    rng = np.random.default_rng(1)
    series = rng.normal(size=(m, 90, 150)) + 0.5 * rng.normal(size=(m, 1, 150))
    return np.array([np.corrcoef(each) for each in series]), np.arange(m) % 2


def trial(level, rng):
    return {"value": rng.random()}


# What grows, its usual size, and a function from a size to the call that is measured.
JOBS = [
    ("`compare`: rows", 1_000, lambda n: partial(netkin.compare, *surveys(n), **ONE)),
    (
        "`compare`: permutations",
        999,
        lambda n: partial(netkin.compare, *surveys(1_000), n_resamples=n, **ONE),
    ),
    (
        "`compare`, polychoric: rows",
        1_000,
        lambda n: partial(
            netkin.compare, *surveys(n), correlation="polychoric", n_resamples=99, **ONE
        ),
    ),
    (
        "`compare_groups`: groups",
        3,
        lambda k: partial(
            netkin.compare_groups,
            dict(enumerate(surveys(500, k))),
            adjust="none",
            n_resamples=99,
            **ONE,
        ),
    ),
    (
        "`bootstrap_edges`: resamples",
        1_000,
        lambda n: partial(netkin.bootstrap_edges, surveys(1_000)[0], n_resamples=n, **ONE),
    ),
    (
        "`corrected_similarity`: rows",
        10_000,
        lambda n: partial(netkin.corrected_similarity, *surveys(n), workers=1),
    ),
    (
        "`ebic_glasso`: matrices",
        1_000,
        lambda m: partial(netkin.ebic_glasso, correlations(m), 500, workers=1),
    ),
    (
        "`pairwise_similarity`: networks",
        1_000,
        lambda m: partial(netkin.pairwise_similarity, networks(m), workers=1),
    ),
    ("`graph.clustering`: nodes", 100_000, lambda n: partial(graph.clustering, ring(n), workers=1)),
    (
        "`graph.triad_census`: nodes",
        100_000,
        lambda n: partial(graph.triad_census, ring(n), workers=1),
    ),
    ("`graph.rewire`: nodes", 10_000, lambda n: partial(graph.rewire, ring(n), **ONE)),
    ("`graph.path_length`: nodes", 2_000, lambda n: partial(graph.path_length, ring(n), workers=1)),
    ("`graph.betweenness`: nodes", 500, lambda n: partial(graph.betweenness, ring(n), workers=1)),
    (
        "`graph.small_world`: surrogates",
        1_000,
        lambda n: partial(graph.small_world, ring(100), n_surrogates=n, **ONE),
    ),
    (
        "`graph.network_based_statistic`: subjects",
        40,
        lambda m: partial(graph.network_based_statistic, *cohort(m), **ONE),
    ),
    (
        "`graph.group_study`: subjects",
        40,
        lambda m: partial(graph.group_study, *cohort(m), n_surrogates=2, n_resamples=999, **ONE),
    ),
    (
        "`ergm.simulate`: graphs",
        100,
        lambda m: partial(
            ergm.simulate, ring(50), ["edges", "gwesp(0.5)"], [-2.5, 0.3], size=m, **ONE
        ),
    ),
    (
        "`grid.run`, 10 cells: replications",
        200,
        lambda n: partial(grid.run, trial, {"level": range(10)}, n, workers=1),
    ),
]


def measure(call):
    """The least CPU seconds, and the most megabytes held beyond the input."""
    tracemalloc.start()  # It slows a run down, so that one is not timed.
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    times = []
    while sum(times) < 0.3:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times), peak / 1e6


def main(words):
    print("| Job, and what grows | Usual size | Time | At 10x | Memory | At 10x |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, size, prepare in JOBS:
        if words and not any(word in name for word in words):
            continue
        prepare(size)()  # Kernels load here.
        (seconds, peak), (later, higher) = measure(prepare(size)), measure(prepare(10 * size))
        times = f"{seconds * 1e3:,.1f} ms | {later / seconds:.1f}x"
        print(f"| {name} | {size:,} | {times} | {peak:.1f} MB | {higher / peak:.1f}x |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
