"""The report on two groups' connectomes."""

from dataclasses import replace

import numpy as np

from netkin import plot
from netkin._core.arrays import Names
from netkin._core.frames import as_frame
from netkin.graph.groups.study import GroupStudy
from netkin.graph.sizes.normalization import KEPT_BY_NULL
from netkin.report import citations as cite
from netkin.report.content import Picture, Report, Table, in_words
from netkin.report.graphs import measure_names

_MOST_NODES_DRAWN = 1_000
_LEVEL = 0.05


def group_study(study: GroupStudy, nodes: Names) -> Report:
    """The report on `graph.group_study`, whose nodes are shown under these names."""
    design, similarity = study.design, study.similarity
    which = f"Differences are {design.labels[0]} minus {design.labels[1]}."
    tables = [
        Table("groups", "The groups.", as_frame({"group": design.labels, "n": design.sizes})),
        Table("tests", f"Overall connectivity and each measure. {which}", study.to_frame()),
        Table(
            "similarity",
            "sF between the groups' mean networks.",
            as_frame({"similarity": [similarity.statistic], "pvalue": [similarity.pvalue]}),
        ),
        Table(
            "clusters",
            f"The edges of the network-based statistic's clusters. {which} A p-value holds for "
            "the whole cluster, and for no single edge.",
            replace(study.edges, nodes=nodes).to_frame(),
        ),
        Table("subjects", "Each subject's areas.", study.to_frame("subjects"), personal=True),
        Table("curves", "Each subject at each density.", study.to_frame("curves"), personal=True),
    ]
    sweeps = plot.grid(len(study.curves), width=3.5, height=2.45)
    for ax, measure in zip(sweeps, study.curves, strict=True):
        plot.density_sweep(study, measure, ax=ax)
    nulls = plot.grid(2, width=3.6, height=2.8)
    plot.null_distribution(study.edges, ax=nulls[0], label="Size of the largest cluster")
    plot.null_distribution(similarity, ax=nulls[1], label="sF of the mean networks")
    pictures = [
        Picture(
            "sweeps",
            "Each group's mean and its 95% interval, not adjusted for covariates or pairs.",
            sweeps,
        ),
        *(_drawings(study, nodes) if len(nodes) <= _MOST_NODES_DRAWN else []),
        Picture("tests", "Two statistics beside their values under permutation.", nulls),
    ]
    return Report(
        f"The connectomes of {in_words(design.labels)}", _methods(study), tables, pictures
    )


def _drawings(study: GroupStudy, nodes: Names) -> list[Picture]:
    (first, second), edges = study.design.labels, study.edges
    most = min(5 * len(nodes), 1000)  # Mean networks are complete; their strongest edges will do.
    at = plot.layout(study.mean_networks)
    means = plot.networks(
        study.mean_networks, labels=[first, second], nodes=nodes, layout=at, max_edges=most
    )
    about = "The groups' mean networks at equal covariates, on one layout and one edge scale."
    pictures = [Picture("networks", about, means)]
    if found := [cluster.edges for cluster in edges.clusters if cluster.pvalue <= _LEVEL]:
        inside = np.zeros(edges.t.shape, bool)
        inside[*np.vstack(found).T] = True
        if np.array_equal(edges.t, edges.t.T):
            inside |= inside.T
        about = (
            f"The clusters with a family-wise p of at most {_LEVEL:g}, by each edge's t. Solid "
            f"blue edges are stronger in {first}, and dashed orange ones in {second}."
        )
        drawn = plot.network(np.where(inside, edges.t, 0.0), nodes=nodes, layout=at)
        pictures.append(Picture("clusters", about, drawn))
    return pictures


def _methods(study: GroupStudy) -> list[str]:
    design, sweep, rule = study.design, study.sweep, study.edges.rule
    levels = sweep.densities or ()
    kind = "weighted" if sweep.keep_weights else "binary"
    graphs, tested = f"taken whole as a {kind} graph", "The measures"
    if len(levels) == 1:
        graphs = f"thresholded to a {kind} graph of density {levels[0]:g}"
    elif levels:
        graphs = (
            f"thresholded to {kind} graphs at {len(levels)} densities from {levels[0]:g} to "
            f"{levels[-1]:g} ({cite.SIZE_AND_DENSITY})"
        )
        tested = "The areas under the measures' curves"
    negative = "dropped" if sweep.negative == "drop" else "counted by their absolute value"
    ratios = (
        f" Ratios are to the mean of {sweep.n_surrogates:,} random graphs "
        f"with {KEPT_BY_NULL[sweep.null]}."
    )
    t = "Student's t" if design.equal_var else "Welch's t"
    if design.pairs is not None:
        t = "the t of the paired differences"
    scheme = "permutations of the groups" if design.pairs is None else "random changes of sign"
    if study.covariates:
        t += f" in a linear model with {in_words(study.covariates)}"
        t += " (HC2 standard errors)" * (design.pairs is None and not design.equal_var)
        scheme = f"{scheme.removesuffix(' of the groups')} of the residuals ({cite.FREEDMAN_LANE})"
    size = "number of edges" if rule.size == "extent" else "summed excess over that threshold"
    return [
        f"We compared networks of {len(study.edges.t):,} nodes: {design}.",
        f"With negative weights {negative}, each matrix was {graphs}.",
        f"We measured {measure_names(list(study.curves))}." + ratios * bool(sweep.n_surrogates),
        f"Groups were compared two-sided by {t}, against "
        f"{len(study.edges.null_distribution):,} {scheme}.",
        f"Overall connectivity, the mean weight, was tested first. {tested} were tested as one "
        f"family, with the step-down max-statistic adjustment ({cite.MAX_STATISTIC}).",
        f"The edges of the whole matrices were tested by the network-based statistic ({cite.NBS}), "
        f"with clusters formed at |t| > {rule.threshold:g} and measured by their {size}.",
        f"The similarity sF ({cite.SIMILARITY}) of the groups' mean networks was tested likewise.",
    ]
