"""`netkin graphs`."""

from argparse import Namespace

from netkin.cli.running import Outcome, analysis, given, seed_of, shows_progress
from netkin.graph.packed import Graph
from netkin.graph.sizes.comparison import compare
from netkin.graph.thresholding.thresholds import threshold_graphs
from netkin.io.networks.loading import read_graph
from netkin.io.networks.records import Reading
from netkin.io.text.files import stems
from netkin.report.graphs import two_graphs


@analysis
def compare_files(options: Namespace) -> Outcome:
    """Compare the graphs in two files."""
    a, b = _read(options, "a"), _read(options, "b")
    first, second = stems([options.a, options.b])
    if options.threshold is not None:
        a = threshold_graphs(a, first, value=options.threshold, keep_weights=True)
        b = threshold_graphs(b, second, value=options.threshold, keep_weights=True)
    seed = seed_of(options)
    result = compare(
        a,
        b,
        labels=(first, second),
        **given(options, "measures", "null", "baseline", "p", "match", "n_draws", "weighted"),
        rng=seed,
        workers=options.workers,
        progress=shows_progress(),
    )
    return Outcome(
        str(result),
        seed,
        document=lambda: {**result.to_dict(), "seed": seed},
        report=lambda: two_graphs(result, (a, b), options.threshold),
    )


def _read(options: Namespace, side: str) -> Graph:
    shared = given(options, "directed", "weight", "variable", "decimal")
    reading = Reading(n_nodes=getattr(options, f"nodes_{side}"), **shared)
    try:
        return read_graph(getattr(options, side), reading)
    except ValueError as error:
        raise ValueError(str(error).replace("--nodes ", f"--nodes-{side} ")) from None
