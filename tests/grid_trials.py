"""Functions for the tests of grids, in a module that worker processes can import."""

import os
import time
from pathlib import Path

FACTORS = {"n": [3, 10], "kind": ["a", "b", None]}


def trial(n, kind, rng):
    draws = rng.normal(size=n)
    return {
        "mean": draws.mean(),
        "above": (draws > 0).sum(),
        "label": f"{kind}{n}",
        "even": n % 2 == 0,
    }


def batched(n, kind, rng, size):
    return {"mean": rng.normal(size=(size, n)).mean(axis=1)}


def slow(n, kind, rng):
    time.sleep(float(os.environ.get("TRIAL_SECONDS", 0)))
    return trial(n, kind, rng)


def deadly(n, kind, rng, switch):
    """Ends its own process in one cell, while the file `switch` exists."""
    if (n, kind) == (10, "a") and Path(switch).exists():
        if Path(switch).read_text() == "once":
            Path(switch).unlink()
        os._exit(1)
    return trial(n, kind, rng)
