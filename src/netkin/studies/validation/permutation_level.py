"""How often the permutation test rejects equal networks whose groups differ in level or spread."""

from typing import Any

import numpy as np

import netkin
from netkin import simulate
from netkin.studies import Design
from netkin.studies.validation._rejections import figures as figures
from netkin.studies.validation._rejections import pvalues
from netkin.studies.validation._rejections import table as table

_RING = 0.25 * (np.roll(np.eye(10), 1, axis=0) + np.roll(np.eye(10), -1, axis=0))
_SKEWED = "both, lognormal (200, 200)"
# The first group's shift and spread, and both groups' rows.
_CASES = {
    "nothing (300, 300)": (0.0, 1.0, (300, 300)),
    "means + 1.5 (300, 300)": (1.5, 1.0, (300, 300)),
    "sd x 1.5 (300, 300)": (0.0, 1.5, (300, 300)),
    "means + 1.5 (150, 600)": (1.5, 1.0, (150, 600)),
    "sd x 1.5 (150, 600)": (0.0, 1.5, (150, 600)),
    _SKEWED: (1.5, 1.5, (200, 200)),
}


def trial(case: str, procedure: str, rng: Any) -> dict[str, float]:
    """The p-values of two samples from one network."""
    shift, spread, sizes = _CASES[case]
    if case == _SKEWED:  # Six variables, whose logarithms have variance 2 and correlate 0.5.
        x, y = (np.exp(rng.normal(size=(n, 6)) + rng.normal(size=(n, 1))) for n in sizes)
    else:
        x, y = (simulate.normal_samples(_RING, n, rng=rng, workers=1) for n in sizes)
    standardize = procedure == "default"
    return pvalues(
        netkin.compare(
            shift + spread * x, y, n_resamples=39, standardize=standardize, rng=rng, workers=1
        )
    )


def design(quick: bool) -> Design:
    """The default in each case, and the raw rows that NCT permutes where means differ."""
    factors = [
        {"case": list(_CASES), "procedure": ["default"]},
        {"case": [case for case in _CASES if "means" in case], "procedure": ["raw rows"]},
    ]
    return Design(trial, factors, 10 if quick else 2000)
