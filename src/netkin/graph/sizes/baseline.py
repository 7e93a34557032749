"""Anderson's test: is a difference more than a baseline model shows at the two sizes?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.frames import frame_of_rows
from netkin._core.options import as_choice, as_count, as_number
from netkin._core.pvalues import pvalue_text, resampled_pvalues
from netkin._core.text import note, printable, table, wrap
from netkin.graph.packed import Graph
from netkin.graph.sizes.baseline_models import as_baseline, baseline_sampler
from netkin.graph.sizes.draws import MAX_DRAWS, Gauge, Simulation
from netkin.graph.sizes.inputs import two_graphs
from netkin.graph.sizes.rewiring_curve import (
    FIT_MEASURES,
    CommonFit,
    WattsStrogatzFit,
    for_fitting,
)
from netkin.kernels._types import Floats

FEWEST_DRAWS = 40  # With fewer, no two-sided p-value is below 0.05.
_LEVEL = 0.05
_SDS_TO_MISFIT = 4


@dataclass(frozen=True, eq=False, repr=False)
class BaselineDifference:
    """One measure's difference between two graphs, beside the baseline's.

    Attributes
    ----------
    observed, expected, spread
        For each graph: its value, and the mean and standard deviation of its baseline's draws.
    null_distribution
        Differences between pairs of draws. If p was fitted, it was fitted to each pair again.
    """

    observed: tuple[float, float]
    expected: tuple[float, float]
    spread: tuple[float, float]
    null_distribution: Floats

    @property
    def difference(self) -> float:
        """The first graph's value minus the second's."""
        return self.observed[0] - self.observed[1]

    @property
    def expected_difference(self) -> float:
        """The difference that size and density alone produce, if the baseline is right."""
        return self.expected[0] - self.expected[1]

    @property
    def interval(self) -> tuple[float, float]:
        """The central 95% of the null distribution."""
        low, high = np.quantile(self.null_distribution, [_LEVEL / 2, 1 - _LEVEL / 2]).tolist()
        return low, high

    @property
    def pvalue(self) -> float:
        """Twice the null distribution's smaller tail at the observed difference."""
        rounding = 1e-9 * max(map(abs, self.observed))
        null = self.null_distribution
        return float(resampled_pvalues(self.difference, null, "two-sided", rounding))

    def to_dict(self) -> dict[str, float]:
        """All but the null distribution, as plain numbers."""
        low, high = self.interval
        return {
            "a": self.observed[0],
            "b": self.observed[1],
            "difference": self.difference,
            "expected_a": self.expected[0],
            "expected_b": self.expected[1],
            "expected_difference": self.expected_difference,
            "low": low,
            "high": high,
            "pvalue": self.pvalue,
        }

    def __repr__(self) -> str:
        parts = ", ".join(f"{key}={value:.4g}" for key, value in self.to_dict().items())
        return f"BaselineDifference({parts})"


@dataclass(frozen=True, eq=False, repr=False)
class BaselineTest:
    """The result of `baseline_test`. Printing it gives a report.

    Attributes
    ----------
    labels, baseline, p
        The graphs' names, the model's, and the rewiring probability that both baselines share.
    tests
        A `BaselineDifference` for each measure.
    fits, fits_pvalue
        If p was fitted: each graph's own `WattsStrogatzFit`, and the p-value of their difference.
    """

    labels: tuple[str, str]
    baseline: str
    p: float | None
    tests: dict[str, BaselineDifference]
    fits: tuple[WattsStrogatzFit, WattsStrogatzFit] | None = None
    fits_pvalue: float | None = None

    @property
    def same_baseline(self) -> bool | None:
        """False if the graphs' own fits differ at the 5% level; None if nothing was fitted."""
        return None if self.fits_pvalue is None else self.fits_pvalue > _LEVEL

    @property
    def n_draws(self) -> int:
        """The number of pairs of baseline graphs."""
        return len(next(iter(self.tests.values())).null_distribution)

    @property
    def description(self) -> str:
        """The baseline, in words."""
        source = ", fitted to both graphs" if self.fits else ""
        setting = "" if self.p is None else f" with p = {self.p:.3g}{source}"
        return f"Baseline: {printable(self.baseline)}{setting}; {self.n_draws:,} pairs of draws."

    @property
    def notes(self) -> list[str]:
        """What a reader must know to interpret the numbers."""
        labels, found = [printable(label) for label in self.labels], []
        if self.fits and self.fits_pvalue is not None and not self.same_baseline:
            found.append(
                f"The graphs fit different baselines: the rewiring probability is "
                f"{self.fits[0].p:.3g} for {labels[0]} and {self.fits[1].p:.3g} for {labels[1]} "
                f"(p-value {pvalue_text(self.fits_pvalue)}). Their topologies differ, or the "
                "model is wrong; either way, what size and density alone would produce is "
                "uncertain."
            )
        for side, label in enumerate(labels):
            missed = [
                printable(name)
                for name, test in self.tests.items()
                if abs(test.observed[side] - test.expected[side])
                > _SDS_TO_MISFIT * test.spread[side] + 1e-9 * abs(test.observed[side])
            ]
            if missed:
                found.append(
                    f"{label} is unlike its baseline in {', '.join(missed)} (by over "
                    f"{_SDS_TO_MISFIT} standard deviations), so a small p-value there may only "
                    "mean that the baseline is wrong."
                )
        return found

    def __repr__(self) -> str:
        rows = [["", *map(printable, self.labels), "Difference", "Expected", "95%", "p-value"]]
        for name, test in self.tests.items():
            numbers = (*test.observed, test.difference, test.expected_difference)
            span = "{:.3g} to {:.3g}".format(*test.interval)
            rows.append(
                [printable(name), *map("{:.4g}".format, numbers), span, pvalue_text(test.pvalue)]
            )
        notes = map(note, self.notes)
        return "\n\n".join([table(rows), wrap(self.description), *notes])

    def to_frame(self) -> Any:
        """A pandas frame with one row for each measure."""
        rows = [{"measure": name, **test.to_dict()} for name, test in self.tests.items()]
        return frame_of_rows(rows)


