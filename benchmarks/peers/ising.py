"""The rows for Ising networks."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import netkin
from benchmarks.peers.measure import Row, best_seconds, check_agreement, run_r
from benchmarks.suites.binary_inputs import ising_population, ising_rows


def rows():
    for n, p in ((300, 10), (1248, 16), (1000, 40), (10_000, 16)):
        yield fit("simulated", ising_rows(*ising_population(p, 0), n, 0))
    if "NETKIN_REFERENCE" in os.environ:
        path = Path(os.environ["NETKIN_REFERENCE"], "survey", "data", "ability.csv")
        yield fit("ability", pd.read_csv(path).dropna().to_numpy(float))


def fit(what, answers):
    def run():
        return netkin.estimate(answers, model="ising").weights

    work = f"One Ising fit: {what}, {len(answers):,} x {answers.shape[1]}"
    seconds = best_seconds(run, budget=0.3)[0]
    answer = run_r("ising.R", "glmnet", {"tables": np.array([answers], int), "gamma": 0.25})
    if answer is None:
        return Row(work, "glmnet loop", 5, seconds, None)
    check_agreement(work, run(), answer["results"], 1e-5)
    return Row(work, f"glmnet {answer['version']} loop", 5, seconds, answer["seconds"])
