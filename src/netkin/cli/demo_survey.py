"""The simulated survey behind `netkin demo`."""

from typing import Any

import numpy as np

from netkin._core.errors import import_extra

_ITEMS = (
    "sad hopeless guilty worried tense restless sleepless tired unfocused irritable lonely bored"
)
_SIZES = {"controls": 1500, "patients": 1100}
_ANSWER_CUTS = (-1.2, -0.4, 0.4, 1.2)
_MISSING_SHARE = 0.002

DESCRIPTION = (
    "This survey is simulated: 12 five-point items, answered by no real person.\n"
    "By design, patients score higher and have two edges that controls lack."
)


def simulate_survey() -> dict[str, Any]:
    """Each group's label and a pandas frame of its answers, which are always the same."""
    pandas = import_extra("pandas", "netkin demo")
    rng = np.random.default_rng(2024)
    items = _ITEMS.split()
    p = len(items)
    groups = {}
    for label, n in _SIZES.items():
        weights = 0.3 * np.roll(np.eye(p), 1, axis=1) + 0.1 * np.roll(np.eye(p), 2, axis=1)
        if label == "patients":
            weights[0, 6] = weights[3, 8] = 0.2
        cov = np.linalg.inv(np.eye(p) - weights - weights.T)
        latent = rng.standard_normal((n, p)) @ np.linalg.cholesky(cov).T / np.sqrt(np.diag(cov))
        shift = 0.5 if label == "patients" else 0.0
        answers = 1.0 + np.digitize(latent + shift, _ANSWER_CUTS)
        answers[rng.random((n, p)) < _MISSING_SHARE] = np.nan
        groups[label] = pandas.DataFrame(answers, columns=items)
    return groups