def baseline_test(
    a: Any,
    b: Any,
    measures: Any = "small_world",
    *,
    baseline: Any = "watts_strogatz",
    p: float | None = None,
    fit_to: str = "small_world",
    n_draws: int = 1000,
    labels: tuple[str, str] = ("a", "b"),
    weighted: bool = True,
    directed: bool | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> BaselineTest:
    """Test whether two graphs differ by more than their sizes and densities explain.

    The difference in each measure is set against the differences between draws from one model,
    matched to `a` and to `b` in nodes, edges and weights (Anderson, Butts and Carley, 1999).

    Parameters
    ----------
    a, b
        Two graphs of any sizes.
    measures
        As in `surrogate_measures`, each giving one number a graph. "small_world" is the index
        against shuffled graphs.
    baseline
        "watts_strogatz", "erdos_renyi", "ring_lattice", "barabasi_albert", or a function of the
        number of nodes, the average degree and a NumPy Generator that returns one graph. If that
        is binary, it is dealt the observed graph's weights.
    p
        Watts and Strogatz's rewiring probability. By default each graph is fitted, as in
        `fit_watts_strogatz`, and the fits are averaged by edge count. The fit is repeated for
        every pair of draws, so the p-values allow for it.
    fit_to
        As in `fit_watts_strogatz`.
    n_draws
        Pairs of draws; at least 40.
    labels
        The graphs' names in the report and in messages.
    weighted, directed, rng, workers, progress
        As for `normalize`.

    Examples
    --------
    >>> from netkin import graph
    >>> a, b = (graph.watts_strogatz(n, 10, 0.2, rng=0) for n in (200, 50))
    >>> test = graph.baseline_test(a, b, p=0.2, n_draws=200, rng=0).tests["small_world"]
    >>> test.difference > 3, test.pvalue > 0.05
    (True, True)
    """
    graphs = two_graphs(a, b, labels, directed, weighted)
    simulation = Simulation(rng, workers, progress)
    return run_baseline_test(graphs, Gauge.of(measures), baseline, p, fit_to, n_draws, simulation)


def run_baseline_test(
    graphs: tuple[Graph, Graph],
    gauge: Gauge,
    baseline: Any,
    p: float | None,
    fit_to: str,
    n_draws: int,
    simulation: Simulation,
) -> BaselineTest:
    """`baseline_test`, for checked graphs whose names are their labels."""
    title = as_baseline(baseline)
    fit_to = as_choice("fit_to", fit_to, FIT_MEASURES)
    n_draws = as_count("n_draws", n_draws, FEWEST_DRAWS, MAX_DRAWS)
    if p is not None and baseline != "watts_strogatz":
        raise ValueError(f'p is for baseline="watts_strogatz", not {title!r}.')
    p = None if p is None else as_number("p", p, 0, 1)
    is_fitted = baseline == "watts_strogatz" and p is None

    gauge = for_fitting(gauge, fit_to) if is_fitted else gauge
    gauges = [gauge.calibrated(graph, n_draws, simulation) for graph in graphs]
    observed = [each.observe(graph) for each, graph in zip(gauges, graphs, strict=True)]
    common = CommonFit(graphs, gauges, fit_to, n_draws, simulation) if is_fitted else None
    p = common.p(observed).item() if common else p
    drawn = []
    for each, graph in zip(gauges, graphs, strict=True):
        sampler = baseline_sampler(graph, baseline, p, n_draws, simulation.generator)
        drawn.append(simulation.read(each, sampler, n_draws, graph.name))

    tests = {}
    for name in gauge.names:
        first, second = drawn[0][name], drawn[1][name]
        null = first - second
        if common:  # What the fit absorbs of the observed difference, it absorbs of the draws' too.
            null += common.difference(name, observed) - common.difference(name, drawn)
        tests[name] = BaselineDifference(
            (observed[0][name].item(), observed[1][name].item()),
            (first.mean().item(), second.mean().item()),
            (first.std(ddof=1).item(), second.std(ddof=1).item()),
            null,
        )
    fits = common.compare_fits(observed, drawn) if common else (None, None)
    return BaselineTest((graphs[0].name, graphs[1].name), title, p, tests, *fits)
