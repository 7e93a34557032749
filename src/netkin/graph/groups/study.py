"""A study of two groups' connectomes, in one call."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.executors import as_executor
from netkin._core.frames import as_frame
from netkin._core.options import as_choice, as_count, as_flag, as_generator, as_key
from netkin._core.pvalues import PermutationTest, pvalue_text
from netkin._core.text import printable, table, wrap
from netkin.graph.groups.cohort import as_cohort
from netkin.graph.groups.design import Design, as_design, describe
from netkin.graph.groups.linear_model import MAX_PERMUTATIONS, Effect, LinearModel, effects
from netkin.graph.groups.mean_networks import similarity_test
from netkin.graph.groups.nbs import ClusterRule, NetworkBasedStatistic, find_clusters
from netkin.graph.groups.sweep import Sweep, as_densities, check_reach, curve_areas, measure_curves
from netkin.kernels._types import Floats

DENSITIES = tuple(percent / 100 for percent in range(10, 31, 2))
CONNECTIVITY = "overall connectivity"
_LEVEL = 0.05  # For the note on overall connectivity.


@dataclass(frozen=True, eq=False, repr=False)
class GroupStudy:
    """What `group_study` returns.

    Attributes
    ----------
    connectivity
        The test of overall connectivity, an `Effect`.
    tests
        Each measure's `Effect` on the area under its curve. They are one family.
    edges
        The network-based statistic.
    similarity
        The permutation test on sF between `mean_networks`.
    mean_networks
        `(2, nodes, nodes)`: both groups' means, at equal covariates.
    curves, areas
        For each measure, `(subjects, densities)` values and `(subjects,)` areas. NaN in a curve
        marks a value that is undefined, such as a ratio to 0.
    subject_connectivity
        Each subject's overall connectivity.
    subjects, design, covariates, sweep, notes
        The subjects' ids, the groups, the covariates in the model, the options, and remarks.
    """

    connectivity: Effect
    tests: Mapping[str, Effect]
    edges: NetworkBasedStatistic
    similarity: PermutationTest
    mean_networks: Floats
    curves: Mapping[str, Floats]
    areas: Mapping[str, Floats]
    subject_connectivity: Floats
    subjects: Names
    design: Design
    covariates: Names
    sweep: Sweep
    notes: Names

    def to_frame(self, part: str = "tests") -> Any:
        """A pandas frame with one row for each of the "tests", "subjects" or "curves"' points."""
        people = {
            "subject": np.array(self.subjects),
            "group": np.where(self.design.in_first, *self.design.labels),
        }
        if as_choice("part", part, ("tests", "subjects", "curves")) == "subjects":
            return as_frame({**people, CONNECTIVITY: self.subject_connectivity, **self.areas})
        if part == "curves":
            densities = self.sweep.densities or (np.nan,)
            return as_frame(
                {name: np.repeat(column, len(densities)) for name, column in people.items()}
                | {"density": np.tile(densities, len(self.subjects))}
                | {name: curve.ravel() for name, curve in self.curves.items()}
            )
        tests = {CONNECTIVITY: self.connectivity, **self.tests}
        fields = ("difference", "statistic", "pvalue", "adjusted_pvalue")
        return as_frame(
            {"measure": list(tests)}
            | {
                f"mean_{label}": [each.means[side] for each in tests.values()]
                for side, label in enumerate(self.design.labels)
            }
            | {name: [getattr(each, name) for each in tests.values()] for name in fields}
        )

    def __repr__(self) -> str:
        head = [*map(printable, self.design.labels), "t", "p"]
        chance = np.quantile(self.similarity.null_distribution, [0.025, 0.975])
        parts = [
            describe(self.design, self.covariates, len(self.similarity.null_distribution)),
            table([["", *head], _row(CONNECTIVITY.capitalize(), self.connectivity)[:-1]]),
            wrap(_describe_sweep(self.sweep, len(self.mean_networks[0])))
            + "\n"
            + table(
                [
                    ["Measure", *head, "p, family-wise"],
                    *map(_row, self.tests, self.tests.values(), strict=True),
                ]
            ),
            self.edges.summary(),
            wrap(
                f"Similarity of the mean networks: sF = {self.similarity.statistic:.4g}, "
                f"p = {pvalue_text(self.similarity.pvalue)} "
                f"({chance[0]:.4g} to {chance[1]:.4g} by chance)"
            ),
        ]
        return "\n\n".join([*parts, *map(wrap, self.notes)])


def _row(name: str, effect: Effect) -> list[str]:
    return [
        printable(name),
        *(f"{mean:#.4g}".rstrip(".") for mean in effect.means),
        f"{effect.statistic:.2f}",
        pvalue_text(effect.pvalue),
        pvalue_text(effect.adjusted_pvalue),
    ]


def _describe_sweep(sweep: Sweep, n_nodes: int) -> str:
    graphs = f"{'Weighted' if sweep.keep_weights else 'Binary'} graphs of {n_nodes:,} nodes"
    if sweep.densities is None:
        graphs += ", not thresholded."
    elif len(sweep.densities) == 1:
        graphs += f" at the density {sweep.densities[0]:g}."
    else:
        low, *_, high = sweep.densities
        graphs += (
            f" at {len(sweep.densities)} densities from {low:g} to {high:g}. Values are areas "
            f"under the curve: {high - low:.3g} times its mean height."
        )
    if not sweep.n_surrogates:
        return graphs
    return f"{graphs} Ratios are to the mean of {sweep.n_surrogates:,} {sweep.null!r} surrogates."


