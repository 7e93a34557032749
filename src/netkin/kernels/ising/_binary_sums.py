"""Sums over rows of 0/1 answers, for one logistic regression per SIMD lane.

Four answers make a code from 0 to 15, and `codes` is `(quads, rows)`. A row's odds are a product
of one table entry per code, so no row needs an exponential. Sums go into one bucket per code, or
per pair of codes, and are spread over the columns afterwards.
"""

import math

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import step
from netkin.kernels._simd import LANES64, any_lane, load, log, splat, store
from netkin.kernels._types import Vector, Vectors

type Bytes = NDArray[np.uint8]

QUAD = 4
CODES = 16
N_BUCKETS = CODES * CODES + QUAD * CODES
_LARGE_PRODUCT = 1e100


@step
def encode(answers: Bytes, rows: NDArray[np.uint32], codes: Bytes) -> None:
    """Fill `codes` from some rows of `answers`."""
    p = answers.shape[1]
    for quad in range(len(codes)):
        for i in range(len(rows)):
            code = 0
            for bit in range(min(QUAD, p - QUAD * quad)):
                code |= int(answers[rows[i], QUAD * quad + bit]) << bit
            codes[quad, i] = code


@step
def predict(
    codes: Bytes, beta: Vectors, tables: Vectors, means: Vectors, variances: Vectors
) -> Vector:
    """Each row's probability and its variance. Returns the sum of log(1 + odds).

    `beta` holds a slope for each of the quads' columns, then the intercept.
    """
    quads, n = codes.shape
    for quad in range(quads):
        first = CODES * quad
        for lane in range(LANES64):
            tables[first, lane] = 1.0 if quad else math.exp(beta[QUAD * quads, lane])
            for bit in range(QUAD):
                slope = beta[QUAD * quad + bit, lane]
                factor = math.exp(slope) if slope != 0.0 else 1.0
                for code in range(1 << bit):
                    tables[first + (1 << bit) + code, lane] = tables[first + code, lane] * factor
    total, product = splat(beta, 0.0), splat(beta, 1.0)
    for i in range(n):
        odds = load(tables, codes[0, i])
        for quad in range(1, quads):
            odds = odds * load(tables, CODES * quad + codes[quad, i])
        against = 1.0 / (1.0 + odds)
        store(means, i, odds * against)
        store(variances, i, odds * against * against)
        product = product * (1.0 + odds)
        if any_lane(product > _LARGE_PRODUCT):  # One logarithm serves hundreds of rows.
            total, product = total + log(product), splat(beta, 1.0)
    return total + log(product)


@step
def column_sums(codes: Bytes, values: Vectors, buckets: Vectors, sums: Vectors) -> None:
    """The sum of `values` over the rows that have a 1 in each column, then over all rows."""
    quads, n = codes.shape
    for quad in range(quads):
        # Alternate rows use separate buckets, so that equal codes do not wait for each other.
        _clear(buckets, 4 * CODES)
        for i in range(n):
            _add(buckets, CODES * (i & 3) + codes[quad, i], load(values, i))
        for code in range(CODES, 4 * CODES):
            _add(buckets, code % CODES, load(buckets, code))
        store(sums, QUAD * quads, _spread(buckets, 0, 1, sums, QUAD * quad, 1))


@step
def pair_sums(codes: Bytes, values: Vectors, buckets: Vectors, sums: Vectors) -> None:
    """The sum of `values` over the rows that have a 1 in both of two columns: a full square."""
    quads, n = codes.shape
    width, halfway = QUAD * quads, CODES * CODES
    for high in range(quads):
        for low in range(high + 1):
            _clear(buckets, halfway)
            for i in range(n):
                _add(buckets, CODES * codes[high, i] + codes[low, i], load(values, i))
            for code in range(CODES):
                _spread(buckets, CODES * code, 1, buckets, halfway + QUAD * code, 1)
            for bit in range(QUAD):
                column = QUAD * low + bit
                _spread(buckets, halfway + bit, QUAD, sums, QUAD * high * width + column, width)
                for row in range(QUAD * high, QUAD * high + QUAD):
                    store(sums, column * width + row, load(sums, row * width + column))


@step
def _spread(
    source: Vectors, start: int, stride: int, target: Vectors, first: int, spacing: int
) -> Vector:
    """Turn 16 sums by code into 4 sums by bit, and return their total. Spoils the source."""
    for bit in range(QUAD - 1, -1, -1):
        total = splat(source, 0.0)
        for code in range(1 << bit):
            value = load(source, start + stride * (code + (1 << bit)))
            total = total + value
            _add(source, start + stride * code, value)
        store(target, first + spacing * bit, total)
    return load(source, start)


@step
def _clear(buckets: Vectors, count: int) -> None:
    for index in range(count):
        store(buckets, index, splat(buckets, 0.0))


@step
def _add(buckets: Vectors, index: int, value: Vector) -> None:
    store(buckets, index, load(buckets, index) + value)
