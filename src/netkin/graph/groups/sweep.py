"""Each subject's measures over a range of densities, and the areas under those curves."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from netkin._core.arrays import Names, real_array
from netkin._core.errors import listing, warn
from netkin._core.executors import run_jobs
from netkin._core.limits import check_limit
from netkin._core.options import as_choice, as_count, as_flag, as_key
from netkin._core.parallel import progress_bar
from netkin.graph.chance.nulls import surrogate_measures
from netkin.graph.groups.cohort import Cohort
from netkin.graph.measures.named import Measure, as_measures
from netkin.graph.measures.paths import unreachable_share
from netkin.graph.packed import Graph
from netkin.graph.sizes.normalization import RANDOM_NULLS
from netkin.graph.thresholding.cutoffs import nearest_count
from netkin.graph.thresholding.thresholds import threshold_graphs
from netkin.kernels._random import Key
from netkin.kernels._types import Floats

MAX_DENSITIES = 1_000
MAX_SURROGATES = 100_000


@dataclass(frozen=True)
class Sweep:
    """How subjects' matrices become graphs, and what those are compared with."""

    densities: tuple[float, ...] | None  # None takes the matrices as they are.
    keep_weights: bool
    negative: str
    null: str
    n_surrogates: int

    def __post_init__(self) -> None:
        as_flag("keep_weights", self.keep_weights)
        as_choice("negative", self.negative, ("drop", "absolute"))
        as_choice("null", self.null, RANDOM_NULLS)
        as_count("n_surrogates", self.n_surrogates, 0, MAX_SURROGATES)

    def strengths(self, weights: Floats) -> Floats:
        """What the edges are ranked by."""
        return np.abs(weights) if self.negative == "absolute" else weights.clip(0.0)

    def graphs(self, matrix: Graph, name: str, workers: int | None) -> Graph:
        """One subject's graphs, one for each density."""
        levels = {"value": [0.0]} if self.densities is None else {"density": self.densities}
        return threshold_graphs(
            matrix,
            name,
            keep_weights=self.keep_weights,
            negative=self.negative,
            workers=workers,
            **levels,
        )


def as_densities(densities: Any) -> tuple[float, ...] | None:
    """Different densities, ascending."""
    if densities is None:
        return None
    levels = np.unique(real_array(densities, "densities").astype(np.float64))
    check_limit("There are {} densities", len(levels), MAX_DENSITIES, "Use fewer.")
    if not (len(levels) and levels[0] > 0.0 and levels[-1] <= 1.0):
        raise ValueError(
            f"densities must be shares above 0 and up to 1, not {listing(levels.tolist())}."
        )
    return tuple(levels.tolist())


def check_reach(cohort: Cohort, sweep: Sweep) -> None:
    """Refuse, before any long work, densities that a subject's weights cannot give."""
    if sweep.densities is None:
        return
    if not cohort.graph.weighted:
        raise ValueError(
            "The networks are binary, so they have no strongest edges to keep. Pass "
            "densities=None (on the command line, --no-threshold) to take them as they are."
        )
    wanted = nearest_count(np.array(sweep.densities) * cohort.n_pairs)
    if not wanted[0]:
        raise ValueError(f"The density {sweep.densities[0]:g} leaves no edge. Start higher.")
    counts = np.array([np.count_nonzero(sweep.strengths(row)) for row in cohort.weights])
    if wanted[-1] > counts.min():
        reach = np.floor(1e4 * counts.min() / cohort.n_pairs) / 1e4
        kind = "positive" if sweep.negative == "drop" else "non-zero"
        raise ValueError(
            f"{cohort.subjects[counts.argmin()]!r} has too few {kind} weights for the density "
            f"{sweep.densities[-1]:g}. Use densities up to {reach:g}, which all subjects reach."
        )


