"""A rare 7, 8 or 9 beyond a shorter scale, as the European Social Survey codes no answer."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from netkin.kernels._types import Floats, Integers

Counts = Mapping[str, Integers]  # By column, how often it has each of 0 to 9.
Codes = dict[str, list[int]]

_RARE = 0.05  # The share of a column's answers.
_FEWEST_IN_A_BLOCK = 5


def single_digit_codes(counts: Counts, columns: Mapping[str, Floats]) -> Codes:
    """The suspect values of each column that has any."""
    found = _beyond_own_scale(counts)
    # A column with a 0 may be a count, whose tail no other column tells anything about.
    items = {name: each for name, each in counts.items() if not each[0]}
    for top in range(4, 9):
        for name, codes in _beyond_shared_scale(items, columns, top).items():
            found[name] = sorted({*codes, *found.get(name, ())})
    return found


def _beyond_shared_scale(counts: Counts, columns: Mapping[str, Floats], top: int) -> Codes:
    """Codes that show only because the items together end at `top`."""
    first_code = max(top + 1, 7)
    fitting = {
        name: each.copy()
        for name, each in counts.items()
        if not each[top + 1 : first_code].any() and each[first_code:].sum() < _RARE * each.sum()
    }
    suspects = [name for name, each in fitting.items() if each[first_code:].any()]
    refusers = _count_refusers([columns[name] for name in suspects], top)
    for name in suspects:
        fitting[name][top + 1] -= refusers
    if not suspects or not _end_at(fitting.values(), top):
        return {}
    without_refusers = {**counts, **fitting}
    return {
        name: [code for code in range(first_code, 10) if counts[name][code]]
        for name in suspects
        if not _is_of_longer_scale(name, without_refusers, top)
    }


def _end_at(items: Iterable[Integers], top: int) -> bool:
    """Whether the value after the top is too rare for an answer, or comes in the wrong items."""
    pairs = sorted(((_continued(each, top + 1), each[top + 1]) for each in items), reverse=True)
    expected, observed = np.cumsum(pairs, axis=0).T  # The items nearest to the top come first.
    # Where people shun the ends of a scale, its last point still gets a fifth of `expected`.
    if (observed + np.sqrt(observed) + 1.5 < expected / 10).any():
        return True
    # An answer is rarer still in the items far from the top, whereas a refusal is not.
    half = (len(pairs) - 1) // 2
    due = observed[-1] * (1.0 - expected[half] / max(expected[-1], 1.0))
    is_level = observed[-1] - observed[half] > 1.5 * due + 2 * np.sqrt(due) + 3
    return bool(is_level and observed[half] < expected[half] / 2)


def _is_of_longer_scale(name: str, counts: Counts, top: int) -> bool:
    """Whether an item's own questionnaire, such as swls1 to swls5, goes on beyond the top."""
    family = [each for other, each in counts.items() if _stem(other) == _stem(name)]
    going_on = sum(bool(each[top + 1]) for each in family)
    return going_on >= max(2, len(family) / 3) and not _end_at(family, top)


def _stem(name: str) -> str:
    return re.sub(r"\d+\D?$", "", name)


def _count_refusers(columns: list[Floats], top: int) -> int:
    """People beyond the top in a whole block of items, who tell nothing about its scale."""
    if len(columns) < _FEWEST_IN_A_BLOCK:
        return 0
    rows = np.flatnonzero(columns[0] == top + 1)
    for column in columns[1:]:
        rows = rows[column[rows] == top + 1]
    return len(rows)


def _beyond_own_scale(counts: Counts) -> Codes:
    """Codes that show in the counts of their own columns.

    A true tail fades ever faster, whereas codes follow a gap, or a cliff and then level off. They
    are rare, so the columns that have such a thin tail are judged together.
    """
    found: Codes = {}
    for edge in (6, 7, 8):
        thin = {
            name: each
            for name, each in counts.items()
            if name not in found and each[max(edge, 7) :].any()
            if each[edge:].sum() < 0.1 * each.sum()
        }
        if thin and _is_cliff(np.sum(list(thin.values()), axis=0), edge):
            for name, each in thin.items():
                found[name] = [code for code in range(max(edge, 7), 10) if each[code]]
    for name, each in counts.items():
        answers = np.flatnonzero(each[:8])
        if len(answers) > 1 and each[8:].any() and not each[(top := answers[-1]) + 1]:
            is_far = top <= 4 and each[top] >= 8
            if is_far or _continued(each, top + 1) >= (20 if each[top + 2] else 10):
                found.setdefault(name, [code for code in (8, 9) if each[code]])
    return found


def _is_cliff(counts: Integers, edge: int) -> bool:
    """Whether the counts drop at `edge` by more than a tail does, allowing for chance."""
    at, beyond, expected = counts[edge], counts[edge + 1 :].sum(), _continued(counts, edge)
    # A tail that halves at each step has twice the square of `at` here.
    around = np.trim_zeros(counts[:edge])[-1] * beyond * (beyond >= 3)
    return bool(
        around > 4 * (at + 2 * np.sqrt(at) + 3) ** 2
        or (around > 4 * (at + 1) ** 2 and expected >= 20 and at < expected / 5)
        or (edge == 7 and expected >= 40 and at < expected / 12)
    )


def _continued(counts: Integers, value: int) -> float:
    """How often a value would occur if the counts went on fading as before."""
    return float(counts[value - 1] * min(1.0, counts[value - 1] / (counts[value - 2] + 1)))
