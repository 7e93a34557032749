"""The table and figure of the studies of how often tests reject."""

from typing import Any

import numpy as np

from netkin.studies import panels

ALPHA = 0.05
_TESTS = {"max_difference": "M", "strength": "S", "similarity": "sF"}


def pvalues(comparison: Any) -> dict[str, float]:
    """A trial's row."""
    return {name: comparison.tests[name].pvalue for name in _TESTS}


def table(rows: Any) -> Any:
    """The share of each cell's data sets that each test rejects at 0.05."""
    tests = rows[list(_TESTS)]
    rejected = (tests <= ALPHA).astype(float).where(tests.notna())
    cells = rejected.groupby([rows["case"], rows["procedure"]], sort=False, observed=True)
    return cells.mean().assign(data_sets=cells.size()).reset_index()


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """Each cell's rates. The grey band holds 95% of the rates of an exact test."""
    figure, axes = panels(1, 1, width=8.0, height=1.2 + 0.28 * len(table))
    panel, places = axes[0, 0], np.arange(len(table))
    chance = 1.96 * np.sqrt(ALPHA * (1 - ALPHA) / table["data_sets"].min())
    panel.axvspan(max(ALPHA - chance, 0), ALPHA + chance, color="0.92")
    for (test, label), marker in zip(_TESTS.items(), "os^", strict=True):
        panel.scatter(table[test], places, s=16, marker=marker, label=label)
    names = table["case"].astype(str) + ": " + table["procedure"].astype(str)
    panel.set_yticks(places, names)
    panel.invert_yaxis()
    panel.set_xlabel(f"Share of data sets with p at most {ALPHA}")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return {"rejections": figure}
