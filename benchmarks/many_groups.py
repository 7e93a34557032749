"""A simulated study the size of the sF paper's: 27 countries, 21 items, 351 pairs, Bonferroni.

Run it with `python -m benchmarks.many_groups`; `--groups 6` is a quick look.
"""

import argparse
import resource
import sys
import time

import numpy as np

import netkin
from benchmarks.suites.inputs import as_correlation, likert_rows, population

ITEMS = 21
# Regions and sample sizes from Table 2 of Ulitzsch, Khanna, Rhemtulla and Domingue.
SIZES = {
    "Western": {
        "AT": 2373, "BE": 1724, "CH": 1423, "DE": 2246,
        "FR": 1804, "GB": 2122, "IE": 2082, "NL": 1591,
    },
    "Eastern": {
        "BG": 1503, "CZ": 2180, "EE": 879, "HR": 1679, "HU": 1574,
        "LT": 1497, "LV": 805, "PL": 1296, "SI": 1226, "SK": 994,
    },
    "Northern": {"DK": 469, "FI": 1669, "IS": 787, "NO": 1353, "SE": 1462},
    "Southern": {"CY": 757, "ES": 1479, "IT": 2457, "PT": 994},
}  # fmt: skip
REGIONS = {country: region for region, sizes in SIZES.items() for country in sizes}


def simulate(n_groups, seed=0):
    """Six-point answers. Each region departs from one network, and each country from its region."""
    rng = np.random.default_rng(seed)

    def departed(precision):
        noise = np.tril(rng.normal(0.0, 0.03, (ITEMS, ITEMS)), -1)
        return precision + noise + noise.T

    shared, tables = as_correlation(np.linalg.inv(population("survey", ITEMS, rng))), {}
    for sizes in SIZES.values():
        regional = departed(shared + 0.2 * np.eye(ITEMS))
        for country, n in sizes.items():
            tables[country] = likert_rows(as_correlation(np.linalg.inv(departed(regional))), n, rng)
    return dict(sorted(tables.items())[:n_groups])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", type=int, default=len(REGIONS), help="use only this many")
    parser.add_argument("--resamples", type=int, help="default: what the adjusted level needs")
    parser.add_argument("--workers", type=int, help="default: all CPUs")
    options = parser.parse_args()
    tables = simulate(options.groups)
    netkin.compare_groups(simulate(3), adjust="none", n_resamples=19)  # Compiles, if need be.

    start, cpu_start = time.perf_counter(), time.process_time()
    result = netkin.compare_groups(
        tables,
        grouping=REGIONS,
        statistic="max_difference",
        adjust="bonferroni",
        n_resamples=options.resamples,
        rng=0,
        workers=options.workers,
        progress=True,
    )
    report = repr(result)
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    drawn = sum(pair.n_resamples for pair in result.pairs)
    print(f"{report}\n\nThese data are simulated; only the sample sizes are the countries'.")
    print(f"{len(result.pairs)} pairs, {drawn:,} of their permutations, and the omnibus test")
    print(f"{seconds:.1f} s, {cpu_seconds:.1f} s of CPU, peak memory {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
