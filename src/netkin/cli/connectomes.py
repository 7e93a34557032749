"""`netkin connectomes`."""

from argparse import Namespace
from dataclasses import asdict
from typing import Any

from netkin._core.arrays import Names
from netkin.cli.running import Outcome, analysis, filled, given, seed_of, shows_progress
from netkin.graph.groups.study import GroupStudy, group_study
from netkin.io.networks.records import Reading
from netkin.io.networks.subjects import Roles, read_subjects
from netkin.report import connectomes

_PASSED_ON = (
    "keep_weights",
    "negative",
    "measures",
    "null",
    "n_surrogates",
    "adjust_connectivity",
    "edge_threshold",
    "cluster_size",
    "equal_var",
    "n_resamples",
    "workers",
)


@analysis
def study_files(options: Namespace) -> Outcome:
    """Run a group study on files."""
    settings = given(options, *_PASSED_ON)
    if options.no_threshold:
        settings["densities"] = None
    elif options.densities:
        settings["densities"] = [each for part in options.densities for each in part]
    data = read_subjects(options.paths, filled(Roles, options), filled(Reading, options))
    seed = seed_of(options)
    study = group_study(**vars(data), **settings, rng=seed, progress=shows_progress())
    nodes = study.edges.nodes or tuple(str(k + 1) for k in range(len(study.edges.t)))
    return Outcome(
        str(study),
        seed,
        document=lambda: _document(study, nodes, seed),
        report=lambda: connectomes.group_study(study, nodes),
    )


def _document(study: GroupStudy, nodes: Names, seed: int) -> dict[str, Any]:
    design, edges = study.design, study.edges
    clusters = [
        {
            "stronger_in": cluster.stronger_in,
            "size": cluster.size,
            "pvalue": cluster.pvalue,
            "edges": [[nodes[a], nodes[b]] for a, b in cluster.edges.tolist()],
        }
        for cluster in edges.clusters
    ]
    subjects = [
        {
            "id": subject,
            "group": design.labels[not design.in_first[k]],
            "connectivity": study.subject_connectivity[k],
            "areas": {name: areas[k] for name, areas in study.areas.items()},
            "curves": {name: curves[k] for name, curves in study.curves.items()},
        }
        for k, subject in enumerate(study.subjects)
    ]
    settings = {
        **asdict(study.sweep),
        "covariates": study.covariates,
        "paired": design.pairs is not None,
        "equal_var": design.equal_var,
        "edge_threshold": edges.rule.threshold,
        "cluster_size": edges.rule.size,
        "resamples": len(edges.null_distribution),
        "seed": seed,
    }
    return {
        "groups": {label: {"n": n} for label, n in zip(design.labels, design.sizes, strict=True)},
        "connectivity": asdict(study.connectivity),
        "tests": {name: asdict(effect) for name, effect in study.tests.items()},
        "similarity": {"statistic": study.similarity.statistic, "pvalue": study.similarity.pvalue},
        "clusters": clusters,
        "notes": study.notes,
        "nodes": nodes,
        "subjects": subjects,
        "settings": settings,
    }
