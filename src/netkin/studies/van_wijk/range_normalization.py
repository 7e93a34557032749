"""Figure 5 of van Wijk et al.: L and C as a share of the range from random graph to lattice."""

from typing import Any

import numpy as np

from netkin.studies import Design, panels
from netkin.studies.van_wijk import _sweeps
from netkin.studies.van_wijk._plots import AXIS_LABELS, RAW, SWEEPS

_SIZES, _DEGREES = (50, 100, 200, 500), (6, 10, 14, 20)
_PROBABILITIES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)


def trial(
    sweep: str, n: int, k: float, p: float, size: int, rng: np.random.Generator
) -> dict[str, Any]:
    """L and C of small worlds, of random graphs, and of the lattice, which even k fixes."""
    lattice = _sweeps.measure(_sweeps.draw("ring_lattice", n, k, 1, rng))
    found = _sweeps.surrogate_trial(n, k, p, size, rng)
    return found | {f"lattice_{name}": value.item() for name, value in lattice.items()}


def design(quick: bool) -> Design:
    """Four sizes and four degrees, each across the rewiring probabilities."""
    p = _PROBABILITIES[:: 3 if quick else 1]
    factors = [
        {"sweep": "size", "n": _SIZES, "k": _sweeps.FIXED_DEGREE, "p": p},
        {"sweep": "degree", "n": _sweeps.FIXED_SIZE, "k": _DEGREES, "p": p},
    ]
    return _sweeps.in_batches(trial, factors, quick)


def table(rows: Any) -> Any:
    """Mean L and C, by ratio and by range: 0 for a random graph, and 1 for a lattice."""
    means = _sweeps.with_ratios(rows)
    for name in _sweeps.MEASURES:
        low, high = means[f"random_{name}"], means[f"lattice_{name}"]
        means[f"{name}_range"] = (means[name] - low) / (high - low)
    return means.drop(columns=[f"lattice_{name}_se" for name in _sweeps.MEASURES])


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """Curves that coincide do not depend on size or degree."""
    figure, axes = panels(2, 2, width=4.0, height=3.0, sharex=True, sharey=True)
    for column, (sweep, part) in zip(axes.T, table.groupby("sweep", sort=False), strict=False):
        varied, fixed = SWEEPS[sweep]
        for panel, name in zip(column, RAW, strict=True):
            for level, line in part.groupby(varied):
                label = f"{varied.replace('n', 'N')} = {level:g}"
                panel.semilogx(line["p"], line[f"{name}_range"], ".-", label=label)
            panel.grid(alpha=0.25)
        column[0].set_title(fixed, fontsize="medium")
        column[-1].set_xlabel(AXIS_LABELS["p"])
        column[-1].legend(frameon=False)
    for panel, label in zip(axes[:, 0], RAW.values(), strict=True):
        panel.set_ylabel(f"{label}: random 0, lattice 1")
    return {"figure-5": figure}
