"""The cells of a grid, their random streams, and how their replications are shared out."""

import hashlib
import itertools
import json
import math
import operator
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from netkin._core.arrays import is_frame
from netkin._core.errors import listing
from netkin._core.limits import check_limit
from netkin._core.options import as_count

MAX_GRID_CELLS = 10_000_000
MAX_REPLICATIONS = 1_000_000_000
RESERVED_NAMES = ("cell", "replication")  # Columns of every stored part.
_KEY_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False)

type Level = bool | int | float | str | None
type Cell = dict[str, Level]
type Crossing = dict[str, list[Level]]


class Span(NamedTuple):
    """Replications `start` to `stop` of one cell."""

    key: str
    cell: Cell
    start: int
    stop: int

    @property
    def size(self) -> int:
        """The number of replications."""
        return self.stop - self.start


@dataclass(frozen=True)
class Design:
    """All that decides a grid's table, but for the function."""

    factors: list[Crossing]
    replications: int
    seed: int
    batch: int | None

    @property
    def names(self) -> list[str]:
        """The factors' names."""
        return list(self.factors[0])

    @property
    def step(self) -> int:
        """Replications in one call of the function."""
        return self.batch or 1

    @cached_property
    def n_cells(self) -> int:
        """The number of distinct cells."""
        if len(self.factors) == 1:
            return _count_cells(self.factors[0])
        return sum(1 for _ in self.cells())

    def cells(self) -> Iterator[tuple[str, Cell]]:
        """Each cell once, with its key, in the table's order."""
        seen: set[str] = set()
        for crossing in self.factors:
            for levels in itertools.product(*crossing.values()):
                cell = dict(zip(crossing, levels, strict=True))
                key = cell_key(cell)
                if key not in seen:
                    yield key, cell
                if len(self.factors) > 1:  # One crossing repeats nothing, and may be huge.
                    seen.add(key)

    def spans(self, shard: tuple[int, int] = (1, 1)) -> Iterator[Span]:
        """One shard's whole batches: an equal slice of every cell, so that costs even out."""
        number, n_shards = shard
        calls = -(-self.replications // self.step)
        for index, (key, cell) in enumerate(self.cells()):
            turn = (number - 1 + index) % n_shards  # Rotates, for cells with few calls.
            start, stop = (calls * each // n_shards * self.step for each in (turn, turn + 1))
            if start < stop:
                yield Span(key, cell, start, stop)


def cell_key(cell: Cell) -> str:
    """Name a cell by its levels alone. Stored grids and random streams rest on this text."""
    plain = {
        name: int(level) if isinstance(level, float) and level.is_integer() else level
        for name, level in cell.items()
    }
    return _KEY_ENCODER.encode(plain)


def stream(seed: int, key: str, replication: int) -> np.random.Generator:
    """The generator of one replication, or of the batch that starts with it."""
    digest = hashlib.sha256(f"{seed} {key} {replication}".encode()).digest()
    # The digest as a big-endian number is the seed. NumPy is slow to cut one into these words.
    n_words = -(-len(digest.lstrip(b"\0")) // 4)
    return np.random.Generator(np.random.PCG64(np.frombuffer(digest[::-1], "<u4", n_words)))


def checked_design(factors: Any, replications: int, seed: int, batch: int | None) -> Design:
    """Check what the user gave."""
    given = [factors] if isinstance(factors, Mapping) else factors
    if not isinstance(given, list | tuple) or not all(isinstance(each, Mapping) for each in given):
        hint = ' For a frame of cells, pass frame.to_dict("records").' if is_frame(factors) else ""
        raise TypeError(f"factors must map names to levels, or be a list of such mappings.{hint}")
    if not given:
        raise ValueError("factors is an empty list, so the grid has no cells.")
    taken = (*RESERVED_NAMES, "rng", *(() if batch is None else ("size",)))
    for name in given[0]:
        if not isinstance(name, str) or name in taken:
            raise ValueError(f"A factor's name must be text other than {listing(taken)}: {name!r}.")
    for each in given:
        if each.keys() != given[0].keys():
            raise ValueError(
                f"Every item of factors needs the same names, but one has {listing(given[0])} "
                f"and another {listing(each)}. Use the level None where a factor does not apply."
            )
    crossings = [{name: _levels(name, each[name]) for name in given[0]} for each in given]
    n_cells = sum(map(_count_cells, crossings))
    check_limit("The grid has {} cells", n_cells, MAX_GRID_CELLS, "Use fewer levels.")
    return Design(
        crossings,
        as_count("replications", replications, 1, MAX_REPLICATIONS),
        as_count("seed", seed, 0),
        None if batch is None else as_count("batch", batch, 1, MAX_REPLICATIONS),
    )


def _count_cells(crossing: Crossing) -> int:
    return math.prod(map(len, crossing.values()))


def _levels(name: str, given: Any) -> list[Level]:
    if isinstance(given, Set | Mapping):
        raise TypeError(f"Give the levels of {name!r} as a list, not a {type(given).__name__}.")
    several = np.iterable(given) and not isinstance(given, str | bytes)
    stated = operator.length_hint(given) if several else 1  # A long range need not be listed.
    check_limit(f"The factor {name!r} has {{}} levels", stated, MAX_GRID_CELLS, "Use fewer.")
    found = list(itertools.islice(given, MAX_GRID_CELLS + 1)) if several else [given]
    if not found:
        raise ValueError(f"The factor {name!r} has no levels.")
    if len(found) > MAX_GRID_CELLS:
        raise ValueError(f"The factor {name!r} is past the limit of {MAX_GRID_CELLS:,} cells.")
    levels = [each.item() if isinstance(each, np.generic) else each for each in found]
    for level in levels:
        if not isinstance(level, Level.__value__):
            raise TypeError(
                f"The factor {name!r} has a level of type {type(level).__name__}. Levels are "
                "numbers, text, True, False or None: give it a name, and look that up inside "
                "the function."
            )
        if isinstance(level, float) and not math.isfinite(level):
            raise ValueError(f"The factor {name!r} has the level {level}. Use None or text for it.")
    if len(set(levels)) < len(levels):
        raise ValueError(f"The factor {name!r} repeats a level: {listing(levels)}.")
    return levels


def checked_shard(shard: Any) -> tuple[int, int]:
    """None for everything, or shard i of n as "i/n" or (i, n), counting from 1."""
    if shard is None:
        return 1, 1
    parts = shard.split("/") if isinstance(shard, str) else shard
    texts = [str(each) for each in parts] if np.iterable(parts) else []
    if len(texts) == 2 and all(map(str.isdecimal, texts)) and 1 <= int(texts[0]) <= int(texts[1]):
        return int(texts[0]), int(texts[1])
    raise ValueError(f"shard must be i/n with i from 1 to n, such as 3/8, not {shard!r}.")
