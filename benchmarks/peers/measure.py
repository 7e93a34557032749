"""Timing, and the comparison of results."""

import functools
import json
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass
class Row:
    work: str
    peer: str
    target: float | None
    seconds: float
    peer_seconds: float | None  # None if the peer is not installed.
    two_thread_gain: float | None = None


def best_seconds(*calls, budget=1.5):
    """Each call's best time. They take turns, so that a noisy moment hits them alike."""
    for call in calls:
        call()
    best, rounds, end = [np.inf] * len(calls), 0, time.perf_counter() + budget
    while rounds < 3 or time.perf_counter() < end:
        rounds += 1
        for k, call in enumerate(calls):
            start = time.perf_counter()
            call()
            best[k] = min(best[k], time.perf_counter() - start)
    return best


def two_thread_gain(call):
    """`call` takes the number of workers."""
    one, two = best_seconds(lambda: call(1), lambda: call(2))
    return one / two


def check_agreement(work, ours, theirs, tolerance):
    difference = np.abs(np.ravel(ours) - np.ravel(theirs)).max()
    if not difference <= tolerance:
        raise SystemExit(f"{work}: results differ from the peer's by {difference:.2g}")


@functools.cache
def has_r(package):
    probe = ["Rscript", "-e", f"library({package}); library(jsonlite)"]
    return shutil.which("Rscript") and not subprocess.run(probe, capture_output=True).returncode


def run_r(script, package, job):
    """Run an R script of this folder on one thread; None without R or the package."""
    if not has_r(package):
        return None
    with tempfile.TemporaryDirectory() as folder:
        given, answer = Path(folder, "job.json"), Path(folder, "answer.json")
        given.write_text(json.dumps(job, default=np.ndarray.tolist))
        subprocess.run(
            ["Rscript", Path(__file__).with_name(script), given, answer],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
            check=True,
        )
        return json.loads(answer.read_text())


def timed_row(work, peer, ours, theirs, *, tolerance=1e-9, summary=np.asarray, budget=0.1):
    """Both calls' results must agree in their `summary`, unless `tolerance` is None."""
    if tolerance is not None:
        check_agreement(work, summary(ours()), summary(theirs()), tolerance)
    return Row(work, peer, 1, *best_seconds(ours, theirs, budget=budget))
