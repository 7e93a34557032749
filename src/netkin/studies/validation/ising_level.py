"""How often the test of Ising networks rejects when only the groups' thresholds differ."""

from typing import Any, NamedTuple

import numpy as np

import netkin
from netkin import simulate
from netkin.studies import Design
from netkin.studies.validation._rejections import figures as figures
from netkin.studies.validation._rejections import pvalues
from netkin.studies.validation._rejections import table as table

_NODES, _DEGREE, _STRATA = 8, 3, 10
_NULLS = {"default": "auto", "plain permutation": "permutation"}


class _Case(NamedTuple):
    shifts: tuple[Any, ...]  # Of each group's thresholds.
    sizes: tuple[int, ...] = (300, 300)
    layout: str | None = None
    edge_change: float = 0.0


_CASES = {
    "equal thresholds": _Case((0, 0)),
    "all 1 lower": _Case((-1, 0)),
    "0.5 lower and higher (150, 600)": _Case((-0.5, 0.5), (150, 600)),
    "half 1 lower, half 1 higher": _Case(((1, -1) * (_NODES // 2), 0)),
    "all 1 lower, paired": _Case((-1, 0), layout="paired"),
    "all 1 lower, strata": _Case((-1, 0), layout="strata"),
    "three groups": _Case((-1, 0, 0.5), (200, 200, 200)),
    "power: one edge 2 lower": _Case((0, 0), edge_change=-2.0),
}


def trial(case: str, procedure: str, rng: Any) -> dict[str, float]:
    """The p-values of samples from one random network. Three groups have the omnibus test's."""
    layout, tables = _CASES[case].layout, _draw(_CASES[case], rng)
    options: dict[str, Any] = {"model": "ising", "null": _NULLS[procedure], "n_resamples": 19}
    options |= {"paired": layout == "paired", "strata": _NODES if layout == "strata" else None}
    options |= {"rng": rng, "workers": 1}
    if len(tables) == 2:
        return pvalues(netkin.compare(tables[0], tables[1], **options))
    omnibus = netkin.compare_groups(dict(enumerate(tables)), adjust="none", **options).omnibus
    return {"max_difference": np.nan, "strength": np.nan, "similarity": omnibus.pvalue}


def _draw(case: _Case, rng: Any) -> list[Any]:
    shape = (_NODES, _NODES)
    is_edge = np.tril(rng.random(shape) < _DEGREE / (_NODES - 1), -1)
    weights = is_edge * rng.uniform(0.5, 1.3, shape)
    weights += weights.T
    balanced = rng.normal(0, 0.3, _NODES) - weights.sum(axis=1) / 2  # 0 about as likely as 1.
    thresholds = [balanced + shift for shift in case.shifts]
    networks = [weights.copy() for _ in case.sizes]
    networks[0][[0, 1], [1, 0]] += case.edge_change
    if case.layout == "paired":  # One model of both occasions, in which each answer tends to recur.
        joint = np.block([[networks[0], np.eye(_NODES)], [np.eye(_NODES), networks[1]]])
        both = np.concatenate(thresholds) - 0.5
        rows = simulate.ising_samples(joint, case.sizes[0], thresholds=both, rng=rng, workers=1)
        return list(np.hsplit(rows, 2))
    tables = [
        simulate.ising_samples(network, n, thresholds=own, rng=rng, workers=1)
        for network, n, own in zip(networks, case.sizes, thresholds, strict=True)
    ]
    if case.layout == "strata":
        return [np.column_stack([rows, rng.integers(_STRATA, size=len(rows))]) for rows in tables]
    return tables


def design(quick: bool) -> Design:
    """The default in each case, and plain permutation where it shows the difference."""
    if quick:
        return Design(trial, {"case": ["all 1 lower"], "procedure": list(_NULLS)}, 10)
    cases = list(_CASES)
    factors = [
        {"case": cases, "procedure": ["default"]},
        {"case": [*cases[1:4], cases[-1]], "procedure": ["plain permutation"]},
    ]
    return Design(trial, factors, 1000)
