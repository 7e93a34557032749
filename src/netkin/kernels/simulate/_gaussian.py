"""Normal rows, and their covariance matrices, from networks of partial correlations.

Both kernels return the index of the first network that is not positive definite, or -1.
"""

import math

import numpy as np

from netkin.kernels._jit import kernel, step
from netkin.kernels._random import Key, new_stream
from netkin.kernels._simd import LANES64, broadcast, load, splat, store, where
from netkin.kernels._types import Floats, Integers, Vector
from netkin.kernels.simulate._rows import correlation_root, mix_rows
from netkin.kernels.simulate._variates import next_chi_square, next_normal

N_MATRICES = 4  # In `space`.
BLOCK_ROWS = 256  # So many rows share a random stream.
_TILE = 4  # Rows that are multiplied together.


@kernel
def draw_rows(
    key: Key,
    blocks: tuple[int, int],
    networks: Floats,
    first_network: int,
    size: int,
    cuts: Floats,
    space: Floats,
    samples: Floats,
) -> int:
    """Fill a range of the `samples`' blocks of rows. Each network has `size` samples in a row.

    With `cuts`, one padded row for each threshold, the rows are answers from 1 up.
    """
    _, n, p = samples.shape
    per_sample, current = (n + BLOCK_ROWS - 1) // BLOCK_ROWS, -1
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
    key: Key, start: int, networks: Floats, sources: Integers, n: float, space: Floats, out: Floats
) -> int:
    """Draw the covariance of `n` rows of each `networks[sources]`, by Bartlett's decomposition.

    An infinite `n` gives the population's.
    """
    p, root, bartlett, product = out.shape[1], space[1], space[2], space[3]
    scale = 1.0 / math.sqrt(n - 1.0)
    for index in range(len(out)):
        is_new = index == 0 or sources[index] != sources[index - 1]
        if is_new and not correlation_root(networks[sources[index]], space[0], root):
            return int(sources[index])
        state = new_stream(key, start + index)
        for i in range(p):
            for k in range(i):
                z, state = next_normal(state)
                bartlett[k, i] = z * scale
            bartlett[i, i] = 1.0
            if n < math.inf:
                square, state = next_chi_square(state, n - p + i)
                bartlett[i, i] = math.sqrt(square) * scale
        for i in range(p):
            mix_rows(bartlett, i, root, (0, i + 1), (0, i + 1))
            for j in range(np.uint64(i + 1)):
                product[i, j] = root[-1, j]
        cov = out[index]
        for i in range(p):
            mix_rows(product, i, product, (i, p), (0, i + 1))
            for j in range(np.uint64(i + 1)):
                cov[i, j] = cov[j, i] = product[-1, j]
    return -1
