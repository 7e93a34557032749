"""The power of `compare`'s tests, and the width of the corrected sF's interval, by sample size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.frames import as_frame
from netkin._core.limits import MAX_CELLS, MAX_RESAMPLES, MAX_ROWS, check_limit
from netkin._core.options import as_count, as_number
from netkin._core.text import table, wrap
from netkin.kernels._types import Floats, Integers
from netkin.networks.correcting.corrected import CorrectedSimilarity
from netkin.networks.estimating.estimator import Estimator
from netkin.networks.nulls.permutation import STATISTICS, as_alpha, reaches
from netkin.networks.pairs import similarity as similarity_of
from netkin.simulate.scenario import Scenario, checked_scenario
from netkin.simulate.trials import Trials

MAX_STUDIES = 10_000_000  # Sample sizes times simulations.
_USUAL_POWER = 0.8
_TITLES = {"max_difference": "Largest edge", "strength": "Strength", "similarity": "sF"}


@dataclass(frozen=True, eq=False, repr=False)
class Power:
    """The result of `power`. Each array has one entry per sample size.

    Attributes
    ----------
    n
        `(sizes, 2)`: the rows in each group.
    power
        By test, keyed like `Comparison.tests`: the share of studies with p at most `alpha`.
    interval_width
        The mean width of the corrected sF's 95% interval; NaN where it does not apply.
    median_similarity
        The median sF of the two estimated networks.
    n_failed
        Studies whose networks could not be estimated. They count as not significant.
    networks, similarity
        The two populations' networks `(2, p, p)`, and their sF.
    pilot
        The corrected sF of the pilot data, or None.
    n_simulations, n_resamples, alpha, answers
        Studies per size, permutations in each, the level, and "normal", "Likert" or "0/1".
    notes
        What a reader must know to interpret the numbers.
    """

    n: Integers
    power: dict[str, Floats]
    interval_width: Floats
    median_similarity: Floats
    n_failed: Integers
    networks: Floats
    similarity: float
    pilot: CorrectedSimilarity | None
    n_simulations: int
    n_resamples: int
    alpha: float
    answers: str
    notes: tuple[str, ...]

    @property
    def standard_error(self) -> dict[str, Floats]:
        """The Monte Carlo standard errors of `power`."""
        return {
            name: np.sqrt(share * (1.0 - share) / self.n_simulations)
            for name, share in self.power.items()
        }

    def required_n(self, power: float = _USUAL_POWER, test: str = "similarity") -> int | None:
        """The first group's smallest size tried from which on `test` has this power, or None."""
        short = np.flatnonzero(self.power[test] < as_number("power", power, 0.0, 1.0))
        first = short[-1] + 1 if len(short) else 0
        return int(self.n[first, 0]) if first < len(self.n) else None

    def columns(self) -> dict[str, Any]:
        """The columns of `to_frame`, as arrays."""
        return {
            "n_a": self.n[:, 0],
            "n_b": self.n[:, 1],
            **{f"power_{name}": share for name, share in self.power.items()},
            "median_similarity": self.median_similarity,
            "interval_width": self.interval_width,
            "n_failed": self.n_failed,
        }

    def to_frame(self) -> Any:
        """A pandas frame with one row per sample size."""
        return as_frame(self.columns())

    def __repr__(self) -> str:
        rows = [["Rows a group", *(_TITLES[name] for name in self.power)]]
        rows[0] += ["Median sF", "Interval width"]
        for index, (first, second) in enumerate(self.n):
            sizes = f"{first:,}" if first == second else f"{first:,} and {second:,}"
            width = self.interval_width[index]
            rows.append([sizes, *(f"{share[index]:.0%}" for share in self.power.values())])
            rows[-1] += [
                f"{self.median_similarity[index]:.3f}",
                "-" if math.isnan(width) else f"{width:.3f}",
            ]
        needed = "; ".join(
            f"{_TITLES[name]}: " + (f"{n:,}" if (n := self.required_n(test=name)) else "none")
            for name in self.power
        )
        paragraphs = [
            f"Power of three tests at the level {self.alpha:g}, for populations with "
            f"{self.networks.shape[-1]} nodes, {self.answers} answers and an sF of "
            f"{self.similarity:.3f}",
            f"Smallest of these sizes with a power of {_USUAL_POWER:.0%}. {needed}.",
            f"Each size has {self.n_simulations:,} simulated studies of {self.n_resamples:,} "
            "permutations, so a power has a standard error of at most "
            f"{50 / math.sqrt(self.n_simulations):.1f} points. The median is that of the estimated "
            "networks' sF, and the width is that of the corrected sF's 95% interval.",
            *self.notes,
        ]
        title, *others = map(wrap, paragraphs)
        return "\n\n".join([title, table(rows), *others])


