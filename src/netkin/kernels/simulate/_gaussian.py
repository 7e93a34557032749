"""Normal rows, and their covariance matrices, from networks of partial correlations.

Both kernels are given the networks behind their range of draws. They return the index, in the whole
stack, of the first one that is not positive definite, or -1.
"""

import math

import numpy as np

from netkin.kernels._jit import kernel, step
from netkin.kernels._random import Key, State, new_stream
from netkin.kernels._simd import LANES64, broadcast, load, splat, store, where
from netkin.kernels._types import Floats, Vector
from netkin.kernels.simulate._rows import correlation_root, mix_rows, new_space
from netkin.kernels.simulate._variates import next_chi_square, next_normal

BLOCK_ROWS = 256  # So many rows share a random stream.
_TILE = 4  # Rows that are multiplied together.


@kernel
def draw_rows(
    key: Key,
    blocks: tuple[int, int],
    networks: Floats,
    size: int,
    cuts: Floats,
    samples: Floats,
) -> int:
    """Fill a range of the `samples`' blocks of rows. Each network has `size` samples in a row.

    With `cuts`, one padded row for each threshold, the rows are answers from 1 up.
    """
    _, n, p = samples.shape
    per_sample, current = (n + BLOCK_ROWS - 1) // BLOCK_ROWS, -1
    first_network, space = blocks[0] // per_sample // size, new_space(4, p)
    root, normals, tile = space[1], space[2], space[3]
    for block in range(blocks[0], blocks[1]):
        sample, part = divmod(block, per_sample)
        if sample // size != current:
            current = sample // size
            if not correlation_root(networks[current - first_network], space[0], root):
                return int(current)
        state = new_stream(key, sample + (part << 32))
        end = min(n, (part + 1) * BLOCK_ROWS)
        for start in range(part * BLOCK_ROWS, end, _TILE):
            for t in range(_TILE):
                for j in range(p):
                    normals[t, j], state = next_normal(state)
            _multiply_tile(normals, root, p, cuts, tile)
            for t in range(min(_TILE, end - start)):
                row = samples[sample, start + t]
                for j in range(p):
                    row[j] = tile[t, j]
    return -1


@step
def _multiply_tile(normals: Floats, root: Floats, p: int, cuts: Floats, tile: Floats) -> None:
    width = root.shape[1]
    per_row = width // LANES64
    for vector in range(per_row):
        s0 = s1 = s2 = s3 = splat(root, 0.0)
        for k in range(vector * LANES64, p):
            entries = load(root, k * per_row + vector)
            s0 = s0 + entries * broadcast(normals, k)
            s1 = s1 + entries * broadcast(normals, k + width)
            s2 = s2 + entries * broadcast(normals, k + 2 * width)
            s3 = s3 + entries * broadcast(normals, k + 3 * width)
        sums = (s0, s1, s2, s3)
        for t in range(_TILE):
            store(tile, t * per_row + vector, _answers(sums[t], cuts, vector))


@step
def _answers(scores: Vector, cuts: Floats, vector: int) -> Vector:
    answers, per_row = splat(cuts, 1.0), cuts.shape[1] // LANES64
    for cut in range(len(cuts)):
        answers = where(scores > load(cuts, cut * per_row + vector), answers + 1.0, answers)
    return answers if len(cuts) else scores


@kernel
def draw_covariances(
    key: Key, start: int, networks: Floats, size: int, n: float, out: Floats
) -> int:
    """Draw the covariances of `n` rows, from draw number `start` on. Each network has `size` draws.

    An infinite `n` gives the population's correlations.
    """
    p, first_network, current = out.shape[1], start // size, -1
    space = new_space(4, p)
    root, bartlett = space[1], space[2]
    product = space[3] if n < math.inf else root
    for index in range(len(out)):
        if (start + index) // size != current:
            current = (start + index) // size
            if not correlation_root(networks[current - first_network], space[0], root):
                return current
        if n < math.inf:
            _draw_root(new_stream(key, start + index), root, p, n, bartlett, product)
        cov = out[index]
        for i in range(p):
            mix_rows(product, i, product, (i, p), (0, i + 1))
            for j in range(np.uint64(i + 1)):
                cov[i, j] = cov[j, i] = product[-1, j]
            if n == math.inf:
                cov[i, i] = 1.0
    return -1


@step
def _draw_root(
    state: State, root: Floats, p: int, n: float, bartlett: Floats, product: Floats
) -> None:
    """Fill `product` with a sample's counterpart of `root`, by Bartlett's decomposition."""
    scale = 1.0 / math.sqrt(n - 1.0)
    for i in range(p):
        for k in range(i):
            z, state = next_normal(state)
            bartlett[k, i] = z * scale
        square, state = next_chi_square(state, n - p + i)
        bartlett[i, i] = math.sqrt(square) * scale
    for i in range(p):
        mix_rows(bartlett, i, root, (0, i + 1), (0, i + 1))
        for j in range(np.uint64(i + 1)):
            product[i, j] = root[-1, j]
