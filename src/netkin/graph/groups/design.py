"""Who is compared with whom: two groups, perhaps in pairs, and their covariates."""

import numbers
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netkin._core.arrays import Names, is_frame
from netkin._core.errors import listing
from netkin._core.limits import check_limit
from netkin._core.options import as_flag
from netkin._core.text import printable, wrap
from netkin.kernels._types import Flags, Floats, Integers
from netkin.networks.comparing.splitting import in_order

MAX_COVARIATE_COLUMNS = 500  # A category takes one for each level but the first.


@dataclass(frozen=True)
class Design:
    """The checked description of a two-group study."""

    labels: tuple[str, str]
    in_first: Flags  # For each network.
    pairs: Integers | None  # `(2, pairs)`: each pair's networks in the first and second group.
    covariates: Mapping[str, Floats]  # Each `(networks, columns)`.
    equal_var: bool

    @property
    def sizes(self) -> tuple[int, int]:
        """The number of networks in each group."""
        return int(self.in_first.sum()), int((~self.in_first).sum())

    def units(self, values: Floats) -> Floats:
        """One row for each independent unit: a subject's values, or a pair's differences."""
        return values if self.pairs is None else values[self.pairs[0]] - values[self.pairs[1]]

    def adjusted_for(self, name: str, values: Floats) -> Design:
        """The same design with one more covariate."""
        if name in self.covariates:
            raise ValueError(f"There is a covariate named {name!r} already. Rename it.")
        return replace(self, covariates={**self.covariates, name: values[:, None]})

    def __str__(self) -> str:
        first, second = (
            f"{printable(label)} (n = {n:,})"
            for label, n in zip(self.labels, self.sizes, strict=True)
        )
        return f"{first} against {second}{'' if self.pairs is None else ', paired'}"


def as_design(
    subjects: Names,
    groups: Any,
    *,
    labels: Sequence[Any] | None,
    covariates: Any,
    paired: Any,
    equal_var: bool,
) -> Design:
    """Check the arguments that describe a study; `subjects` name the networks in messages."""
    named = _named_columns(covariates)
    each_covariate = {f"covariates[{name!r}]": values for name, values in named.items()}
    _check_same_index(
        {"groups": groups, "covariates": covariates, **each_covariate, "paired": paired}
    )
    members = [str(each) for each in _column(groups, "groups", subjects)]
    present = in_order(set(members))
    if len(present) != 2:
        raise ValueError(
            f"groups must hold exactly two labels, but has {listing(present)}. "
            "Pass the networks of two groups at a time."
        )
    order = present if labels is None else [str(label) for label in labels]
    if in_order(order) != present:
        raise ValueError(f"labels must put {listing(present)} in order, but is {listing(order)}.")
    label, size = Counter(members).most_common()[-1]
    if size < 2:
        raise ValueError(f"Group {label!r} has one network; a test needs at least 2 in each.")
    in_first = np.array(members) == order[0]
    columns = {
        name: _encode(_column(values, f"The covariate {name!r}", subjects), name, subjects)
        for name, values in named.items()
    }
    width = sum(each.shape[1] for each in columns.values())
    check_limit("The covariates take {} columns", width, MAX_COVARIATE_COLUMNS, "Use fewer.")
    pairs = _pairs(paired, in_first, subjects)
    return Design((order[0], order[1]), in_first, pairs, columns, as_flag("equal_var", equal_var))


def _check_same_index(arguments: Mapping[str, Any]) -> None:
    """Rows are matched by position, which pandas users would not expect of shuffled ones."""
    indexes = {
        name: value.index.tolist()
        for name, value in arguments.items()
        if hasattr(getattr(value, "index", None), "tolist")
    }
    for name, index in indexes.items():
        lead = next(iter(indexes))
        if index != indexes[lead] and set(index) == set(indexes[lead]):
            raise ValueError(
                f"{lead} and {name} have their rows in different orders. "
                "Put both in the order of the networks."
            )


