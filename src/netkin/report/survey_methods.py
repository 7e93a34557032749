"""The methods paragraph of a comparison of survey groups."""

import math
from collections.abc import Mapping
from typing import Any

from netkin.io.surveys.words import Answers
from netkin.networks.comparing.comparison import Comparison
from netkin.networks.comparing.group_results import GroupComparison
from netkin.networks.comparing.summary import ADJUSTMENT_TITLES
from netkin.networks.estimating.estimator import Estimator
from netkin.report import citations as cite
from netkin.report.content import in_words

CODING_OPTIONS = ("missing_codes", "codes_in", "answers")
_MODEL = ("model", "correlation", "gamma", "threshold", "refit")
_STATISTICS = {
    "similarity": "sF",
    "max_difference": "the largest edge difference",
    "strength": "the difference in global strength",
}
THREE_TESTS = f"{in_words(list(_STATISTICS.values()))} (the last two as in {cite.NCT})"


def two_groups(result: Comparison, settings: Mapping[str, Any]) -> list[str]:
    """The sentences for `compare`, which was called with `settings`."""
    return [
        *_networks(result, settings),
        *_effects(result.corrected is not None),
        f"We tested {THREE_TESTS} against {_resamples(result, settings)}.",
        "Each edge, and each node's strength and expected influence, was tested on the same "
        f"resamples, with {_adjustment(result.edges.adjust)} over the edges and over the nodes.",
        *_level(result, result.n_failed),
    ]


def many_groups(result: GroupComparison, settings: Mapping[str, Any]) -> list[str]:
    """The sentences for `compare_groups`, which was called with `settings`."""
    stopped = sum(pair.n_resamples < result.n_resamples for pair in result.pairs)
    source = f" (as in {cite.NCT})" * (result.statistic != "similarity")
    return [
        *_networks(result, settings),
        *_effects(any(pair.corrected for pair in result.pairs)),
        f"An omnibus test of any difference used {_resamples(result, settings)}.",
        f"Each of the {len(result.pairs):,} pairs of groups was tested in the same way on its own "
        f"rows, by {_STATISTICS[result.statistic]}{source}, with {_adjustment(result.adjust)} "
        "over the pairs.",
        *[f"Resampling stopped early, by a sequential rule, in {stopped:,} of the pairs."]
        * bool(stopped),
        *_level(result, sum(pair.n_failed for pair in result.pairs)),
        "Groups were clustered by average linkage on their networks' distance beyond chance.",
    ]


def estimation(n_variables: int, settings: Mapping[str, Any]) -> list[str]:
    """How a network is estimated under `settings`, or under the defaults where they are silent."""
    estimator = Estimator.checked(**{name: settings[name] for name in _MODEL if name in settings})
    own, kind = estimator.settings, estimator.correlation
    kind = kind if kind == "polychoric" else kind.title()
    start = f"Each group's network of {n_variables:,} variables was estimated"
    if estimator.model == "pcor":
        return [f"{start} as unregularised partial correlations, from {kind} correlations."]
    criterion = f"the extended BIC (gamma = {own.gamma:g}"
    if estimator.model == "ising":
        return [
            f"{start} as an Ising model, by eLasso ({cite.ISING}) with {criterion}) and the "
            f"{settings.get('rule', 'and').upper()} rule."
        ]
    return [
        f"{start} as a Gaussian graphical model, by the graphical lasso ({cite.GLASSO}) on {kind} "
        f"correlations, with the penalty chosen from {own.n_penalties} by {criterion}; "
        f"{cite.EBIC}).",
        *["Small edges were set to zero as by qgraph's threshold option."] * own.threshold,
        *["The chosen edges were estimated again without a penalty."] * own.refit,
    ]


def coding(settings: Mapping[str, Any]) -> list[str]:
    """How a file's cells became answers, under those of the `CODING_OPTIONS` that were given."""
    found = [
        f"Answers in words were scored as {in_words(_scores(typed))}."
        for typed in settings.get("answers", ())
    ]
    if codes := [f"{code:.15g}" for code in settings.get("missing_codes", ())]:
        where = f" in {in_words(settings['codes_in'])}" if "codes_in" in settings else ""
        found.append(f"Answers coded {in_words(codes)} were treated as missing{where}.")
    return found


def _scores(typed: list[str]) -> list[str]:
    answers = Answers.parse([typed])
    return [
        f"{word} = {'missing' if math.isnan(score) else format(score, 'g')}"
        for word, score in {**answers.scales[0], **answers.single}.items()
    ]


def _networks(result: Comparison | GroupComparison, settings: Mapping[str, Any]) -> list[str]:
    method, networks = result.method, result.networks
    found = [*coding(settings), *estimation(len(networks[0].weights), settings)]
    if method.repair:
        found.append(
            "A correlation matrix that was not positive definite was replaced by the nearest that "
            f"is ({sum(each.repaired is not None for each in networks)} of the groups' own)."
        )
    sizes = in_words(
        [
            f"{round(each.n, 1):,.10g} for {label} ({each.n_dropped:,} dropped)"
            for label, each in zip(result.labels, networks, strict=True)
        ]
    )
    found += method.notes
    if method.missing == "listwise":
        found.append(f"Incomplete rows were deleted listwise, which left an n of {sizes}.")
    else:
        found.append(
            "Missing answers were deleted pairwise; n, the mean over pairs of variables of the "
            f"rows that have both, was {sizes}."
        )
    if result.intervals:
        first = result.intervals[0]
        found.append(
            f"Edges' {first.confidence:.0%} percentile intervals come from {first.n_resamples:,} "
            "bootstrap samples of each group."
        )
    return found


def _effects(has_corrected: bool) -> list[str]:
    measured = (
        f"Similarity was measured by sF, which is based on the Frobenius norm of two networks' "
        f"difference ({cite.SIMILARITY}), and by the correlation of their edge weights."
    )
    corrected = (
        "Since sampling error lowers sF, netkin's corrected estimate of sF between the "
        "populations' networks is given too, with a 95% interval."
    )
    return [measured, *[corrected] * has_corrected]


def _resamples(result: Comparison | GroupComparison, settings: Mapping[str, Any]) -> str:
    strata = f"; strata: {in_words(settings['strata'])}" if settings["strata"] else ""
    return f"{result.n_resamples:,} resamples ({result.method.description}{strata})"


def _adjustment(adjust: str) -> str:
    if adjust == "max":
        return f"the {ADJUSTMENT_TITLES[adjust]} ({cite.MAX_STATISTIC})"
    return ADJUSTMENT_TITLES[adjust]


def _level(result: Comparison | GroupComparison, n_failed: int) -> list[str]:
    failed = f"In {n_failed:,} resamples a network could not be estimated; they count as extreme."
    return [*[failed] * bool(n_failed), f"The significance level was {result.alpha:g}."]
