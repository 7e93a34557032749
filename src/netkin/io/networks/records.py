"""What the readers of network files take and give."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from netkin._core.arrays import Names
from netkin.kernels._types import Floats, Integers

# Matched against `bare_name`s.
SUBJECT_COLUMN = re.compile(r"(subject|subj|sub|participant|scan)(id)?|id")


@dataclass(frozen=True)
class Reading:
    """What a file leaves open; the command line's options."""

    directed: bool | None = None
    n_nodes: int | None = None
    weight: str | None = None
    id_column: str | None = None
    variable: str | None = None
    subject_axis: str | None = None
    decimal: str | None = None
    encoding: str | None = None


class Edges(NamedTuple):
    """An edge list. Its nodes are known only once all of a study's files are read."""

    labels: Names
    ends: Integers  # `(edges, 2)`: positions in `labels`.
    weights: Floats
    rows: Integers  # In the file, for messages.


@dataclass(frozen=True)
class Record:
    """One network as a file holds it."""

    source: str  # The file, and the place in it, for messages.
    values: Any  # An array, a sparse matrix, or `Edges`.
    nodes: Names | None = None
    subject: str | None = None
    facts: Mapping[str, str] = field(default_factory=dict)  # The subject's other columns.
    directed: bool | None = None  # If the file says so.


def tokens(name: str) -> tuple[str, ...]:
    """A name's words and numbers, without case or leading zeros: sub-007 is ("sub", "7")."""
    found = re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", name).casefold())
    return tuple(each.lstrip("0") or "0" for each in found)


def natural_order(name: str) -> tuple[list[str], str]:
    """A sort key that puts node2 before node10."""
    return [each.zfill(20) if each.isdecimal() else each for each in tokens(name)], name
