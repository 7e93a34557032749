"""Partial correlations, and the reasons why a matrix has none."""

from typing import Any

import numpy as np

from netkin._core.arrays import is_frame
from netkin._core.errors import listing
from netkin._core.limits import MAX_VARIABLES, check_limit, check_result_size
from netkin._core.parallel import count_workers, run_chunks
from netkin._core.stacks import Stack, as_stack
from netkin.kernels import _status
from netkin.kernels._partial_correlation import SINGULAR, SYMMETRY, fill_partial_correlations
from netkin.kernels._simd import LANES64
from netkin.kernels._types import Flags, Floats

_SINGULAR_IN_FLOAT32 = 1e-6
# One matrix per lane stops paying when lanes stay idle, or the matrices outgrow the cache.
_MOST_NODES_A_MATRIX, _MOST_NODES = 110, 600


def partial_correlation(cov: Any, *, workers: int | None = None) -> Any:
    """The network of partial correlations, -K_ij / sqrt(K_ii K_jj) for K the inverse of `cov`.

    Parameters
    ----------
    cov
        A covariance or correlation matrix `(p, p)`, or a stack `(..., p, p)`.
    workers
        Threads to use; by default, one per available CPU.

    Returns
    -------
    numpy.ndarray
        Symmetric networks with a zero diagonal, in the shape of `cov`. A frame gives a frame,
        so that its names are kept.

    Raises
    ------
    ValueError
        If a matrix is not finite, symmetric and positive definite. The message gives its index.

    Examples
    --------
    >>> import netkin
    >>> netkin.partial_correlation([[1, 0.5, 0.5], [0.5, 1, 0.5], [0.5, 0.5, 1]]).round(3)
    array([[0.   , 0.333, 0.333],
           [0.333, 0.   , 0.333],
           [0.333, 0.333, 0.   ]])
    """
    stack = as_covariances(cov, "cov")
    m, p = stack.size, stack.p
    networks = np.empty((m, p, p))

    def task(start: int, stop: int, _: Flags) -> None:
        invert_or_explain(stack, start, stack.chunk(start, stop), networks[start:stop])

    if p > min(_MOST_NODES_A_MATRIX * m, _MOST_NODES):
        count_workers(workers)
        for index in range(m):  # In this thread: LAPACK brings its own.
            if not _invert_with_lapack(stack, index, networks[index]):
                task(index, index + 1, np.zeros(1, np.bool_))
    else:
        seconds = 1e-9 * p**2 + 2e-11 * p**3
        run_chunks(task, m, seconds_each=seconds, multiple=LANES64, workers=workers)
    return _frame_like(cov, networks[0]) if is_frame(cov) else networks.reshape(stack.array.shape)


def _invert_with_lapack(stack: Stack, index: int, network: Floats) -> bool:
    """Fill in one plainly sound matrix's network. Any other is the kernel's to judge."""
    from scipy.linalg import lapack

    cov = stack.chunk(index, index + 1)[0]
    with np.errstate(all="ignore"):  # An entry that is not finite makes the asymmetry so too.
        asymmetry = np.subtract(cov, cov.T, out=network).max()
    if not asymmetry < SYMMETRY * cov.diagonal().min():
        return False
    factor, failed = lapack.dpotrf(cov.T)
    precision, failed_too = lapack.dpotri(factor, overwrite_c=True)
    diagonal = np.diag(precision)
    if failed or failed_too or not (diagonal * np.diag(cov) < 1.0 / _SINGULAR_IN_FLOAT32).all():
        return False
    scale = 1.0 / np.sqrt(diagonal)
    precision *= -scale
    precision *= scale[:, None]
    np.add(precision, precision.T, out=network)  # LAPACK fills one triangle.
    np.fill_diagonal(network, 0.0)
    return True


def _frame_like(frame: Any, network: Floats) -> Any:
    if hasattr(frame, "index"):
        return type(frame)(network, index=frame.columns, columns=frame.columns)
    return type(frame)(dict(zip(frame.columns, network, strict=True)))


def as_covariances(value: Any, name: str) -> Stack:
    """A stack of matrices that is small enough to turn into networks."""
    stack = as_stack(value, name)
    check_limit(name + " has {} variables", stack.p, MAX_VARIABLES, "Use fewer variables.")
    check_result_size(stack.size * stack.p**2)
    return stack


def invert_or_explain(stack: Stack, start: int, covs: Floats, networks: Floats) -> None:
    """Fill `networks` from `covs`, which are `stack`'s from `start` on, or say why not."""
    singular = _SINGULAR_IN_FLOAT32 if stack.array.dtype == np.float32 else SINGULAR
    status = np.empty(len(covs), np.int64)
    if not fill_partial_correlations(covs, singular, networks, status):
        bad = int(np.flatnonzero(status)[0])
        raise ValueError(f"{stack.label(start + bad)} {_fault(stack, covs[bad], status[bad])}")


def _fault(stack: Stack, cov: Floats, status: int) -> str:
    def entry(flat_index: np.intp) -> str:
        i, j = divmod(int(flat_index), stack.p)
        return f"{cov[i, j]:g} at ({stack.node_label(i)!r}, {stack.node_label(j)!r})"

    if status == _status.NOT_FINITE:
        return f"has {entry(np.argmin(np.isfinite(cov)))}; entries cannot be NaN or infinite."
    if status == _status.DIAGONAL_NOT_POSITIVE:
        return (
            f"has {entry(np.argmin(np.diag(cov)) * (stack.p + 1))} on its diagonal, where a "
            "variance must be positive. Is it a network, or is a variable constant?"
        )
    scale = np.sqrt(np.diag(cov))
    corr = cov / scale / scale[:, None]
    if status == _status.NOT_SYMMETRIC:
        return (
            f"is not symmetric: it has {entry(np.argmax(np.abs(corr - corr.T)))}, and another "
            "value across the diagonal. Fill both triangles, or pass raw data to netkin.estimate."
        )
    smallest, involved = weakest_direction(corr)
    columns = listing(stack.node_label(node) for node in np.flatnonzero(involved))
    kind = "indefinite" if smallest < -_SINGULAR_IN_FLOAT32 else "singular"
    return (
        f"is not positive definite but {kind}: as a correlation matrix its smallest eigenvalue "
        f"is {smallest:.3g}, mainly along variables {columns}. Leave out redundant variables, "
        "or compute it from complete rows, more of them than variables."
    )


def weakest_direction(corr: Floats) -> tuple[float, Flags]:
    """The smallest eigenvalue, and the variables that take part in its eigenvector."""
    values, vectors = np.linalg.eigh(corr)
    loadings = np.abs(vectors[:, 0])
    return float(values[0]), loadings > 0.05 * loadings.max()
