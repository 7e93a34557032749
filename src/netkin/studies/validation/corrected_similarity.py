"""Coverage and error of the corrected sF, over the scenarios of Ulitzsch et al."""

from itertools import cycle, product
from typing import Any

from netkin.studies import Design
from netkin.studies.validation._coverage import BATCH, trial
from netkin.studies.validation._coverage import figures as figures
from netkin.studies.validation._coverage import table as table
from netkin.studies.validation._populations import ROWS, SCENARIOS

_NODES = (10, 20)


def design(quick: bool) -> Design:
    """All combinations in small groups, where the correction is hardest.

    In large groups, the numbers of nodes and the kinds of rows take turns over the scenarios.
    """
    small: dict[str, Any] = {"scenario": SCENARIOS, "p": _NODES, "rows": ROWS}
    small |= {"n_x": [200], "n_y": (200, 1000), "analysis": ["plain"]}
    if quick:
        few = {"scenario": ("identical", "strongest flipped"), "p": [10]}
        return Design(trial, small | few, BATCH, BATCH)
    large = [
        small | {"scenario": [scenario], "p": [p], "rows": [rows], "n_x": [n], "n_y": [n]}
        for n, scenarios in ((2000, SCENARIOS), (10_000, SCENARIOS[::2]))
        for scenario, (rows, p) in zip(scenarios, cycle(product(ROWS, _NODES)))
    ]
    return Design(trial, [small, *large], 1000, BATCH)
