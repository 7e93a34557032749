"""Tables with one row for each subject, and one column for each pair of nodes."""

import itertools
from collections import Counter
from collections.abc import Sequence

import numpy as np

from netkin._core.errors import listing
from netkin.io.networks.grid import Grid
from netkin.io.networks.records import SUBJECT_COLUMN, Reading, Record, natural_order
from netkin.io.text.names import bare_name, fold, tidy_label
from netkin.io.text.numbers import is_number

_JOINTS = (".", "_", "-", "--", "__", "->", "~", ":", "|", "/", " ", " - ", "_to_")
_MOST_MISSING_PAIRS = 0.2  # Beyond this share, the names only happen to look like pairs.


def pair_columns(header: Sequence[str], source: str) -> dict[int, tuple[str, str]]:
    """The columns that name two nodes, if they cover all pairs of three nodes or more."""
    if len(header) < 3 or sum(map(is_number, header[:50])) > len(header[:50]) / 2:
        return {}
    all_names = "\n".join(header)
    for joint in filter(all_names.__contains__, _JOINTS):
        halves = {k: both for k, name in enumerate(header) if (both := _halves(name, joint))}
        counts = Counter(node for both in halves.values() for node in both)
        often = max(counts.values(), default=0) / 2
        nodes = [node for node, count in counts.items() if count > often]
        known = set(nodes)
        found = {k: both for k, both in halves.items() if known.issuperset(both)}
        pairs = {both for both in found.values() if both[0] != both[1]}
        wanted = len(nodes) * (len(nodes) - 1) // 2
        if len(nodes) < 3 or len(pairs) < (1.0 - _MOST_MISSING_PAIRS) * wanted:
            continue
        both_ways = any(both[::-1] in pairs for both in pairs)
        lacking = [
            joint.join(both)
            for both in (itertools.permutations if both_ways else itertools.combinations)(nodes, 2)
            if both not in pairs and (both_ways or both[::-1] not in pairs)
        ]
        if lacking:
            raise ValueError(f"{source} has no column for the pairs {listing(lacking)}.")
        repeated = [joint.join(both) for both, n in Counter(found.values()).items() if n > 1]
        if repeated:
            raise ValueError(f"{source} has several columns named {listing(repeated)}.")
        return found
    return {}


def _halves(name: str, joint: str) -> tuple[str, str] | None:
    """Cut at the middle joint, as both nodes' names may hold it too: L_Ins_R_Ins."""
    parts = [part.strip() for part in name.split(joint)]
    if len(parts) % 2 or not all(parts):
        return None
    return joint.join(parts[: len(parts) // 2]), joint.join(parts[len(parts) // 2 :])


def pair_records(grid: Grid, pairs: dict[int, tuple[str, str]], reading: Reading) -> list[Record]:
    """One record for each row. The columns that name no pair become its facts."""
    if len(grid) < 2:
        raise ValueError(f"{grid.source} has a header but no rows.")
    nodes = tuple(sorted({node for both in pairs.values() for node in both}, key=natural_order))
    position = {node: index for index, node in enumerate(nodes)}
    first, second = np.array([[position[node] for node in both] for both in pairs.values()]).T
    values = grid.part(slice(1, None), list(pairs)).numbers(reading.decimal)
    matrices = np.zeros((len(values), len(nodes), len(nodes)))
    matrices[:, second, first] = values
    matrices[:, first, second] = values  # Overwrites the mirror image if both ways are there.

    others = {name: k for k, name in enumerate(grid[0]) if name and k not in pairs}
    facts = [dict(zip(others, row, strict=True)) for row in grid[1:, list(others.values())]]
    ids = [name for name in others if fold(name) == fold(reading.id_column or "")]
    ids += [name for name in others if SUBJECT_COLUMN.fullmatch(bare_name(name))]
    return [
        Record(
            f"row {number} of {grid.source}",
            matrix,
            nodes,
            tidy_label(own[ids[0]]) if ids else None,
            own,
        )
        for matrix, own, number in zip(matrices, facts, grid.rows[1:], strict=True)
    ]
