"""The rows for polychoric and Spearman correlations, and for pairwise deletion."""

import numpy as np

import netkin
from benchmarks.peers.measure import Row, best_seconds, check_agreement, run_r
from benchmarks.peers.networks import real_groups
from benchmarks.suites.inputs import survey_groups
from netkin._core.options import as_key
from netkin.kernels.resampling._splits import draw_splits
from netkin.networks.nulls.permutation import DEFAULT_RESAMPLES


def rows():
    found = list(cases())
    # In one R process, as loading qgraph takes longer than most jobs.
    jobs = {
        work: job | {"rows": np.where(np.isnan(job["rows"]), None, job["rows"])}
        for work, job, _, _ in found
    }
    answer = run_r("correlations.R", "qgraph", jobs)
    for work, _, ours, seconds in found:
        if answer is None:
            yield Row(work, "qgraph", 100, seconds, None)
            continue
        theirs = answer["jobs"][work]
        check_agreement(work, ours, theirs["results"], 1e-5)
        yield Row(work, f"qgraph {answer['version']}", 100, seconds, theirs["seconds"])


def cases():
    """Each row's name, R's job, and netkin's results and time."""
    (items,) = survey_groups(25, [2500], 0)
    yield polychoric("25 items, n = 2,500", items)
    yield polychoric("10 items, n = 300", items[:300, :10])
    yield polychoric("25 items, n = 10,000", *survey_groups(25, [10_000], 1))
    yield polychoric("20 items and 1 continuous column, n = 2,500", with_scores(items[:, :21]))
    for name, groups in real_groups():
        answered = [group.dropna(how="all").to_numpy(float) for group in groups]
        yield permutations(f"pairwise, {name}", "pearson", answered, 8)
    yield simulated("pairwise, 5% missing", "pearson", 0.05, 8)
    yield simulated("pairwise, 25% missing", "pearson", 0.25, 8)
    yield simulated("Spearman", "spearman", 0, 8)
    yield simulated("Spearman, pairwise, 5% missing", "spearman", 0.05, 2)
    yield simulated("polychoric", "polychoric", 0, 1)


def with_scores(items):
    scores = items[:, 0] + np.random.default_rng(0).normal(size=len(items))
    return np.column_stack([scores, items[:, 1:]])


def polychoric(data, table):
    def run():
        return netkin.correlation(table, method="polychoric")

    job = {"rows": table, "method": "polychoric"}
    return f"Polychoric matrix: {data}", job, run(), best_seconds(run, budget=0.2)[0]


def simulated(data, method, gaps, peer_items):
    rng, groups = np.random.default_rng(0), survey_groups(21, (1700, 2000), 0)
    groups = [np.where(rng.random(each.shape) < gaps, np.nan, each) for each in groups]
    return permutations(f"{data}, 21 items, n = 1,700 and 2,000", method, groups, peer_items)


def permutations(data, method, groups, peer_items):
    x, y = sorted(groups, key=len)
    options = {"correlation": method, "missing": "pairwise", "rng": 0, "workers": 1}

    # The default null is timed. Raw rows, which R can permute too, check the results.
    raw = netkin.compare(x, y, n_resamples=19, standardize=False, **options)
    ours = np.transpose([test.null_distribution[:peer_items] for test in raw.tests.values()])
    splits = np.empty((peer_items, len(x) + len(y)), np.uint32)
    draw_splits(as_key(0), 0, len(x), False, splits)
    job = {"rows": np.concatenate([x, y]), "method": method, "splits": splits[:, : len(x)]}
    (seconds,) = best_seconds(lambda: netkin.compare(x, y, **options), budget=0)
    return f"One permutation: {data}", job, ours, seconds / DEFAULT_RESAMPLES
