"""In place of `netkin study random-graphs --replications N --out FOLDER`."""

import sys
from pathlib import Path

import numpy as np
from igraph import Graph
from matplotlib.figure import Figure

SIZES = (20, 30, 50, 75, 100, 150, 200, 300, 400, 500)
SWEEPS = (
    {n: (n, 10) for n in SIZES},
    {k: (100, k) for k in (4, 6, 8, 10, 14, 20, 26, 32, 40, 50)},
    {n: (n, 0.1 * (n - 1)) for n in SIZES if n >= 50},
)


def means(n, k):
    graphs = (Graph.Erdos_Renyi(n, m=round(n * k / 2)) for _ in range(int(sys.argv[1])))
    found = [(g.average_path_length(), g.transitivity_avglocal_undirected("zero")) for g in graphs]
    return np.mean(found, axis=0)


tables = [np.array([means(*cell) for cell in sweep.values()]) for sweep in SWEEPS]
np.savetxt(Path(sys.argv[2], "results.csv"), np.vstack(tables), delimiter=",")
figure = Figure((10.2, 5.2), layout="constrained")
for column, sweep, table in zip(figure.subplots(2, 3).T, SWEEPS, tables, strict=True):
    for ax, values in zip(column, table.T, strict=True):
        ax.plot(list(sweep), values, "o-")
figure.savefig(Path(sys.argv[2], "figure.png"), dpi=150)
print("{}")
