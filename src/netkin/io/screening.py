"""Numbers that are not answers: identifiers, and codes for missing values."""

import re
from collections.abc import Sequence

import numpy as np

from netkin._core.errors import listing
from netkin.kernels._types import Floats

_IDENTIFIER = re.compile(r"(.*[ _.])?id(no|nr)?|(subject|participant|respondent|case|user)id", re.I)
_ROWS_TO_JUDGE = 50
_CODE = re.compile(r"-[1-9]|-?(6{2,}|7{2,}|8{2,}|9+[6-9])")


def refuse_identifiers(groups: Sequence[Floats], names: Sequence[str]) -> None:
    """Stop at columns named like an identifier, or that number the people of each group."""
    found = [
        name
        for position, name in enumerate(names)
        if _IDENTIFIER.fullmatch(name) or all(_is_numbering(rows[:, position]) for rows in groups)
    ]
    if found:
        raise ValueError(
            f"Columns that look like identifiers, not answers: {listing(found)}. "
            "Leave them out with --exclude, or name the variables to use with --items."
        )


def _is_numbering(column: Floats) -> bool:
    column = column[~np.isnan(column)]
    return len(np.unique(column)) == len(column) >= _ROWS_TO_JUDGE and not (column % 1).any()


def refuse_missing_codes(values: Floats, names: Sequence[str]) -> None:
    """Stop at values like 99 or -9 that stand out from their column's scale."""
    distinct = [np.unique(column[np.isfinite(column)]) for column in values.T]
    suspects = {name: _outlying_codes(each) for name, each in zip(names, distinct, strict=True)}
    scales = [k for k, each in enumerate(distinct) if np.isin(each, range(11)).all()]
    for code in _single_digit_codes(values[:, scales]):
        for position in scales:
            if code in distinct[position]:
                suspects[names[position]].append(code)
    columns = [name for name, found in suspects.items() if found]
    if columns:
        codes = " ".join(map(str, sorted({code for found in suspects.values() for code in found})))
        raise ValueError(
            f"Values that look like codes for missing answers ({codes}) are in {listing(columns)}. "
            f"Give --missing-codes {codes} if they are, or --no-code-check if they are answers."
        )


def _outlying_codes(distinct: Floats) -> list[int]:
    whole = distinct[distinct % 1 == 0]
    codes = [int(value) for value in whole if _CODE.fullmatch(str(int(value)))]
    answers = distinct[~np.isin(distinct, codes)]
    if len(answers) < 2:
        return []
    low, high = answers[0], answers[-1]
    reach = high - low
    # Negative numbers that mirror the positive ones, as on a scale from -3 to 3, are answers.
    signed = low < 0 or (-1 in codes and (-2 in codes or high <= 2) and min(codes) >= -high - 2)
    return [
        code
        for code in codes
        if code > high + reach or (code < 0 and not signed) or code < min(low - reach, -9)
    ]


def _single_digit_codes(scales: Floats) -> list[int]:
    """7, 8 and 9 beyond a shorter scale: rare, yet not fading out as a true tail does."""
    counts = np.bincount(scales[~np.isnan(scales)].astype(np.int64), minlength=11)
    beyond = counts[8] + counts[9]
    if counts[10] or beyond < 3 or beyond > 0.1 * counts.sum():
        return []
    if counts[7] >= counts[8] and 2 * counts[8] >= counts[9]:
        return []
    seven_is_an_answer = counts[7] > 0.1 * counts[6] > 0 and counts[7] > beyond
    return [code for code in (7, 8, 9) if counts[code] and not (code == 7 and seven_is_an_answer)]
