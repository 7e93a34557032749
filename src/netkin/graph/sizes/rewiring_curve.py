"""How measures change with Watts and Strogatz's rewiring probability, and the way back to it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from netkin._core.frames import as_frame
from netkin._core.options import as_choice, as_count
from netkin._core.pvalues import resampled_pvalues
from netkin._core.text import wrap
from netkin.graph.chance.surrogates import edge_count_sampler
from netkin.graph.measures.triangles import clustering
from netkin.graph.packed import Graph
from netkin.graph.sizes.draws import MAX_DRAWS, SMALL_WORLD, Gauge, Simulation, Values
from netkin.graph.sizes.inputs import one_graph
from netkin.kernels._types import Floats

FIT_MEASURES = (SMALL_WORLD, "clustering")
# Read beside the measures. It falls steadily with p, whatever the weights.
_BINARY_CLUSTERING = "binary clustering"

# Closer together near 0, where a few shortcuts shorten most paths.
_SIMULATED = np.array([0, 0.001, 0.003, 0.008, 0.02, 0.04, 0.07, 0.12, 0.2, 0.3, 0.45, 0.7, 1])
_GRID = np.linspace(0, 1, 2001) ** 2
_SDS_FOR_95_PERCENT = 1.96
_SURROGATES_PER_DRAW = 5  # All of a fit's draws share the small-world index's surrogates.


@dataclass(frozen=True, repr=False)
class WattsStrogatzFit:
    """The result of `fit_watts_strogatz`.

    Attributes
    ----------
    p
        The rewiring probability at which the model's mean comes closest to the graph's value.
    interval
        The probabilities around `p` at which that value is within 1.96 standard deviations of
        the mean. None if there are none: the model does not fit.
    other_p
        A second probability with the same mean, or None. The small-world index has one peak.
    measure, observed, fitted
        What was matched, the graph's value, and the model's mean at `p`.
    """

    p: float
    interval: tuple[float, float] | None
    other_p: float | None
    measure: str
    observed: float
    fitted: float

    def __repr__(self) -> str:
        text = f"Watts-Strogatz p = {self.p:.3g}"
        if self.interval is None:
            return wrap(
                f"{text} comes closest, but does not fit: it gives {self.measure} = "
                f"{self.fitted:.4g}, and the graph has {self.observed:.4g}."
            )
        text += f" (95%: {self.interval[0]:.3g} to {self.interval[1]:.3g})"
        text += f", for {self.measure} = {self.observed:.4g}."
        if self.other_p is not None:
            text += f" p = {self.other_p:.3g} gives that too, but fits the binary clustering less."
        return wrap(text)

    def to_frame(self) -> Any:
        """A pandas frame of one row."""
        low, high = self.interval or (None, None)
        row = {key: value for key, value in vars(self).items() if key != "interval"}
        return as_frame({key: [value] for key, value in (row | {"low": low, "high": high}).items()})


def fit_watts_strogatz(
    g: Any,
    *,
    fit_to: str = "small_world",
    n_draws: int | None = None,
    weighted: bool = True,
    directed: bool | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> WattsStrogatzFit:
    """The rewiring probability at which Watts-Strogatz graphs match one graph in a measure.

    The model graphs have the graph's nodes, number of edges and weights, dealt out at random.
    They are simulated at 13 probabilities, and the mean is interpolated between those.

    Parameters
    ----------
    g
        One graph.
    fit_to
        "small_world", the index against shuffled graphs, as in van Wijk et al.; or "clustering".
        The index rises and then falls with p. If two probabilities fit, the one that better
        matches the graph's binary clustering is taken, and the other is reported.
    n_draws
        Graphs at each probability. By default from 200 for small graphs down to 8 for large ones.
    weighted, directed, rng, workers, progress
        As for `normalize`.

    Examples
    --------
    >>> from netkin import graph
    >>> fit = graph.fit_watts_strogatz(graph.watts_strogatz(200, 10, 0.3, rng=0), rng=0)
    >>> round(fit.p, 1)
    0.3
    """
    fit_to = as_choice("fit_to", fit_to, FIT_MEASURES)
    given = one_graph(g, "g", directed, weighted)
    count = _enough_draws(given) if n_draws is None else as_count("n_draws", n_draws, 2, MAX_DRAWS)
    simulation = Simulation(rng, workers, progress)
    gauge = for_fitting(Gauge({}), fit_to).calibrated(
        given, _SURROGATES_PER_DRAW * count, simulation
    )
    observed = gauge.observe(given)
    return _RewiringCurve(given, gauge, fit_to, count, simulation).fit(observed)


def for_fitting(gauge: Gauge, fit_to: str) -> Gauge:
    """With the measures that a fit reads."""
    gauge, binary = gauge.including(fit_to), partial(clustering, weighted=False, workers=1)
    return replace(gauge, functions=gauge.functions | {_BINARY_CLUSTERING: binary})


def _enough_draws(graph: Graph) -> int:
    """Draws at each simulated p. The fit's simulation error falls with draws times edges."""
    return int(np.clip(100_000 // graph.n_edges, 8, 200))


class _RewiringCurve:
    """A gauge's readings against p, for Watts-Strogatz graphs matched to one graph."""

    def __init__(
        self, graph: Graph, gauge: Gauge, fit_to: str, n_draws: int, simulation: Simulation
    ) -> None:
        from scipy.interpolate import PchipInterpolator

        def smooth(values: Floats) -> Floats:
            return np.asarray(PchipInterpolator(np.sqrt(_SIMULATED), values)(np.sqrt(_GRID)))

        samplers = [edge_count_sampler(graph, p, n_draws, simulation.generator) for p in _SIMULATED]
        found = simulation.read_all(gauge, samplers, n_draws, graph.name)
        self._measure, self._fit_to = fit_to, gauge.key(fit_to)
        self._means = {name: smooth(values.mean(axis=1)) for name, values in found.items()}
        self._sd = smooth(found[self._fit_to].std(axis=1, ddof=1))

    def mean(self, name: str, p: Floats | float) -> Floats:
        """A measure's mean at these probabilities."""
        return np.asarray(np.interp(p, _GRID, self._means[name]))

    def probabilities(self, readings: Values) -> tuple[Floats, Floats]:
        """The fitted p for each graph that was read, and the p on the peak's other side."""
        curve, values = self._means[self._fit_to], readings[self._fit_to]
        peak = curve.argmax()
        rising = np.interp(values, np.maximum.accumulate(curve[: peak + 1]), _GRID[: peak + 1])
        falling = np.interp(-values, np.maximum.accumulate(-curve[peak:]), _GRID[peak:])
        sides = np.array([falling, rising])
        # A side that cannot come near the value loses, and otherwise clustering decides.
        misses = np.abs(self.mean(self._fit_to, sides) - values)
        too_far = misses > misses.min(axis=0) + self._tolerance(sides)
        gaps = np.abs(self.mean(_BINARY_CLUSTERING, sides) - readings[_BINARY_CLUSTERING])
        is_rising = np.where(too_far, np.inf, gaps).argmin(axis=0) == 1
        return np.where(is_rising, rising, falling), np.where(is_rising, falling, rising)

    def _tolerance(self, p: Floats) -> Floats:
        rounding = 1e-9 * np.abs(self._means[self._fit_to]).max()
        return np.asarray(_SDS_FOR_95_PERCENT * np.interp(p, _GRID, self._sd) + rounding)

    def fit(self, readings: Values) -> WattsStrogatzFit:
        """The fit to the one graph that was read."""
        p, other = (side.item() for side in self.probabilities(readings))
        observed = readings[self._fit_to].item()
        grid = np.unique(np.append(_GRID, [p, other]))
        fits = np.abs(self.mean(self._fit_to, grid) - observed) <= self._tolerance(grid)
        stretch = np.cumsum(~fits)  # Equal along each unbroken run of probabilities that fit.
        here, there = np.searchsorted(grid, [p, other])
        around = grid[fits & (stretch == stretch[here])]
        return WattsStrogatzFit(
            p,
            (float(around[0]), float(around[-1])) if fits[here] else None,
            other if fits[there] and stretch[there] != stretch[here] else None,
            self._measure,
            observed,
            float(self.mean(self._fit_to, p)),
        )


class CommonFit:
    """One rewiring probability for two graphs. Methods take both sides' readings."""

    def __init__(
        self,
        graphs: tuple[Graph, Graph],
        gauges: list[Gauge],
        fit_to: str,
        n_draws: int,
        simulation: Simulation,
    ) -> None:
        self._edges = [graph.n_edges for graph in graphs]
        self._curves = [
            _RewiringCurve(
                graph, gauge, fit_to, min(_enough_draws(graph), n_draws // 5), simulation
            )
            for graph, gauge in zip(graphs, gauges, strict=True)
        ]

    def _own_ps(self, readings: list[Values]) -> list[Floats]:
        return [c.probabilities(r)[0] for c, r in zip(self._curves, readings, strict=True)]

    def p(self, readings: list[Values]) -> Floats:
        """A fit's variance is inverse to the edges, hence the weights."""
        return np.asarray(np.average(self._own_ps(readings), axis=0, weights=self._edges))

    def difference(self, name: str, readings: list[Values]) -> Floats:
        """The model's mean difference in a measure, at the fitted probability."""
        p = self.p(readings)
        return self._curves[0].mean(name, p) - self._curves[1].mean(name, p)

    def compare_fits(
        self, observed: list[Values], drawn: list[Values]
    ) -> tuple[tuple[WattsStrogatzFit, WattsStrogatzFit], float]:
        """Each graph's own fit, and the p-value of their difference."""
        first, second = (c.fit(r) for c, r in zip(self._curves, observed, strict=True))
        null = np.subtract(*self._own_ps(drawn))
        return (first, second), float(resampled_pvalues(first.p - second.p, null, "two-sided"))