def measure_curves(
    cohort: Cohort,
    sweep: Sweep,
    measures: Any,
    rng: np.random.Generator,
    workers: int | None,
    progress: bool,
    executor: Executor | None = None,
) -> tuple[dict[str, Floats], Names]:
    """Each measure as `(subjects, densities)`, raw and over its surrogates' mean; and notes.

    Each subject is a job, so a worker holds only one subject's graphs at a time.
    """
    functions = as_measures(_with_small_world_parts(measures, sweep))
    shape = len(cohort.subjects), len(sweep.densities or [None])
    raw = {name: np.empty(shape) for name in functions}
    expected = {name: np.empty(shape) for name in functions if sweep.n_surrogates}
    measure = partial(_measure_subject, sweep, functions, workers if executor is None else 1)
    jobs = (
        partial(measure, cohort.graph[index], subject, as_key(rng))
        for index, subject in enumerate(cohort.subjects)
    )
    in_pieces = 0
    with progress_bar(shape[0], progress) as show:
        for index, (observed, means, is_in_pieces) in enumerate(run_jobs(jobs, executor)):
            in_pieces += is_in_pieces
            for name, values in observed.items():
                if np.shape(values) != shape[1:]:
                    raise ValueError(f"The measure {name!r} must give one number for each graph.")
                raw[name][index] = values
            for name, values in means.items():
                expected[name][index] = values
            show(index + 1)
    curves = raw | {f"{name}_ratio": _ratio(raw[name], mean) for name, mean in expected.items()}
    if {"clustering", "path_length"} <= expected.keys():
        curves["small_world"] = _ratio(curves["clustering_ratio"], curves["path_length_ratio"])
    notes = []
    if in_pieces and "path_length" in raw:
        where = f" at the density {sweep.densities[0]:g}" if sweep.densities else ""
        notes.append(
            f"{in_pieces:,} of {shape[0]:,} graphs are disconnected{where}. Path length averages "
            "over the pairs that are connected; efficiency counts all."
        )
    return curves, tuple(notes)


def _measure_subject(
    sweep: Sweep,
    functions: dict[str, Measure],
    workers: int | None,
    matrix: Graph,
    subject: str,
    key: Key,
) -> tuple[dict[str, Any], dict[str, Any], bool]:
    """One subject's curves, their surrogates' means, and whether a graph is disconnected."""
    graphs = sweep.graphs(matrix, subject, workers)
    in_pieces = bool(unreachable_share(graphs[0], workers=workers))
    if not sweep.n_surrogates:
        return {name: function(graphs) for name, function in functions.items()}, {}, in_pieces
    found = surrogate_measures(
        graphs,
        functions,
        null=sweep.null,
        n_surrogates=sweep.n_surrogates,
        rng=key,
        workers=workers,
    )
    return found.observed, found.mean, in_pieces


def _with_small_world_parts(measures: Any, sweep: Sweep) -> Any:
    """Asking for "small_world" is asking for the two measures that give it."""
    listed = [measures] if isinstance(measures, str) else measures
    if not isinstance(listed, list | tuple) or "small_world" not in listed:
        return measures
    if not sweep.n_surrogates:
        raise ValueError("small_world needs surrogates. Ask for some, or for other measures.")
    parts = ["clustering", "path_length"]
    return parts + [each for each in listed if each not in (*parts, "small_world")]


def _ratio(values: Floats, reference: Floats) -> Floats:
    return values / np.where(reference != 0.0, reference, np.nan)


def curve_areas(curves: Mapping[str, Floats], sweep: Sweep) -> tuple[dict[str, Floats], Names]:
    """The trapezoid rule over the densities at which every subject has a value; and notes.

    With one density the area is the value itself.
    """
    densities = np.array(sweep.densities or [np.nan])
    areas, notes = {}, []
    for name, curve in curves.items():
        defined = np.isfinite(curve).all(axis=0)
        if not defined.any():
            notes.append(f"{name} is not tested: it is undefined for some subjects' graphs.")
            warn(notes[-1])
            continue
        if not defined.all():
            left_out = ", ".join(f"{each:g}" for each in densities[~defined])
            notes.append(f"The area of {name} leaves out {left_out}, where it is not defined.")
        kept = curve[:, defined]
        single = kept.shape[1] == 1
        areas[name] = kept[:, 0] if single else np.asarray(np.trapezoid(kept, densities[defined]))
    if not areas:
        raise ValueError("No measure is defined for every subject. Use higher densities.")
    return areas, tuple(notes)