def power(
    a: Any,
    b: Any,
    n: int | Sequence[int] = (250, 500, 1000, 2000),
    *,
    ratio: float = 1.0,
    similarity: float | None = None,
    levels: int | None = None,
    thresholds: Any = None,
    n_simulations: int = 200,
    n_resamples: int | None = None,
    alpha: float = 0.05,
    labels: tuple[str, str] = ("a", "b"),
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
    **options: Any,
) -> Power:
    """Simulate studies of two independent groups, and run `netkin.compare` on each.

    Parameters
    ----------
    a, b
        The two populations' networks `(p, p)`, or two groups' pilot data `(rows, p)`. Noise makes
        a pilot's networks differ by more than its populations do. So its unregularised networks
        are moved towards their mean until their sF is the pilot's corrected sF.
    n
        The first group's sizes to try.
    ratio
        The second group's size over the first's.
    similarity
        Scale the difference between the networks so that this is the populations' sF.
    levels, thresholds
        Draw `likert_samples` instead of normal ones. With `model="ising"`, the `thresholds` of
        `ising_samples`: `(p,)`, or `(2, p)` if the groups have their own.
    n_simulations
        Studies for each size.
    n_resamples
        Permutations in each study; by default `10 / alpha - 1`. More add a little power.
    alpha
        The tests' level.
    labels
        The names of `a` and `b` in messages.
    rng, workers, progress
        As for `compare`. A size's result does not depend on the other sizes.
    **options
        The options of `netkin.estimate` on the model and the correlations.

    Examples
    --------
    >>> from netkin import simulate
    >>> pair = simulate.random_pairs(6, 0.5, "remove", edges="strongest", df=20, rng=0)
    >>> result = simulate.power(pair.first, pair.second, [50, 2000], n_simulations=20, rng=0)
    >>> result.required_n(0.8)
    2000
    """
    if "ising" in (getattr(a, "model", None), getattr(b, "model", None)):
        options = {"model": "ising", **options}
    unknown = options.keys() - Estimator.checked.__kwdefaults__.keys()  # type: ignore[union-attr]
    if unknown:
        raise TypeError(f"power has no option {min(unknown)!r}.")
    estimator, alpha = Estimator.checked(**options), as_alpha(alpha)
    n_simulations = as_count("n_simulations", n_simulations, 1)
    fewest = math.ceil(round(1 / alpha, 9)) - 1
    n_resamples = 10 * fewest + 9 if n_resamples is None else n_resamples
    n_resamples = as_count(f"n_resamples, at alpha {alpha:g},", n_resamples, fewest, MAX_RESAMPLES)
    scenario = checked_scenario(a, b, labels, estimator, similarity, levels, thresholds)
    sizes = _as_sizes(n, ratio, scenario.networks.shape[-1])
    check_limit("That makes {} studies", len(sizes) * n_simulations, MAX_STUDIES, "Use fewer.")

    settings = {**options, "n_resamples": n_resamples, "alpha": alpha}
    studies = Trials(scenario, sizes, n_simulations, settings, rng)
    studies.run(workers, progress)
    rejected = reaches(studies.pvalues, alpha).mean(axis=1)
    true_similarity = float(similarity_of(*scenario.networks))
    has_interval = ~np.isnan(studies.widths)
    n_intervals = np.where(has_interval.any(axis=1), has_interval.sum(axis=1), np.nan)
    return Power(
        n=sizes,
        power=dict(zip(STATISTICS, rejected.T, strict=True)),
        interval_width=np.nansum(studies.widths, axis=1) / n_intervals,
        median_similarity=np.nanmedian(studies.similarities, axis=1),
        n_failed=np.isnan(studies.similarities).sum(axis=1),
        networks=scenario.networks,
        similarity=true_similarity,
        pilot=scenario.pilot,
        n_simulations=n_simulations,
        n_resamples=n_resamples,
        alpha=alpha,
        answers=scenario.answers,
        notes=(*_population_notes(scenario, true_similarity), *studies.notes()),
    )


def _as_sizes(n: int | Sequence[int], ratio: float, p: int) -> Integers:
    """Both groups' sizes, in rising order."""
    ratio, name = as_number("ratio", ratio, 1e-3, 1e3), f"A group's size, for {p} nodes,"
    firsts = sorted({as_count(name, each, p + 1, MAX_ROWS) for each in np.ravel(n).tolist()})
    if not firsts:
        raise ValueError("n must hold at least one sample size.")
    seconds = [as_count(name, round(each * ratio), p + 1, MAX_ROWS) for each in firsts]
    cells = (firsts[-1] + seconds[-1]) * p
    check_limit("A study would have {} answers", cells, MAX_CELLS, "Use smaller sizes.")
    return np.array([firsts, seconds]).T


def _population_notes(scenario: Scenario, similarity: float) -> list[str]:
    notes = []
    if scenario.pilot:
        notes.append(
            f"The pilot's networks have an sF of {scenario.pilot.uncorrected:.3f} as they are. "
            f"Without their noise it is {scenario.pilot.estimate:.3f}, with a 95% interval of "
            f"{scenario.pilot.low:.3f} to {scenario.pilot.high:.3f}. The power is as uncertain as "
            "that: to plan for another sF, set the option similarity."
        )
    if similarity == 1.0:
        notes.append("The populations have the same network, so every rejection is a false one.")
    return notes
