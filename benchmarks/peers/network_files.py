"""Reading networks and whole tables, beside the bare library call, which checks nothing."""

import tempfile
from functools import partial
from pathlib import Path

import igraph
import numpy as np
import pandas as pd
from scipy.io import loadmat, savemat

from benchmarks.peers.measure import timed_row
from benchmarks.peers.reading import write_survey
from benchmarks.suites.inputs import model_graph, random_networks
from netkin.io import read_networks, read_table


def rows():
    for files in (matrices, stacks, edge_lists, tables):
        with tempfile.TemporaryDirectory() as folder:
            yield from files(Path(folder))


def row(work, peer, path, theirs, **options):
    def ours():
        return read_networks(path, **options).weights

    return timed_row(f"`read_networks`: {work}", peer, ours, theirs)


def matrices(folder):
    def loadtxt(part):
        return np.array([np.loadtxt(file, delimiter=",") for file in sorted(part.iterdir())])

    for count, p in ((1, 20), (1, 1000), (60, 90)):
        (part := folder / f"{p}").mkdir()
        for k, network in enumerate(random_networks(count, p, 0)):
            np.savetxt(part / f"sub-{k:02}.csv", network, "%.6g", ",")
        work = f"{count} x {p:,} nodes, CSV"
        yield row(work, "NumPy `loadtxt`", part, partial(loadtxt, part))
    names, path = [f"region {k}" for k in range(300)], folder / "named.csv"
    pd.DataFrame(random_networks(1, 300, 0)[0], names, names).to_csv(path)
    yield row("300 named nodes, CSV", "pandas", path, lambda: pd.read_csv(path, index_col=0))


def stacks(folder):
    stack, npy, mat = random_networks(200, 200, 0), folder / "stack.npy", folder / "stack.mat"
    np.save(npy, stack[:150])
    yield row("150 x 200 nodes, .npy", "NumPy `load`", npy, partial(np.load, npy))
    savemat(mat, {"z": stack[:150].T}, do_compression=True)
    yield row("150 x 200 nodes, .mat", "SciPy `loadmat`", mat, lambda: loadmat(mat)["z"].T)


def edge_lists(folder):
    def from_list(path, n):
        edges, weights = pd.read_csv(path), np.zeros((n, n))
        weights[edges["source"], edges["target"]] = edges["weight"]
        return weights + weights.T

    def from_graphml(path):
        return igraph.Graph.Read_GraphML(str(path)).get_adjacency_sparse("weight").toarray()

    for n, k in ((50, 6), (2000, 50)):
        edges, path = model_graph("random", n, k, True).to_frame(), folder / "edges.csv"
        edges.to_csv(path, index=False)
        work = f"{len(edges):,} edges"
        yield row(f"{work}, CSV", "pandas", path, partial(from_list, path, n), directed=False)
        path = folder / "edges.graphml"
        igraph.Graph.DataFrame(edges, directed=False).write_graphml(str(path))
        yield row(f"{work}, GraphML", "igraph", path, partial(from_graphml, path))


def tables(folder):
    for kind, size in (("Likert", 200_000), ("continuous", 20_000_000)):
        path = folder / "table.csv"
        write_survey(path, kind, 21, size)
        yield timed_row(
            f"`read_table`: {size / 1e6:g} MB of CSV, {kind}",
            "pandas",
            partial(read_table, path),
            partial(pd.read_csv, path),
            summary=lambda table: table.drop(columns="country").fillna(99),
        )
