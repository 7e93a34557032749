"""`netkin similarity`."""

from argparse import Namespace
from typing import Any

import numpy as np

from netkin._core import text
from netkin._core.errors import listing
from netkin._core.limits import check_limit
from netkin.cli.documents import Records
from netkin.cli.running import Outcome, analysis, filled
from netkin.io.networks.loading import Networks, load_networks
from netkin.io.networks.records import Reading
from netkin.networks.pairs import correlate_all_edges
from netkin.networks.pairwise import pairwise_similarity
from netkin.report.given_networks import given_networks

MAX_NETWORKS = 2_000  # Two million pairs.
_MOST_PRINTED = 50


@analysis
def compare_files(options: Namespace) -> Outcome:
    """sF, dF and scor for every pair of the networks in some files."""
    networks = load_networks(options.files, filled(Reading, options))
    weights, labels = networks.weights, networks.labels
    if len(weights) < 2:
        raise ValueError(f"{options.files[0]} holds one network. Give at least two.")
    way_out = "Use netkin.pairwise_similarity in Python."
    check_limit("There are {} networks", len(weights), MAX_NETWORKS, way_out)
    if options.ignore_diagonal:
        np.einsum("kii->ki", weights)[:] = 0.0

    matrix = pairwise_similarity(weights, workers=options.workers)
    correlations = correlate_all_edges(weights, options.spearman, options.workers)
    first, second = np.triu_indices(len(weights), 1)
    pairs = {
        "a": np.array(labels, object)[first],
        "b": np.array(labels, object)[second],
        "similarity": matrix[first, second],
        "distance": 1.0 / matrix[first, second] - 1.0,
        "edge_correlation": correlations[first, second],
    }
    method, notes = "spearman" if options.spearman else "pearson", _notes(networks, pairs)
    return Outcome(
        _printed(networks, pairs, notes),
        None,
        document=lambda: {
            "networks": labels,
            "nodes": networks.nodes,
            "directed": networks.directed,
            "pairs": Records(pairs),
            "similarity": matrix,
            "notes": notes,
            "settings": {"correlation": method, "ignore_diagonal": options.ignore_diagonal},
        },
        report=lambda: given_networks(networks, matrix, pairs, method),
    )


def _notes(networks: Networks, pairs: dict[str, Any]) -> list[str]:
    notes = []
    has_loops = networks.weights.diagonal(0, 1, 2).any(axis=1)
    if has_loops.any():
        looped = listing(networks.labels[k] for k in np.flatnonzero(has_loops))
        notes.append(
            f"The diagonal of {looped} counts in sF, as self-loops. To leave it out, give "
            "--ignore-diagonal."
        )
    if np.isnan(pairs["edge_correlation"]).any():
        notes.append("scor is undefined for a network whose weights are all equal.")
    if max(networks.weights.max(), -networks.weights.min()) > 1.0 + 1e-6:
        notes.append("Some weights lie beyond -1 and 1. sF depends on their unit; scor does not.")
    return notes


def _printed(networks: Networks, pairs: dict[str, Any], notes: list[str]) -> str:
    count, p, _ = networks.weights.shape
    heading = f"{count:,} {'' if networks.directed else 'un'}directed networks of {p:,} nodes"
    order = np.argsort(-pairs["similarity"], kind="stable")
    if len(order) > _MOST_PRINTED:
        notes = [
            f"Of {len(order):,} pairs, these are the 10 most and the 10 least similar; the median "
            f"sF is {np.median(pairs['similarity']):.3f}. --json and --out have all.",
            *notes,
        ]
        order = np.concatenate([order[:10], order[-10:]])
    numbers = [pairs[name] for name in ("similarity", "distance", "edge_correlation")]
    rows = [
        [
            f"{text.printable(pairs['a'][k])}, {text.printable(pairs['b'][k])}",
            *("undefined" if np.isnan(each[k]) else f"{each[k]:.3f}" for each in numbers),
        ]
        for k in order
    ]
    header = ["Pair", "Similarity (sF)", "Distance (dF)", "Edge correlation (scor)"]
    caution = "Whether networks differ beyond chance needs their raw data: see netkin compare."
    return "\n\n".join([heading, text.table([header, *rows]), *map(text.wrap, [*notes, caution])])