def group_study(
    networks: Any,
    groups: Any,
    *,
    covariates: Any = None,
    paired: Any = False,
    labels: Sequence[Any] | None = None,
    subjects: Iterable[Any] | None = None,
    densities: Any = DENSITIES,
    keep_weights: bool = False,
    negative: str = "drop",
    measures: Any = ("clustering", "path_length", "efficiency"),
    null: str = "degree",
    n_surrogates: int = 100,
    adjust_connectivity: bool = False,
    edge_threshold: float = 3.1,
    cluster_size: str = "extent",
    equal_var: bool = False,
    directed: bool | None = None,
    n_resamples: int = 4999,
    rng: Any = None,
    workers: int | None = None,
    executor: Any = None,
    progress: bool = False,
) -> GroupStudy:
    """Compare two groups' networks: overall, by graph measures, edge by edge, and by sF.

    Overall connectivity is tested first, because the same density takes in more noise from a
    weaker matrix. Each matrix is then thresholded at each density and measured, and the areas
    under those curves are tested as one family. The network-based statistic and the test on sF
    use the whole matrices. All tests share one linear model and the same permutations.

    Parameters
    ----------
    networks, groups, covariates, paired, labels, subjects, equal_var, directed
        As for `network_based_statistic`.
    densities
        The shares of edges to keep; by default 0.10, 0.12, ..., 0.30. None keeps all edges.
    keep_weights, negative
        As for `threshold`: whether graphs are weighted, and whether negative weights "drop" or
        count by their "absolute" value. Overall connectivity is the mean weight after that
        rule, over all pairs of nodes.
    measures
        As for `surrogate_measures`; each must give one number for each graph.
    null, n_surrogates
        The surrogates of each graph: "degree", "mutual" or "shuffle". Each measure is also
        tested as `<name>_ratio`, over its mean in them; clustering and path length also give
        `small_world`. With 0 surrogates only the raw measures are tested.
    adjust_connectivity
        Whether overall connectivity is a covariate of all the other tests.
    edge_threshold, cluster_size
        `threshold` and `size` of the two-sided network-based statistic.
    n_resamples, rng, workers, progress
        The number of permutations, the seed, the threads, and whether to show a bar.
    executor
        A `concurrent.futures.Executor` or a Dask client, which then measures the subjects and
        their surrogates, one a task. The result is the same.

    Examples
    --------
    >>> import numpy as np
    >>> from netkin import graph
    >>> rng = np.random.default_rng(0)
    >>> rings = [graph.watts_strogatz(40, 8, p, size=12, rng=rng) for p in (0.05, 0.3)]
    >>> noise = rng.random((24, 40, 40))
    >>> networks = 2 * np.concatenate(rings) + noise + noise.transpose(0, 2, 1)
    >>> study = graph.group_study(networks, ["a"] * 12 + ["b"] * 12, n_surrogates=10, rng=0)
    >>> effect = study.tests["clustering_ratio"]
    >>> effect.difference > 0, effect.adjusted_pvalue < 0.01
    (True, True)
    """
    sweep = Sweep(as_densities(densities), keep_weights, negative, null, n_surrogates)
    rule = ClusterRule(edge_threshold, cluster_size, "two-sided")
    n_resamples = as_count("n_resamples", n_resamples, 1, MAX_PERMUTATIONS)
    cohort = as_cohort(networks, subjects, directed)
    design = as_design(
        cohort.subjects,
        groups,
        labels=labels,
        covariates=covariates,
        paired=paired,
        equal_var=equal_var,
    )
    model = LinearModel(design)
    check_reach(cohort, sweep)
    generator, executor = as_generator(rng), as_executor(executor)
    key = as_key(generator)

    overall = np.array([sweep.strengths(row).sum() for row in cohort.weights]) / cohort.n_pairs
    (connectivity,) = effects(model, overall[:, None], key, n_resamples, workers)
    notes: Names = ()
    if as_flag("adjust_connectivity", adjust_connectivity):
        model = LinearModel(design.adjusted_for(CONNECTIVITY, overall))
    elif connectivity.pvalue <= _LEVEL:
        notes = (
            "The groups differ in overall connectivity, which alone can make the other tests "
            "find differences. Adjust for it to see which remain.",
        )

    curves, curve_notes = measure_curves(
        cohort, sweep, measures, generator, workers, progress, executor
    )
    areas, area_notes = curve_areas(curves, sweep)
    tested = effects(model, np.column_stack(list(areas.values())), key, n_resamples, workers)
    return GroupStudy(
        connectivity,
        dict(zip(areas, tested, strict=True)),
        find_clusters(cohort, model, rule, key, n_resamples, workers, progress),
        similarity_test(cohort, model, key, n_resamples),
        np.array([cohort.as_matrix(mean) for mean in model.means(cohort.weights)]),
        curves,
        areas,
        overall,
        cohort.subjects,
        design,
        model.covariates,
        sweep,
        notes + model.notes + curve_notes + area_notes,
    )
