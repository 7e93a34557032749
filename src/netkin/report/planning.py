"""The report on a power analysis."""

from collections.abc import Mapping
from typing import Any

from netkin import plot
from netkin.report import citations as cite
from netkin.report.content import Picture, Report, Table, in_words
from netkin.report.survey_methods import THREE_TESTS, coding, estimation
from netkin.simulate.planning import Power


def power_report(result: Power, settings: Mapping[str, Any]) -> Report:
    """The report on `simulate.power`, which was called with `settings`."""
    about = "By sample size: each test's power, the median sF, and the corrected sF's precision."
    numbers = [str(k + 1) for k in range(result.networks.shape[-1])]
    pictures = [
        Picture(
            "power",
            "Each test's power, plus and minus its standard error. The grey line is at 80%.",
            plot.power_curve(result),
        ),
        Picture(
            "populations",
            "The two networks that the samples were drawn from, with the nodes numbered in order.",
            plot.networks(result.networks, labels=["First group", "Second group"], nodes=numbers),
        ),
    ]
    tables = [Table("power", about, result.to_frame())]
    return Report("Power by sample size", _methods(result, settings), tables, pictures)


def _methods(result: Power, settings: Mapping[str, Any]) -> list[str]:
    sizes = [f"{a:,}" if a == b else f"{a:,} + {b:,}" for a, b in result.n]
    unit = "rows a group" if (result.n[:, 0] == result.n[:, 1]).all() else "rows"
    source = "two given networks"
    if result.pilot:
        source = "the pilot groups' unregularised networks"
    scaled = "with an sF of"
    if result.pilot or "similarity" in settings:
        scaled = "with their difference scaled to an sF of"
    whose = ", the pilot's corrected estimate" * bool(result.pilot and "similarity" not in settings)
    answers = result.answers
    if "levels" in settings:
        answers = f"{settings['levels']}-point {answers}"
    if "thresholds" in settings:
        answers += f" (thresholds {in_words([f'{cut:g}' for cut in settings['thresholds']])})"
    n_failed = result.n_failed.sum()
    return [
        f"We simulated {result.n_simulations:,} studies of two independent groups for each sample "
        f"size ({in_words(sizes)} {unit}).",
        f"Complete {answers} answers were drawn from {source}, {scaled} {result.similarity:.3f}"
        f"{whose} ({cite.SIMILARITY}).",
        *coding(settings),
        *estimation(result.networks.shape[-1], settings),
        f"In each study we tested {THREE_TESTS} against {result.n_resamples:,} resamples.",
        f"Power is the share of studies with a p-value of at most {result.alpha:g}.",
        *[f"{n_failed:,} studies could not be analysed, and count as not significant."]
        * bool(n_failed),
    ]
