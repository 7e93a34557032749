"""From the records of files to networks on the same nodes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from netkin._core.arrays import Names, order_of
from netkin._core.errors import listing, warn
from netkin._core.limits import MAX_NODES, check_limit, check_result_size
from netkin.graph.packed import Graph, as_graph
from netkin.io.networks.edge_matrices import as_matrices
from netkin.io.networks.records import Edges, Reading, Record
from netkin.kernels._types import Floats


def packed_stack(records: Sequence[Record], reading: Reading) -> Graph:
    """Check the records, and pack them with their nodes in one order."""
    records = _on_common_nodes(records, reading)
    graphs = [_pack(each, reading) for each in records]
    _refuse_mixed_directions(records, [graph.directed for graph in graphs])
    return as_graph(graphs, "networks")


def dense_stack(records: Sequence[Record], reading: Reading) -> tuple[Floats, Names | None, bool]:
    """The same as `(m, p, p)` weights with self-loops; their nodes; and whether they are arcs."""
    records = _on_common_nodes(_named_alike(records), reading)
    p, nodes = records[0].values.shape[0], records[0].nodes
    check_limit("The networks have {} nodes", p, MAX_NODES, "Use fewer nodes.")
    check_result_size(len(records) * p**2, "Read fewer networks at a time.")
    weights, directions = np.zeros((len(records), p, p)), []
    for matrix, record in zip(weights, records, strict=True):
        directions.append(_fill(matrix, record, reading))
        np.fill_diagonal(matrix, _self_loops(record))
        if nodes and record.nodes and record.nodes != nodes:
            order = order_of(record.nodes, nodes, record.source, records[0].source)
            matrix[:] = matrix[np.ix_(order, order)]
    _refuse_mixed_directions(records, directions)
    return weights, nodes, directions[0]


def _fill(matrix: Floats, record: Record, reading: Reading) -> bool:
    """Write a record's weights off the diagonal into zeros, and tell whether they are directed."""
    if isinstance(record.values, np.ndarray) and len(matrix) > 1:
        matrix[:] = record.values
        np.fill_diagonal(matrix, 0.0)
        if np.isfinite(matrix).all() and np.array_equal(matrix, matrix.T):  # Nothing to decide.
            return bool(_stated_direction(record, reading))
        matrix[:] = 0.0
    graph = _pack(record, reading)
    entries = graph.entries()
    matrix.put(entries.places, entries.values)
    return graph.directed


def _self_loops(record: Record) -> Floats | float:
    """A diagonal of ones, or without a finite entry, is only a way of saving and becomes zero."""
    loops = np.asarray(record.values.diagonal(), np.float64)
    if not loops.any() or (np.abs(loops - 1.0) <= 1e-6).all() or not np.isfinite(loops).any():
        return 0.0
    if not np.isfinite(loops).all():
        raise ValueError(
            f"The diagonal of {record.source} is partly missing or infinite, as at node "
            f"{_node_name(record, np.isfinite(loops).argmin())}. Write 0 for an absent self-loop."
        )
    return loops


def _node_name(record: Record, node: np.intp) -> str:
    return repr(record.nodes[node]) if record.nodes else str(node + 1)


def _named_alike(records: Sequence[Record]) -> Sequence[Record]:
    """Give bare matrices the others' names, if those all stand in one order."""
    orders = {each.nodes for each in records if each.nodes}
    bare = [each for each in records if not each.nodes and not isinstance(each.values, Edges)]
    if len(orders) != 1 or not bare:
        return records
    (nodes,) = orders
    if any(each.values.shape[0] != len(nodes) for each in bare):
        return records
    warn(f"The nodes of {listing(x.source for x in bare)} have no names, so their order counts.")
    return [x if isinstance(x.values, Edges) else replace(x, nodes=nodes) for x in records]


def _on_common_nodes(records: Sequence[Record], reading: Reading) -> Sequence[Record]:
    """The records as matrices, whose nodes differ at most in their order."""
    is_list = [isinstance(each.values, Edges) for each in records]
    if any(is_list):
        named = next((each for each in records if each.nodes), None)
        if named is None:
            refuse_mix(records, is_list, "is an edge list")
        lists = [each for each, listed in zip(records, is_list, strict=True) if listed]
        made = iter(as_matrices(lists, reading, named))
        records = [next(made) if listed else x for x, listed in zip(records, is_list, strict=True)]
    lead, n = records[0], records[0].values.shape[0]
    for record in records:
        if record.nodes and lead.nodes and record.nodes != lead.nodes:
            order_of(record.nodes, lead.nodes, record.source, lead.source)
        if record.values.shape[0] != n:
            raise ValueError(
                f"{lead.source} has {n:,} nodes and {record.source} has "
                f"{record.values.shape[0]:,}. All networks need the same nodes."
            )
    refuse_mix(records, [each.nodes is not None for each in records], "names its nodes")
    if reading.n_nodes not in (None, n):
        raise ValueError(f"--nodes is {reading.n_nodes:,}, but {lead.source} has {n:,} nodes.")
    return records


def _refuse_mixed_directions(records: Sequence[Record], directions: list[bool]) -> None:
    odd = [each.source for each, directed in zip(records, directions, strict=True) if directed]
    if 0 < len(odd) < len(records):
        raise ValueError(
            f"Some networks are symmetric, but not {listing(odd)}. Correct those, or give "
            "--directed."
        )


def refuse_mix(records: Sequence[Record], holds: list[bool], what: str) -> None:
    """Stop if something `holds` for some records only."""
    if any(holds) and not all(holds):
        raise ValueError(
            f"{records[holds.index(True)].source} {what}, unlike "
            f"{records[holds.index(False)].source}. Save all networks in one way."
        )


def _stated_direction(record: Record, reading: Reading) -> bool | None:
    return record.directed if reading.directed is None else reading.directed


def _pack(record: Record, reading: Reading) -> Graph:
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
            a, b = (_node_name(record, end) for end in ends)
            raise ValueError(
                f"The weight between the nodes {a} and {b} is missing or infinite in "
                f"{record.source}. Write 0 for an absent edge, or leave the subject out."
            )
    try:
        graph = as_graph(values, record.source, _stated_direction(record, reading))
    except ValueError as error:
        message = str(error).replace("directed=False", "--undirected")
        raise ValueError(message.replace("directed=True", "--directed")) from None
    graph.nodes = record.nodes
    return graph
