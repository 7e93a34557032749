"""The 16 classes of directed triads, and a table from a triple's six arcs to its class.

A dyad's state is 0 (null), 1 (first node to second), 2 (second to first) or 3 (mutual). The
code of a triple `a, b, c` is `ab | ac << 2 | bc << 4`, of the states of its three dyads.
"""

import itertools

import numpy as np
from numpy.typing import NDArray

# Davis and Leinhardt's names count the mutual, asymmetric and null dyads.
TRIAD_ARCS = {
    "003": "",
    "012": "ab",
    "102": "ab ba",
    "021D": "ba bc",
    "021U": "ab cb",
    "021C": "ab bc",
    "111D": "ab ba cb",
    "111U": "ab ba bc",
    "030T": "ab bc ac",
    "030C": "ab bc ca",
    "201": "ab ba bc cb",
    "120D": "ac ca ba bc",
    "120U": "ac ca ab cb",
    "120C": "ac ca ab bc",
    "210": "ac ca bc cb ab",
    "300": "ab ba ac ca bc cb",
}
TRIAD_NAMES = tuple(TRIAD_ARCS)


def _classify_codes() -> NDArray[np.uint8]:
    classes = np.zeros(64, np.uint8)
    for a, b, c in itertools.permutations("abc"):
        bits = (a + b, b + a, a + c, c + a, b + c, c + b)
        for index, arcs in enumerate(TRIAD_ARCS.values()):
            classes[sum(1 << bits.index(arc) for arc in arcs.split())] = index
    classes.flags.writeable = False
    return classes


TRIAD_CLASS = _classify_codes()  # By code: the index into TRIAD_NAMES.
