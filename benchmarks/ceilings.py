"""How close the main kernels come to the processor's limits, on one core.

Run it with `python -m benchmarks.ceilings`. Only the operations that the result needs are counted.
"""

import numba
import numpy as np

import netkin
from benchmarks.peers.measure import best_seconds
from benchmarks.suites.inputs import random_networks, sample_correlations
from netkin.kernels._buffers import new_vectors
from netkin.kernels._products import sum_products
from netkin.kernels._simd import LANES32, LANES64, load, load_wide, store
from netkin.kernels._sweep import sweep, sweep_size
from netkin.networks.correlating.tables import padded

ROUNDS = 20_000


@numba.njit
def multiply_adds(values, rounds):
    """Twelve independent chains, enough to hide each one's latency."""
    factor = load_wide(values, 3)
    a, b, c = load_wide(values, 0), load_wide(values, 1), load_wide(values, 2)
    for _ in range(rounds):
        a, b, c = a * factor + factor, b * factor + factor, c * factor + factor
    store(values, 0, a + b + c)


@numba.njit
def read_two(a, b):
    total = load(a, 0)
    for at in range(a.size // LANES64):
        total = total + load(a, at) * load(b, at)
    store(a, 0, total * 0.0)


@numba.njit
def invert(p, rounds):
    """The matrices alternate between the identity and minus the identity."""
    matrices, pivots = new_vectors(sweep_size(p), np.float32), new_vectors(p, np.float32)
    matrices[:] = 0.0
    for i in range(p):
        matrices[i * (i + 3) // 2] = 1.0
    for _ in range(rounds):
        sweep(matrices, p, pivots)
    return pivots[0, 0]


@numba.njit
def cross_products(values, splits, p):
    sums = np.empty((len(splits), values.shape[1], values.shape[1]), values.dtype)
    sum_products(values, splits, 0, splits.shape[1], p + 1, sums, np.zeros(1, np.bool_))
    return sums


def share(name, call, amount, ceiling, ceiling_amount):
    seconds, ceiling_seconds = best_seconds(call, ceiling)
    print(f"| {name} | {amount / seconds / (ceiling_amount / ceiling_seconds):.0%} |")


def main():
    halves = np.full(16 * LANES64, 0.5)
    arithmetic = (lambda: multiply_adds(halves, 50 * ROUNDS), 12 * 50 * ROUNDS)
    a, b = random_networks(50_000, 20, 0), random_networks(50_000, 20, 1)
    memory = (lambda: read_two(a, b), 2 * a.nbytes)
    print(f"{arithmetic[1] / best_seconds(arithmetic[0])[0] / 1e9:.1f} vector multiply-adds a ns")
    print(f"{memory[1] / best_seconds(memory[0])[0] / 1e9:.0f} GB a second\n")

    for p in (10, 21, 40):
        name = f"The glasso's matrix inverse, p = {p}"
        share(name, lambda p=p: invert(p, 1000), 1000 * p**3 / 2, *arithmetic)
    corrs = sample_correlations("survey", 2000, 50, 100, 0)
    work = len(corrs) * 50**3 / 2 / LANES64
    name = "Partial correlations, p = 50"
    share(name, lambda: netkin.partial_correlation(corrs, workers=1), work, *arithmetic)
    rng = np.random.default_rng(0)
    values = padded(rng.normal(size=(4000, 21)), np.float32)
    splits = np.sort([rng.permutation(4000)[:2000] for _ in range(16)]).astype(np.uint32)
    work = splits.size * 21 * 22 / 2 / LANES32
    name = "A group's cross-products, summed row by row, p = 21"
    share(name, lambda: cross_products(values, splits, 21), work, *arithmetic)
    nets, work = a[:2000], 2000**2 / 2 * 190 / LANES64
    name = "All-pairs sF, 2,000 networks, p = 20"
    share(
        name, lambda: netkin.pairwise_similarity(nets, condensed=True, workers=1), work, *arithmetic
    )
    name = "Paired sF, p = 20, against memory"
    share(name, lambda: netkin.similarity(a, b, workers=1), 2 * a.nbytes, *memory)


if __name__ == "__main__":
    main()
