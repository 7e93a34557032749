"""`netkin graphs`."""

import re
from argparse import Namespace

from netkin.cli.running import Outcome, analysis, filled, given, seed_of, shows_progress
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
    a, b = _read_both(options)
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


def _read_both(options: Namespace) -> list[Graph]:
    """One message asks all that either file leaves open, by the options for that file alone."""
    graphs, problems = [], []
    for side in "ab":
        names = {f"{name}_{side}": name for name in ("directed", "n_nodes")}
        own = {names[name]: value for name, value in given(options, *names).items()}
        try:
            graphs.append(read_graph(getattr(options, side), filled(Reading, options, **own)))
        except ValueError as error:
            problems.append(
                re.sub(r"(?<= )--(nodes|(un)?directed)\b", rf"\g<0>-{side}", str(error))
            )
    if problems:
        raise ValueError("\n".join(dict.fromkeys(problems)))
    return graphs