def _column(values: Any, name: str, subjects: Names) -> list[Any]:
    """One value for each network, with none missing."""
    if isinstance(values, str | Mapping) or np.ndim(values) != 1:
        raise TypeError(f"{name} must be a sequence with one value for each network.")
    if len(values) != len(subjects):
        raise ValueError(f"{name} has {len(values):,} values for {len(subjects):,} networks.")
    cells = values.tolist() if isinstance(values, np.ndarray) else list(values)
    lacking = [subject for subject, cell in zip(subjects, cells, strict=True) if _is_missing(cell)]
    if lacking:
        raise ValueError(
            f"{name} has no value for {listing(lacking)}. Fill it in, or leave those subjects out."
        )
    is_category = str(getattr(values, "dtype", "")) == "category"
    return [str(cell) for cell in cells] if is_category else cells


def _is_missing(cell: Any) -> bool:
    # NaN and NaT differ from themselves; pandas' NA does not even answer with a truth value.
    same = cell == cell
    return cell is None or not isinstance(same, bool | np.bool_) or not same


def _named_columns(covariates: Any) -> dict[str, Any]:
    if covariates is None:
        return {}
    if is_frame(covariates):
        return {str(name): covariates[name] for name in covariates.columns}
    if isinstance(covariates, Mapping):
        return {str(name): values for name, values in covariates.items()}
    if np.ndim(covariates) == 2:
        columns = np.array(covariates, object).T
        return {f"covariate {k + 1}": column for k, column in enumerate(columns)}
    return {str(getattr(covariates, "name", None) or "covariate"): covariates}


def _encode(cells: list[Any], name: str, subjects: Names) -> Floats:
    """Numbers as one column; text as one indicator for each level but the first."""
    is_number = [isinstance(cell, numbers.Number | np.bool_) for cell in cells]
    if all(is_number):
        values = np.array(cells, np.float64)
        if np.isinf(values).any():
            subject = subjects[np.isinf(values).argmax()]
            raise ValueError(f"The covariate {name!r} is infinite for {subject!r}.")
        return values[:, None]
    if not all(isinstance(cell, str) for cell in cells):
        odd = is_number.index(False) if any(is_number) else 0
        raise TypeError(
            f"The covariate {name!r} must be all numbers or all text, "
            f"but has {cells[odd]!r} for {subjects[odd]!r}."
        )
    levels, codes = np.unique(cells, return_inverse=True)
    if len(levels) > len(cells) / 2:
        raise ValueError(
            f"The covariate {name!r} is text with {len(levels):,} different values for "
            f"{len(cells):,} networks, too many for a category. If it holds numbers, convert it."
        )
    check_limit(f"{name!r} has {{}} levels", len(levels), MAX_COVARIATE_COLUMNS, "Merge some.")
    return np.asarray(codes[:, None] == np.arange(1, len(levels)), np.float64)


def _pairs(paired: Any, in_first: Flags, subjects: Names) -> Integers | None:
    first, second = np.flatnonzero(in_first), np.flatnonzero(~in_first)
    if np.ndim(paired) == 0:
        if not as_flag("paired", paired):
            return None
        if len(first) != len(second):
            raise ValueError(
                f"Paired groups must be equally large, not {len(first):,} and {len(second):,}."
            )
        return np.array([first, second])
    people = np.array([str(each) for each in _column(paired, "paired", subjects)])
    counts = Counter(people[first].tolist()), Counter(people[second].tolist())
    odd = [each for each in counts[0] | counts[1] if not counts[0][each] == counts[1][each] == 1]
    if odd:
        raise ValueError(
            f"Each pair needs exactly one network in each group, unlike {listing(odd)}. "
            "Leave those out, or correct their ids."
        )
    return np.array([side[np.argsort(people[side])] for side in (first, second)])


def describe(design: Design, covariates: Names, n_resamples: int) -> str:
    """The opening lines of a report on two groups."""
    names = ", ".join(map(printable, covariates)) or "none"
    lines = f"Groups: {design}", f"Covariates: {names}", f"Permutations: {n_resamples:,}"
    return "\n".join(map(wrap, lines))
