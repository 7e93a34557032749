"""Networks from files and folders, whatever their format."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from netkin._core.arrays import order_of
from netkin._core.errors import listing
from netkin.graph.packed import Graph, as_graph
from netkin.io.edge_lists import as_matrices
from netkin.io.matrix_arrays import LOADERS, array_records
from netkin.io.matrix_text import text_records
from netkin.io.network_records import Edges, Reading, Record, natural_order

# What a folder's files may end in. A file that is named by itself may end in anything.
_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".edges", ".edgelist", ".edge", ".1d", *LOADERS)
_UNREAD = (".xlsx", ".xls", ".ods", ".graphml", ".gml", ".gexf", ".rds", ".pkl", ".nii", ".zip")


def read_graph(path: Path, reading: Reading) -> Graph:
    """The one network in a file."""
    records = read_records(path, reading)
    if len(records) != 1:
        raise ValueError(
            f"{path} holds {len(records):,} networks, but one is needed here. "
            "To compare groups of subjects, use netkin connectomes."
        )
    return as_stack(records, reading)[0]


def read_records(path: Path, reading: Reading, skip: Path | None = None) -> list[Record]:
    """The networks in a file, or in a folder's files other than `skip`.

    A file's only network takes the file's name as its subject.
    """
    if not path.is_dir():
        suffix = _suffix(path)
        if suffix in _UNREAD:
            raise ValueError(f"{path}: {suffix} files are not read. Save the network as CSV.")
        records = (array_records if path.suffix.lower() in LOADERS else text_records)(path, reading)
        if len(records) == 1 and records[0].subject is None:
            return [replace(records[0], subject=_stem(path))]
        return records
    files = [
        each
        for each in sorted(path.iterdir(), key=lambda each: natural_order(each.name))
        if each.is_file()
        and _suffix(each) in _SUFFIXES
        and not each.name.lower().startswith((".", "~$", "readme"))
        and not (skip and each.samefile(skip))
    ]
    if not files:
        raise ValueError(f"The folder {path} has no files that end in {' '.join(_SUFFIXES)}.")
    return [record for each in files for record in read_records(each, reading)]


def stems(paths: Sequence[Path]) -> list[str]:
    """Short names for files or folders, or their whole paths if only those tell them apart."""
    names = [_stem(path) for path in paths]
    return names if len(set(map(str.casefold, names))) == len(names) else list(map(str, paths))


def _stem(path: Path) -> str:
    if path.is_dir():
        return path.resolve().name
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def as_stack(records: Sequence[Record], reading: Reading) -> Graph:
    """Check the records, and pack them with their nodes in one order."""
    refuse_mix(records, [isinstance(each.values, Edges) for each in records], "is an edge list")
    if isinstance(records[0].values, Edges):
        records = as_matrices(records, reading)
    refuse_mix(records, [each.nodes is not None for each in records], "names its nodes")
    lead, n = records[0], records[0].values.shape[0]
    for record in records:
        if record.nodes and lead.nodes:
            order_of(record.nodes, lead.nodes, record.source, lead.source)
        if record.values.shape[0] != n:
            raise ValueError(
                f"{lead.source} has {n:,} nodes and {record.source} has "
                f"{record.values.shape[0]:,}. All subjects need the same nodes."
            )
    if reading.n_nodes not in (None, n):
        raise ValueError(f"--nodes is {reading.n_nodes:,}, but {lead.source} has {n:,} nodes.")
    graphs = [_pack(record, reading.directed) for record in records]
    odd = [each.source for each, graph in zip(records, graphs, strict=True) if graph.directed]
    if 0 < len(odd) < len(graphs):
        raise ValueError(
            f"Some networks are symmetric, but not {listing(odd)}. Correct those, or give "
            "--directed."
        )
    return as_graph(graphs, "networks")


def refuse_mix(records: Sequence[Record], holds: list[bool], what: str) -> None:
    """Stop if something `holds` for some records only."""
    if any(holds) and not all(holds):
        raise ValueError(
            f"{records[holds.index(True)].source} {what}, unlike "
            f"{records[holds.index(False)].source}. Save all subjects in one way."
        )


def _pack(record: Record, directed: bool | None) -> Graph:
    values = record.values
    if isinstance(values, np.ndarray):
        values = values.astype(np.float64)
        np.fill_diagonal(values, 0.0)
        if np.isnan(values).any():
            for triangle in (
                np.tri(len(values), k=-1, dtype=bool),
                ~np.tri(len(values), dtype=bool),
            ):
                if np.isnan(values[triangle]).all() and np.isfinite(values[~triangle]).all():
                    values[triangle] = 0.0
        if not np.isfinite(values).all():
            ends = np.argwhere(~np.isfinite(values))[0]
            a, b = (repr(record.nodes[end]) if record.nodes else str(end + 1) for end in ends)
            raise ValueError(
                f"The weight between the nodes {a} and {b} is missing or infinite in "
                f"{record.source}. Write 0 for an absent edge, or leave the subject out."
            )
    try:
        graph = as_graph(values, record.source, directed)
    except ValueError as error:
        message = str(error).replace("directed=False", "--undirected")
        raise ValueError(message.replace("directed=True", "--directed")) from None
    graph.nodes = record.nodes
    return graph
