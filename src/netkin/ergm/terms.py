"""Terms: from a name to what it counts."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from netkin._core.errors import listing
from netkin._core.limits import check_limit
from netkin.kernels._types import Floats
from netkin.kernels.graph._triads import TRIAD_CLASS, TRIAD_NAMES

MAX_TERMS = 50
MAX_STAR = 20
MAX_DECAY = 20

_SYNTAX = re.compile(r"(\w+)(?:\(([^(),]*)(?:,fixed=(?:TRUE|True|T))?\))?")
_KNOWN = (
    "edges, mutual, asymmetric, triangles, ttriple, ctriple, twopath, kstar(k), istar(k), "
    "ostar(k), gwesp(decay), and triads from 003 to 300"
)
_LISTS = (list, tuple, Iterable)  # The abstract class is slow to test, so it comes last.
_SYNONYMS = {"triangle": "triangles", "instar": "istar", "outstar": "ostar", "star": "kstar"}
UNDIRECTED_TRIADS = ("003", "102", "201", "300")


@dataclass(frozen=True)
class Term:
    """A statistic, as the worth of each part of a graph. None stands for zeros."""

    name: str
    dyads: Floats | None = None  # By state: null, either asymmetric one, mutual.
    triads: Floats | None = None  # By the code of its six arcs.
    senders: Floats | None = None  # A node, by out-degree or degree.
    receivers: Floats | None = None  # A node, by in-degree.
    partners: Floats | None = None  # An edge, by its shared partners.


def term_texts(terms: object) -> tuple[str, ...]:
    """Check a list of names, or one text with `+` between them."""
    names = terms.split("+") if isinstance(terms, str) else terms
    if not isinstance(names, _LISTS) or isinstance(names, (set, frozenset)):
        raise TypeError(f"terms must be a list of names such as ['edges'], not {terms!r}.")
    names = tuple(names)
    if not names:
        raise ValueError("terms is empty. Start with ['edges'].")
    check_limit("terms has {} entries", len(names), MAX_TERMS, "Choose fewer.")
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"Each term must be text, such as 'edges' or '201', not {name!r}.")
    return names


def as_terms(terms: object, n: int, directed: bool) -> tuple[Term, ...]:
    """What the terms count in a graph of `n` nodes."""
    parsed = tuple(_parse(text, n, directed) for text in term_texts(terms))
    labels = [term.name for term in parsed]
    if repeated := {label for label in labels if labels.count(label) > 1}:
        raise ValueError(f"terms repeats {listing(sorted(repeated))}. Give each once.")
    return parsed


def _parse(text: str, n: int, directed: bool) -> Term:
    match = _SYNTAX.fullmatch("".join(text.split()))
    name, argument = match.groups() if match else ("", None)
    name = _SYNONYMS.get(name, name)
    if name == "triad" and argument:
        name, argument = argument, None
    if name == "gwesp":
        return _gwesp(text, argument, n)
    if name in ("kstar", "istar", "ostar"):
        return _stars(name, text, argument, n, directed)
    if argument is not None:
        name = ""
    if name == "edges":
        return Term(name, dyads=np.array([0.0, 1, 1, 2] if directed else [0.0, 0, 0, 1]))
    if name == "triangles" and not directed:
        return Term(name, triads=(np.arange(64) == 63) * 1.0)
    term = _directed_term(name)
    if term is None:
        raise ValueError(f"Unknown term {text!r}. The terms are {_KNOWN}.")
    if not directed and name not in UNDIRECTED_TRIADS:
        raise ValueError(
            f"The term {name!r} needs a directed graph, and this one is undirected. Its terms "
            "are edges, triangles, kstar(k), gwesp(decay), 003, 102, 201 and 300."
        )
    return term


def _directed_term(name: str) -> Term | None:
    if name in ("mutual", "asymmetric"):
        return Term(name, dyads=np.array([0.0, 0, 0, 1] if name == "mutual" else [0.0, 1, 1, 0]))
    if name in TRIAD_NAMES:
        return Term(name, triads=np.equal(TRIAD_CLASS, TRIAD_NAMES.index(name)).astype(float))
    arcs = np.zeros((64, 3, 3))
    arcs[:, (0, 1, 0, 2, 1, 2), (1, 0, 2, 0, 2, 1)] = np.arange(64)[:, None] >> np.arange(6) & 1
    paths = arcs @ arcs * (1 - np.eye(3))
    transitive = (paths * arcs).sum(axis=(1, 2))
    cyclic = (paths * arcs.swapaxes(1, 2)).sum(axis=(1, 2)) / 3
    sums = {
        "ttriple": transitive,
        "ctriple": cyclic,
        "triangles": transitive + cyclic,
        "twopath": paths.sum(axis=(1, 2)),
    }
    return Term(name, triads=sums[name]) if name in sums else None


def _stars(name: str, text: str, argument: str | None, n: int, directed: bool) -> Term:
    if directed == (name == "kstar"):
        kind, fitting = ("", "istar(k) or ostar(k)") if directed else ("un", "kstar(k)")
        raise ValueError(f"The graph is {kind}directed, so write {fitting}, not {text!r}.")
    largest = min(n - 1, MAX_STAR)
    if not (argument and argument.isdecimal() and 2 <= int(argument) <= largest):
        raise ValueError(f"{text!r} needs a whole number from 2 to {largest}, as in '{name}(2)'.")
    k = int(argument)
    stars = np.array([float(math.comb(degree, k)) for degree in range(n)])
    label = f"{name}({k})"
    return Term(label, receivers=stars) if name == "istar" else Term(label, senders=stars)


def _gwesp(text: str, argument: str | None, n: int) -> Term:
    try:
        decay = float((argument or "").removeprefix("decay="))
    except ValueError:
        decay = math.nan
    if not 0 <= decay <= MAX_DECAY:
        raise ValueError(f"{text!r} needs a decay from 0 to {MAX_DECAY}, as in 'gwesp(0.5)'.")
    # As a geometric series, which loses no digits at a large decay.
    gains = (-math.expm1(-decay)) ** np.arange(n - 1)
    return Term(f"gwesp({decay:g})", partners=np.concatenate([[0.0], np.cumsum(gains)]))
