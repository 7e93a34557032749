"""What the commands on surveys do. Each returns the text for standard output."""

import json
import math
import secrets
import sys
from argparse import Namespace
from typing import Any

from netkin import __version__
from netkin.cli import demo_survey
from netkin.io.survey import Selection, read_two_groups
from netkin.kernels._glasso_path import fit_paths
from netkin.kernels._jit import is_compiled
from netkin.networks.comparison import Comparison, compare


def demo(options: Namespace) -> str:
    """`netkin demo`."""
    result, seed = _compare(demo_survey.simulate_survey(), options)
    if options.json:
        return _as_json(result, seed, options, simulated=True)
    return f"{demo_survey.DESCRIPTION}\n\n{_as_text(result, seed)}"


def compare_file(options: Namespace) -> str:
    """`netkin compare`."""
    selection = Selection(
        by=options.by,
        groups=options.groups,
        items=options.items,
        exclude=options.exclude,
        decimal=options.decimal,
        missing_codes=options.missing_codes,
        codes_in=options.codes_in,
        check_codes=not options.no_code_check,
    )
    result, seed = _compare(read_two_groups(options.file, selection), options)
    return _as_json(result, seed, options) if options.json else _as_text(result, seed)


def _compare(groups: dict[str, Any], options: Namespace) -> tuple[Comparison, int]:
    seed = secrets.randbelow(10**9) if options.seed is None else options.seed
    if not is_compiled(fit_paths):
        print("netkin: compiling for this processor; only the first run does.", file=sys.stderr)
    x, y = groups.values()
    result = compare(
        x,
        y,
        labels=list(groups),
        n_resamples=options.resamples,
        standardize=not options.no_standardize,
        gamma=options.gamma,
        threshold=options.threshold,
        refit=options.refit,
        rng=seed,
        workers=options.workers,
        progress=sys.stderr.isatty(),
    )
    return result, seed


def _as_text(result: Comparison, seed: int) -> str:
    return f"{result}\n\nTo repeat this run exactly, give --seed {seed}."


def _as_json(result: Comparison, seed: int, options: Namespace, simulated: bool = False) -> str:
    def number(value: float) -> float | None:
        return None if math.isnan(value) else value

    groups = {
        label: {"n": network.n, "dropped": network.n_dropped, "edges": network.n_edges}
        for label, network in zip(result.labels, result.networks, strict=True)
    }
    pair = {
        "a": result.labels[0],
        "b": result.labels[1],
        "similarity": result.similarity,
        "edge_correlation": number(result.edge_correlation),
        "chance_similarity": number(result.chance_similarity),
        "chance_interval": [number(value) for value in result.chance_interval],
        "statistics": {name: test.statistic for name, test in result.tests.items()},
        "pvalues": {name: test.pvalue for name, test in result.tests.items()},
        "n_constant": result.n_constant,
        "n_failed": result.n_failed,
        "notes": result.notes,
    }
    settings = {
        "resamples": result.n_resamples,
        "seed": seed,
        "standardize": result.standardized,
        "gamma": options.gamma,
        "threshold": options.threshold,
        "refit": options.refit,
    }
    document = {
        "netkin": __version__,
        "simulated": simulated,
        "variables": result.networks[0].nodes,
        "groups": groups,
        "pairs": [pair],
        "settings": settings,
    }
    return json.dumps(document, indent=2, allow_nan=False)
