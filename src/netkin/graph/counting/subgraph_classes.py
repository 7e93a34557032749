"""Classes of small directed subgraphs, their order, and which of them contain which.

A subgraph's code has two bits for each dyad, in the order `ab, ac, bc, ad, bd, cd`: the arc from
the earlier node, then the arc back.
"""

import functools
import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin.kernels._types import Integers
from netkin.kernels.graph._triads import TRIAD_CLASS


@dataclass(frozen=True)
class Classes:
    """Isomorphism classes of subgraphs.

    Attributes
    ----------
    of_code, codes
        The class of each code (-1 for none), and the smallest code of each class.
    contained
        `[i, j]`: the subsets of class i's arcs that form class j.
    to_induced
        Kernels count copies of a class whatever stands in its null dyads. Those counts times
        this matrix are the counts of induced subgraphs.
    """

    of_code: Integers
    codes: Integers
    contained: Integers
    to_induced: Integers


def adjacency_of(codes: Integers, size: int) -> Integers:
    """The adjacency matrices that have these codes."""
    matrices = np.zeros((len(codes), size, size), np.int64)
    dyads = [(first, second) for second in range(size) for first in range(second)]
    arcs = itertools.chain.from_iterable((dyad, dyad[::-1]) for dyad in dyads)
    for bit, (source, target) in enumerate(arcs):
        matrices[:, source, target] = codes >> bit & 1
    return matrices


@functools.cache
def triads() -> Classes:
    """All 16 triads, 003 to 300."""
    return _with_tables(TRIAD_CLASS.astype(np.int64))


@functools.cache
def connected_classes(size: int) -> Classes:
    """The weakly connected classes on 3 or 4 nodes, in the Brain Connectivity Toolbox's order.

    Describe each node by its in-degree, its out-degree, the number of nodes that reach it in two
    steps, and the number that it reaches in two steps. Sorted, these descriptions tell the
    classes apart, and put them in order. On 3 nodes the number of arcs goes first, and the
    degrees alone decide after it.
    """
    arcs = adjacency_of(np.arange(2 ** (size * (size - 1))), size)
    two_steps = (arcs @ arcs > 0) * (size == 4)
    features = (arcs.sum(1), arcs.sum(2), two_steps.sum(1), two_steps.sum(2))
    base = size + 1
    descriptions = np.sort(np.ravel_multi_index(features, (base,) * 4), axis=1)
    keys = np.ravel_multi_index(tuple(descriptions.T), (base**4,) * size)
    if size == 3:
        keys += arcs.sum((1, 2)) * base ** (4 * size)
    skeletons = arcs + arcs.transpose(0, 2, 1) + np.eye(size, dtype=np.int64)
    connected = np.linalg.matrix_power(skeletons, size - 1).all((1, 2))
    of_code = np.full(len(arcs), -1)
    of_code[connected] = np.unique(keys[connected], return_inverse=True)[1]
    return _with_tables(of_code)


def _with_tables(of_code: Integers) -> Classes:
    members = np.flatnonzero(of_code >= 0)
    codes = members[np.unique(of_code[members], return_index=True)[1]]
    whole, part = np.nonzero(codes[:, None] & members == members)
    part = members[part]
    dyad_mask = ((part | part >> 1) & 0b010101010101) * 3
    contained, by_dyads = np.zeros((2, len(codes), len(codes)), np.int64)
    np.add.at(contained, (whole, of_code[part]), 1)
    np.add.at(by_dyads, (whole, of_code[part]), codes[whole] & dyad_mask == part)
    # Ordered by dyads, the matrix is triangular with a unit diagonal, so its inverse is whole.
    return Classes(of_code, codes, contained, np.rint(np.linalg.inv(by_dyads)).astype(np.int64))


@functools.cache
def sparse_tables(size: int) -> tuple[Any, Any]:
    """`to_induced` and `contained` of the connected classes, to multiply from the left."""
    from scipy.sparse import csr_array

    classes = connected_classes(size)
    return csr_array(classes.to_induced.T), csr_array(classes.contained.T)
