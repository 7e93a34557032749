"""Study II: random networks beside manipulated copies, in the population."""

from typing import Any

from netkin import simulate
from netkin.studies import Design
from netkin.studies.ulitzsch._plots import COLORS, MEASURES, facets, with_legend

NODES = (10, 20)
DENSITIES = (0.1, 0.3, 0.5, 0.7, 0.9)
SHARES = tuple(tenths / 10 for tenths in range(1, 10))
EDGE_CHANGES = ("halve", "remove", "flip")
MICRO_CHANGES = ("jitter", "dampen")

# The paper states an edge sd of about .15, but its results are those of larger edges.
EDGE_SIZES: dict[str, dict[str, Any]] = {
    "strongest edge .40": {"strongest_edge": 0.40},
    "edge sd .15": {"edge_sd": 0.15},
}
_VERBS = {
    "halve": "halved",
    "remove": "removed",
    "flip": "flipped",
    "jitter": "jittered",
    "dampen": "dampened",
}


def draw_pairs(
    p: int, density: float, change: str, share: float | None, edge_size: str, rng: Any, size: int
) -> simulate.NetworkPairs:
    """Pairs of population networks. Without a `share`, the strongest edge is changed."""
    edges = (share or "strongest") if change in EDGE_CHANGES else None
    return simulate.random_pairs(
        p, density, change, edges=edges, **EDGE_SIZES[edge_size], size=size, rng=rng, workers=1
    )


def trial(
    p: int,
    density: float,
    change: str,
    edge_size: str,
    rng: Any,
    size: int,
    share: float | None = None,
) -> dict[str, Any]:
    """sF and scor of each pair. scor is NaN where the second network has lost all its edges."""
    pairs = draw_pairs(p, density, change, share, edge_size, rng, size)
    scores = simulate.recovery(pairs.first, pairs.second, workers=1)
    return {name: getattr(scores, name) for name in MEASURES} | {"redraws": pairs.redraws}


def population_design(quick: bool, **factors: Any) -> Design:
    """Cross `factors` with the networks' sizes and densities."""
    networks = {"edge_size": list(EDGE_SIZES), "p": NODES, "density": DENSITIES}
    if quick:
        networks |= {"p": NODES[:1], "density": (0.3, 0.9)}
    count = 10 if quick else 100
    return Design(trial, networks | factors, count, batch=count)


def redraw_share(redraws: Any) -> Any:
    """The share of draws that was dropped, from the mean number of redraws."""
    return redraws / (1 + redraws)


def medians(rows: Any) -> Any:
    """Each cell's median sF and scor, and the share of draws that were not positive definite."""
    cells = rows.groupby(list(rows.columns[: rows.columns.get_loc("replication")]), sort=False)
    table = cells[list(MEASURES)].median()
    return table.assign(redraw_share=redraw_share(cells["redraws"].mean())).reset_index()


def title(row: Any) -> str:
    """A panel's scenario and networks."""
    if row["change"] not in _VERBS:
        return f"Identical networks, p = {row['p']}"
    verb = _VERBS[row["change"]]
    if row.get("share", 0) > 0:
        return f"Edges {verb}, p = {row['p']}, density {row['density']}"
    edges = "Strongest edge" if row["change"] in EDGE_CHANGES else "Edges"
    return f"{edges} {verb}, p = {row['p']}"


def layout(table: Any, by_share: bool, y_label: str) -> tuple[Any, Any, str]:
    """The paper's panels for these scenarios, and the column that runs along the x axis."""
    if not by_share:
        return *facets(table, ["change"], ["p"], title, ("Density", y_label)), "density"
    shown, labels = table[table["density"].isin((0.3, 0.9))], ("Share of edges changed", y_label)
    return *facets(shown, ["change"], ["p", "density"], title, labels), "share"


def population_figure(table: Any) -> Any:
    """Median sF and scor, under both sizes of edges."""
    figure, parts, x = layout(table, "share" in table, "Median")
    for panel, part in parts:
        for (measure, name), color in zip(MEASURES.items(), COLORS, strict=False):
            for edge_size, style in zip(EDGE_SIZES, ("-", ":"), strict=True):
                line = part[part["edge_size"] == edge_size]
                panel.plot(line[x], line[measure], style, color=color, label=f"{name}, {edge_size}")
    return with_legend(figure, 2)
