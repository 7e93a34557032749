"""Invert one symmetric matrix per lane with the sweep operator.

Sweeping pivot k is a Gauss-Jordan step that keeps the matrix symmetric. After all p pivots
the matrix holds minus its inverse, and the pivots' product is its determinant.

Two things make it fast. Four pivots are swept in one pass, which gives four multiply-adds
per entry stored. And each pass moves the swept rows to the end and the others up, so that the
pivots are always the leading corner and no loop has to step around them. After p pivots
every row is back in its place.
"""

from netkin.kernels._buffers import row_start
from netkin.kernels._jit import step
from netkin.kernels._simd import load, splat, store
from netkin.kernels._types import Vector, Vectors

_BLOCK = 4

type _Four = tuple[Vector, Vector, Vector, Vector]
# The entries below the unit diagonal of a 4 x 4 triangular factor, by rows.
type _Factor = tuple[Vector, Vector, Vector, Vector, Vector, Vector]


@step
def sweep_size(p: int) -> int:
    """Vectors that `sweep` needs in `matrix`: a triangle, a spare row and a panel."""
    return row_start(p + 1) + _BLOCK * (p + 1)


@step
def sweep(matrix: Vectors, p: int, pivots: Vectors) -> None:
    """Replace the packed triangle at the start of `matrix` by minus its inverse.

    A lane's matrix is positive definite exactly when its `p` pivots are positive. If they are
    not, its result means nothing, and the other lanes are unharmed.
    """
    panel = row_start(p + 1)
    zero = splat(matrix, 0.0)
    # Rows are updated in pairs, and an odd one out is paired with this spare row.
    for j in range(p + 1):
        store(matrix, row_start(p) + j, zero)
    for first in range(0, p, _BLOCK):
        width = min(_BLOCK, p - first)
        factor, corner_pivots = _factor_corner(matrix, width)
        _store_first(pivots, first, width, corner_pivots)
        d0, d1, d2, d3 = corner_pivots
        reciprocals = (1.0 / d0, 1.0 / d1, 1.0 / d2, 1.0 / d3)

        if width == 1:
            _sweep_one(matrix, p, reciprocals[0])
            return

        for i in range(width, p + 1):
            row = _load_first(matrix, row_start(i), width)
            _store_first(matrix, panel + _BLOCK * i, _BLOCK, _forward(factor, row))
        _update_and_shift(matrix, p, width, reciprocals)

        # The swept rows, now last: the corner's inverse times the rest, then minus that inverse.
        rest = p - width
        for i in range(rest):
            row = _load_first(matrix, panel + _BLOCK * (i + width), _BLOCK)
            solved = _backward(factor, _times(row, reciprocals))
            for t in range(_BLOCK):
                if t < width:
                    store(matrix, row_start(rest + t) + i, solved[t])
        for t in range(width):
            unit = (zero - int(t == 0), zero - int(t == 1), zero - int(t == 2), zero - int(t == 3))
            solved = _backward(factor, _times(_forward(factor, unit), reciprocals))
            _store_first(matrix, row_start(rest + t) + rest, t + 1, solved)


@step
def _sweep_one(matrix: Vectors, p: int, reciprocal: Vector) -> None:
    """Sweep a last single pivot, at a quarter of a padded block's arithmetic."""
    column = row_start(p + 1)
    for i in range(1, p):
        store(matrix, column + i, load(matrix, row_start(i)))
        scaled = load(matrix, column + i) * reciprocal
        for j in range(1, i + 1):
            updated = load(matrix, row_start(i) + j) - scaled * load(matrix, column + j)
            store(matrix, row_start(i - 1) + j - 1, updated)
    for i in range(1, p):
        store(matrix, row_start(p - 1) + i - 1, load(matrix, column + i) * reciprocal)
    store(matrix, row_start(p) - 1, -reciprocal)


@step
def _update_and_shift(matrix: Vectors, p: int, width: int, reciprocals: _Four) -> None:
    """Take the pivots' share out of the other rows, and move those up and left by `width`."""
    panel = row_start(p + 1)
    for i in range(width, p, 2):
        upper = _times(_load_first(matrix, panel + _BLOCK * i, _BLOCK), reciprocals)
        lower = _times(_load_first(matrix, panel + _BLOCK * (i + 1), _BLOCK), reciprocals)
        from_upper, from_lower = row_start(i), row_start(i + 1)
        to_upper, to_lower = row_start(i - width) - width, row_start(i + 1 - width) - width
        for j in range(width, i + 1):
            column = _load_first(matrix, panel + _BLOCK * j, _BLOCK)
            store(matrix, to_upper + j, _minus_dot(load(matrix, from_upper + j), upper, column))
            store(matrix, to_lower + j, _minus_dot(load(matrix, from_lower + j), lower, column))
        column = _load_first(matrix, panel + _BLOCK * (i + 1), _BLOCK)
        store(matrix, to_lower + i + 1, _minus_dot(load(matrix, from_lower + i + 1), lower, column))


@step
def _factor_corner(matrix: Vectors, width: int) -> tuple[_Factor, _Four]:
    """Factor the leading corner as L D L', padded to 4 x 4 with the identity."""
    zero, one = splat(matrix, 0.0), splat(matrix, 1.0)
    d0 = load(matrix, 0)
    a10, a11, _, _ = _load_first(matrix, 1, 2) if width > 1 else (zero, one, zero, zero)
    a20, a21, a22, _ = _load_first(matrix, 3, 3) if width > 2 else (zero, zero, one, zero)
    a30, a31, a32, a33 = _load_first(matrix, 6, 4) if width > 3 else (zero, zero, zero, one)
    l10, l20, l30 = a10 / d0, a20 / d0, a30 / d0
    d1, a21, a31 = a11 - l10 * a10, a21 - l20 * a10, a31 - l30 * a10
    l21, l31 = a21 / d1, a31 / d1
    d2, a32 = a22 - l20 * a20 - l21 * a21, a32 - l30 * a20 - l31 * a21
    l32 = a32 / d2
    d3 = a33 - l30 * a30 - l31 * a31 - l32 * a32
    return (l10, l20, l21, l30, l31, l32), (d0, d1, d2, d3)


@step
def _forward(factor: _Factor, b: _Four) -> _Four:
    """Solve L x = b."""
    l10, l20, l21, l30, l31, l32 = factor
    x1 = b[1] - l10 * b[0]
    x2 = b[2] - l20 * b[0] - l21 * x1
    return b[0], x1, x2, b[3] - l30 * b[0] - l31 * x1 - l32 * x2


@step
def _backward(factor: _Factor, b: _Four) -> _Four:
    """Solve L' x = b."""
    l10, l20, l21, l30, l31, l32 = factor
    x2 = b[2] - l32 * b[3]
    x1 = b[1] - l31 * b[3] - l21 * x2
    return b[0] - l30 * b[3] - l20 * x2 - l10 * x1, x1, x2, b[3]


@step
def _times(a: _Four, b: _Four) -> _Four:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]


@step
def _minus_dot(value: Vector, a: _Four, b: _Four) -> Vector:
    return value - a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3]


@step
def _load_first(array: Vectors, start: int, count: int) -> _Four:
    """Read one to four vectors, padded with zeros."""
    zero = splat(array, 0.0)
    return (
        load(array, start),
        load(array, start + 1) if count > 1 else zero,
        load(array, start + 2) if count > 2 else zero,
        load(array, start + 3) if count > 3 else zero,
    )


@step
def _store_first(array: Vectors, start: int, count: int, values: _Four) -> None:
    for t in range(_BLOCK):
        if t < count:
            store(array, start + t, values[t])
