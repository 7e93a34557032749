"""What the commands on surveys do."""

import sys
from argparse import Namespace
from dataclasses import replace
from typing import Any

from netkin._core.errors import listing
from netkin._core.options import as_count
from netkin._core.text import wrap
from netkin.cli import demo_survey, survey_json
from netkin.cli.running import Outcome, analysis, filled, given, seed_of, shows_progress
from netkin.io.surveys.loading import Selection, Survey, load_survey
from netkin.kernels._jit import is_compiled
from netkin.kernels.glasso._path import fit_paths
from netkin.networks.comparing import group_summary, summary
from netkin.networks.comparing.comparison import compare
from netkin.networks.comparing.groups import compare_groups
from netkin.report import surveys
from netkin.report.survey_methods import CODING_OPTIONS

_FEWEST_ROWS = 3
_PASSED_ON = "model correlation missing repair gamma threshold refit rule paired null alpha"
_FOR_MANY_GROUPS = ("statistic", "grouping", "clusters", "no_early_stop")


@analysis
def demo(options: Namespace) -> Outcome:
    """`netkin demo`."""
    found = _analyse(Survey(demo_survey.simulate_survey()), options, simulated=True)
    return replace(found, text=f"{demo_survey.DESCRIPTION}\n\n{found.text}")


@analysis
def compare_file(options: Namespace) -> Outcome:
    """`netkin compare`."""
    survey = load_survey(options.files, filled(Selection, options))
    if strays := [label for label, rows in survey.tables.items() if len(rows) < _FEWEST_ROWS]:
        raise ValueError(
            f"The groups {listing(strays)} have too few rows for a network. "
            "Correct the labels if they are mistyped or a total, or choose others with --groups."
        )
    found = _analyse(survey, options, simulated=False)
    return replace(found, text=f"{found.text}\n\n{wrap(survey.note)}".rstrip())


def _analyse(survey: Survey, options: Namespace, simulated: bool) -> Outcome:
    many = len(survey.tables) > 2
    _check_options_fit(options, len(survey.tables))
    seed = seed_of(options)
    settings: dict[str, Any] = {name: getattr(options, name) for name in _PASSED_ON.split()} | {
        "adjust": options.adjust or ("holm" if many else "max"),
        "standardize": not options.no_standardize,
        "id": survey.id,
        "strata": survey.strata,
        "covariates": survey.covariates,
        "bootstrap": options.bootstrap,
    }
    running: dict[str, Any] = {
        "n_resamples": options.resamples,
        "rng": seed,
        "workers": options.workers,
        "progress": shows_progress(),
    }
    if options.model == "glasso" and not is_compiled(fit_paths):
        print("netkin: compiling for this processor; only the first run does.", file=sys.stderr)

    about, seeded = {"simulated": simulated, "left_out": survey.left_out}, {"seed": seed}
    coding = {} if simulated else given(options, *CODING_OPTIONS)
    if many:
        settings["statistic"] = options.statistic or "similarity"
        settings["early_stop"] = not options.no_early_stop
        groups = compare_groups(survey.tables, grouping=survey.grouping, **settings, **running)
        return Outcome(
            group_summary.report(groups, options.clusters),
            seed,
            lambda: about | survey_json.many_groups(groups, options.clusters, settings | seeded),
            lambda: surveys.many_groups(groups, options.clusters, settings | coding),
        )
    x, y = survey.tables.values()
    pair = compare(x, y, labels=list(survey.tables), **settings, **running)
    return Outcome(
        summary.report(pair, options.details),
        seed,
        lambda: about | survey_json.two_groups(pair, settings | seeded),
        lambda: surveys.two_groups(pair, settings | coding),
    )


def _check_options_fit(options: Namespace, n_groups: int) -> None:
    """Refuse, before the long part, an option that would do nothing for this many groups."""
    if n_groups == 2:
        for name in _FOR_MANY_GROUPS:
            if getattr(options, name, None):
                raise ValueError(f"--{name.replace('_', '-')} needs more than two groups.")
    elif options.details or options.adjust == "max":
        option = "--details" if options.details else "--adjust max"
        raise ValueError(f"{option} is for two groups' edges. Choose two with --groups A B.")
    elif options.clusters:
        as_count("--clusters", options.clusters, 1, n_groups)
