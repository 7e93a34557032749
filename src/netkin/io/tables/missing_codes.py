"""Numbers that stand for a missing answer, declared or not."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from netkin._core.errors import listing
from netkin.io.text.cells import ValueLabels
from netkin.kernels._types import Floats, Integers

_CODE = re.compile(r"-[1-9]|-?(6{2,}|7{2,}|8{2,}|9+[6-9])")
_NO_ANSWER = re.compile(
    r"refus(al|ed)|do(n.?t| not) know|no answer|not (applicable|answered|asked)|missing"
    r"|prefer not to (say|answer)",
    re.IGNORECASE,
)


def blank_missing_codes(
    columns: Mapping[str, Floats], codes: Sequence[float], only_in: Sequence[str]
) -> dict[str, Floats]:
    """Set declared codes to NaN: in the columns named, or else wherever they cannot be answers."""
    blanked, doubtful = dict(columns), []
    for name, column in columns.items():
        if not codes or (only_in and name not in only_in):
            continue
        is_code = np.isin(column, codes)
        blanked[name] = answers = np.where(is_code, np.nan, column)
        low, high = (
            np.fmin.reduce(answers, initial=np.inf),
            np.fmax.reduce(answers, initial=-np.inf),
        )
        if not only_in and ((column[is_code] > low) & (column[is_code] < high)).any():
            doubtful.append(name)
    if doubtful:
        raise ValueError(
            f"The missing-value codes lie among the answers in {listing(doubtful)}. "
            "Name the columns that use the codes with --codes-in."
        )
    return blanked


def refuse_missing_codes(
    columns: Mapping[str, Floats], value_labels: Mapping[str, ValueLabels]
) -> None:
    """Stop at values like 99 or -9 that stand out from their column's scale, or are labelled so."""
    distinct, suspects, digits = {}, {}, {}
    for name, column in columns.items():
        values, counts = _tally(column)
        labelled = [x for x, y in value_labels.get(name, {}).items() if _NO_ANSWER.fullmatch(y)]
        distinct[name] = values
        suspects[name] = outlying_codes(values) + [int(x) for x in labelled if x in values]
        if len(values) <= 10 and np.isin(values, range(10)).all():
            digits[name] = np.bincount(values.astype(np.int64), counts, 10).astype(np.int64)
    for name, found in _single_digit_codes(digits).items():
        suspects[name] += found
    coded = [name for name, found in suspects.items() if found]
    if coded:
        codes = sorted({code for found in suspects.values() for code in found})
        typed = " ".join(map(str, codes))
        honest = any(np.isin(codes, distinct[name]).any() for name in distinct.keys() - set(coded))
        raise ValueError(
            f"Values that look like codes for missing answers ({typed}) are in {listing(coded)}. "
            f"Give --missing-codes {typed}{' and --codes-in those columns' * honest} if they are, "
            "or --no-code-check if they are answers."
        )


def _tally(column: Floats) -> tuple[Floats, Integers]:
    """The distinct values in rising order, and their counts."""
    values, counts = np.unique(column, return_counts=True)
    return values[~np.isnan(values)], counts[~np.isnan(values)]


def outlying_codes(distinct: Floats) -> list[int]:
    """Those of a column's sorted distinct values that look like codes, far from the others."""
    whole = distinct[distinct == np.floor(distinct)]
    codes = [int(value) for value in whole if _CODE.fullmatch(str(int(value)))]
    answers = distinct[~np.isin(distinct, codes)]
    if len(answers) < 2:
        return []
    low, high = answers[0], answers[-1]
    # Negative numbers that mirror the positive ones, as on a scale from -3 to 3, are answers.
    run = next(k for k in range(10) if -k - 1 not in codes)
    if run and (run == high or (low <= 0 and run > 1 and (high - 1) / 2 <= run <= high + 2)):
        low = min(low, -run)
    reach = high - low
    return [
        code
        for code in codes
        if code > high + reach or code < 0 <= low or (code <= -7 and code < low - reach / 2)
    ]


def _single_digit_codes(counts: dict[str, Integers]) -> dict[str, list[int]]:
    """Find 7, 8 or 9 beyond a shorter scale, from each column's counts of 0 to 9.

    A true tail fades ever faster, whereas codes follow a gap, or a cliff and then level off. They
    are rare, so the columns that have such a thin tail are judged together.
    """
    found: dict[str, list[int]] = {}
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
