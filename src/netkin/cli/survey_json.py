"""Comparisons of survey groups as the objects that `--json` prints."""

from typing import Any

from netkin.cli.documents import Records
from netkin.networks.comparing.comparison import Comparison
from netkin.networks.comparing.group_results import GroupComparison
from netkin.networks.comparing.study import PairEffects


def two_groups(result: Comparison, settings: dict[str, Any]) -> dict[str, Any]:
    """The result of `compare`, with its one pair."""
    pair = _effects(result) | {
        "statistics": {name: test.statistic for name, test in result.tests.items()},
        "pvalues": {name: test.pvalue for name, test in result.tests.items()},
        "edges": Records(result.edges.to_columns()),
        "nodes": Records(result.nodes.to_columns()),
        "interpretation": result.interpretation,
    }
    return _document(result, settings, {"pairs": [pair]})


def many_groups(
    result: GroupComparison, n_clusters: int | None, settings: dict[str, Any]
) -> dict[str, Any]:
    """The result of `compare_groups`."""
    clusters = result.clusters(n_clusters)
    pairs = [
        _effects(pair)
        | {"statistics": pair.statistics, "pvalues": pair.pvalues, "raw_pvalues": pair.raw_pvalues}
        for pair in result.pairs
    ]
    parts = {
        "omnibus": {"statistic": result.omnibus.statistic, "pvalue": result.omnibus.pvalue},
        "pairs": pairs,
        "similarity": result.similarity,
        "clusters": {"members": clusters.members, "silhouette": clusters.silhouette},
        "grouping": Records(vars(result.summarize())) if result.grouping else None,
    }
    return _document(result, settings, parts)


def _document(
    result: Comparison | GroupComparison, settings: dict[str, Any], parts: dict[str, Any]
) -> dict[str, Any]:
    groups: dict[str, dict[str, Any]] = {
        label: {"n": network.n, "dropped": network.n_dropped, "edges": network.n_edges}
        for label, network in zip(result.labels, result.networks, strict=True)
    }
    for label, found in zip(result.labels, result.intervals or (), strict=False):
        groups[label]["intervals"] = found.to_frame().to_dict("records")
    used = {
        "resamples": result.n_resamples,
        "paired": result.method.paired,
        "null": result.method.null,
        "gamma": result.method.gamma,
    }
    return {
        "variables": result.networks[0].nodes,
        "groups": groups,
        **parts,
        "notes": result.notes,
        "settings": settings | used,
    }


def _effects(pair: PairEffects) -> dict[str, Any]:
    found = pair.corrected
    return {
        "a": pair.labels[0],
        "b": pair.labels[1],
        "similarity": pair.similarity,
        "edge_correlation": pair.edge_correlation,
        "corrected": found and {"estimate": found.estimate, "low": found.low, "high": found.high},
        "corrected_reason": pair.corrected_reason,
        "chance_similarity": pair.chance_similarity,
        "chance_interval": pair.chance_interval,
        "n_resamples": pair.n_resamples,
        "n_constant": pair.n_constant,
        "n_failed": pair.n_failed,
    }
