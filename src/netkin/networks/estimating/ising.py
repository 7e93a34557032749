"""Ising networks of 0/1 answers, by the eLasso of van Borkulo et al. (2014)."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin._core.arrays import for_kernel
from netkin._core.errors import ConvergenceWarning, warn
from netkin._core.limits import check_limit
from netkin._core.options import as_choice, as_number
from netkin._core.parallel import run_chunks
from netkin._core.samples import Sample
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.ising._elasso import NodeFits, fit_nodes

MAX_ISING_NODES = 300
_MOST_GAMMA = 1e6


class IsingSettings(NamedTuple):
    """EBIC's gamma, and whether an edge needs both nodes' slopes ("and") or either ("or")."""

    gamma: float = 0.25
    rule: str = "and"


@dataclass(frozen=True)
class IsingFit:
    """One table's network. Row j of `coefficients` holds node j's slopes."""

    weights: Floats
    thresholds: Floats
    penalties: Floats
    coefficients: Floats


def ising_settings(gamma: float | None, rule: str) -> IsingSettings:
    """Check the options; None is the default gamma."""
    gamma = IsingSettings().gamma if gamma is None else as_number("gamma", gamma, 0.0, _MOST_GAMMA)
    return IsingSettings(gamma, as_choice("rule", rule, ("and", "or")))


def as_binary(sample: Sample) -> Sample:
    """Check that the values, gaps aside, are all 0 or 1."""
    values = sample.values
    check_limit(
        sample.name + " has {} variables for an Ising network",
        values.shape[1],
        MAX_ISING_NODES,
        "Use fewer variables.",
    )
    is_other = (values != 0) & (values != 1) & ~np.isnan(values)
    if is_other.any():
        raise ValueError(
            f"An Ising network needs answers coded 0 and 1, but {sample.name} has other values, "
            f"such as {values[is_other][0]:g}, in columns "
            f"{sample.list_columns(is_other.any(axis=0))}. Recode them, with NaN for a missing "
            "answer, or use model='glasso' for ordinal and continuous data."
        )
    return sample


def fit_ising(sample: Sample, settings: IsingSettings) -> IsingFit:
    """The network of complete 0/1 rows."""
    n, p = sample.values.shape
    _refuse_duplicates(sample)
    answers, fits = for_kernel(sample.values, np.uint8), _new_fits(1, p)
    rows = np.arange(n, dtype=np.uint32)[None]

    def task(start: int, stop: int, flag: Flags) -> None:
        _fill(answers, rows[start:stop], settings, fits, flag)

    run_chunks(task, 1, seconds_each=seconds_per_ising_fit(n, p), workers=1, open_ended=True)
    left_out = np.isnan(fits.penalties[0])
    if left_out.any():
        warn(
            f"In {sample.name}, all rows but one give the same answer in columns "
            f"{sample.list_columns(left_out)}. Those nodes get no edges."
        )
    if fits.status[0]:
        warn(
            f"A regression for the Ising network of {sample.name} reached its cap on steps, so "
            "some weights may be inexact. Do some columns determine another?",
            ConvergenceWarning,
        )
    slopes = _slopes(fits)
    thresholds = np.diag(fits.coefficients[0]).copy()
    return IsingFit(_weights(slopes, settings.rule)[0], thresholds, fits.penalties[0], slopes[0])


def fit_ising_rows(
    answers: NDArray[np.uint8], rows: NDArray[np.uint32], settings: IsingSettings, stop: Flags
) -> tuple[Floats, Integers, Flags]:
    """The networks of the `m` tables that `rows`, `(m, n)`, picks from `answers`.

    Also gives a status that is not 0 where a fit failed, and which tables had a node without
    edges because it was constant, or so but for one row.
    """
    fits = _new_fits(len(rows), answers.shape[1])
    _fill(answers, rows, settings, fits, stop)
    has_constant = np.asarray(np.isnan(fits.penalties).any(axis=1))
    return _weights(_slopes(fits), settings.rule), fits.status, has_constant


def seconds_per_ising_fit(n: int, p: int) -> float:
    """A rough cost, for sizing chunks."""
    return 1.5e-10 * p * (p + 12) ** 2 * (n + 600)


def _new_fits(m: int, p: int) -> NodeFits:
    return NodeFits(np.zeros((m, p, p)), np.zeros((m, p)), np.zeros(m, np.int64))


def _fill(answers: Any, rows: Any, settings: IsingSettings, fits: NodeFits, stop: Flags) -> None:
    table: Any = for_kernel(answers, np.uint8)
    picks: Any = for_kernel(rows, np.uint32)
    fit_nodes(table, picks, float(settings.gamma), fits, stop)


def _slopes(fits: NodeFits) -> Floats:
    return np.where(np.eye(fits.penalties.shape[1], dtype=bool), 0.0, fits.coefficients)


def _weights(slopes: Floats, rule: str) -> Floats:
    mirrored = slopes.transpose(0, 2, 1)
    means = (slopes + mirrored) / 2.0
    return means if rule == "or" else np.where((slopes != 0) & (mirrored != 0), means, 0.0)


def _refuse_duplicates(sample: Sample) -> None:
    """Two such columns have an infinite edge, and share their other edges arbitrarily."""
    values = sample.values
    varies = np.minimum(values.sum(axis=0), len(values) - values.sum(axis=0)) > 1
    patterns = [column.tobytes() for column in np.packbits(values != values[0], axis=0).T]
    repeated = varies & [patterns.count(pattern) > 1 for pattern in patterns]
    if repeated.any():
        raise ValueError(
            f"{sample.name} has duplicate columns, which are equal or opposite in every row: "
            f"{sample.list_columns(repeated)}. Keep one of each."
        )
