"""Numbers that stand for a missing answer, declared or not."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from netkin._core.errors import listing
from netkin.io.tables.digit_codes import single_digit_codes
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
    for name, found in single_digit_codes(digits, columns).items():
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
    ordered = np.sort(column)  # Gaps come last.
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    is_new = np.ones(len(ordered), bool)  # `np.unique` would sort again, and copy twice.
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    firsts = np.flatnonzero(is_new)
    return ordered[firsts], np.diff(firsts, append=len(ordered))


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
