"""Numbers that are not answers: identifiers, survey weights, and codes for missing values."""

import re
from collections.abc import Sequence

import numpy as np

from netkin._core.errors import listing
from netkin.kernels._types import Floats, Integers

_IDENTIFIER_OR_WEIGHT = re.compile(
    r"(.*[ _.])?(id(no|nr)?|wgt|wt)|(subject|participant|respondent|case|user)id"
    r"|.*wght|(d|p|an)weight",
    re.IGNORECASE,
)
_ROWS_TO_JUDGE = 50
_CODE = re.compile(r"-[1-9]|-?(6{2,}|7{2,}|8{2,}|9+[6-9])")


def refuse_identifiers(groups: Sequence[Floats], names: Sequence[str]) -> None:
    """Stop at columns named like an identifier or a weight, or that number the people."""
    found = [
        name
        for position, name in enumerate(names)
        if _IDENTIFIER_OR_WEIGHT.fullmatch(name)
        or all(_is_numbering(rows[:, position]) for rows in groups)
    ]
    if found:
        raise ValueError(
            f"Columns that look like identifiers or weights, not answers: {listing(found)}. "
            "Leave them out with --exclude, or name the variables to use with --items."
        )


def _is_numbering(column: Floats) -> bool:
    column = column[~np.isnan(column)]
    return len(np.unique(column)) == len(column) >= _ROWS_TO_JUDGE and not (column % 1).any()


def blank_missing_codes(
    values: Floats, names: Sequence[str], codes: Sequence[float], only_in: Sequence[str]
) -> None:
    """Set declared codes to NaN: in the columns named, or else wherever they cannot be answers."""
    doubtful = []
    for name, column in zip(names, values.T, strict=True):
        is_code = np.isin(column, codes)
        if (only_in and name not in only_in) or not is_code.any():
            continue
        answers = column[~is_code & ~np.isnan(column)]
        low, high = answers.min(initial=np.inf), answers.max(initial=-np.inf)
        if not only_in and ((column[is_code] > low) & (column[is_code] < high)).any():
            doubtful.append(name)
        column[is_code] = np.nan
    if doubtful:
        raise ValueError(
            f"The missing-value codes lie among the answers in {listing(doubtful)}. "
            "Name the columns that use the codes with --codes-in."
        )


def refuse_missing_codes(values: Floats, names: Sequence[str]) -> None:
    """Stop at values like 99 or -9 that stand out from their column's scale."""
    distinct = [np.unique(column[np.isfinite(column)]) for column in values.T]
    suspects = {name: outlying_codes(each) for name, each in zip(names, distinct, strict=True)}
    digits = {
        name: np.bincount(column[~np.isnan(column)].astype(np.int64), minlength=10)
        for name, column, each in zip(names, values.T, distinct, strict=True)
        if np.isin(each, range(10)).all()
    }
    for name, codes_found in _single_digit_codes(digits).items():
        suspects[name] += codes_found
    columns = [name for name, found in suspects.items() if found]
    if columns:
        codes = " ".join(map(str, sorted({code for found in suspects.values() for code in found})))
        raise ValueError(
            f"Values that look like codes for missing answers ({codes}) are in {listing(columns)}. "
            f"Give --missing-codes {codes} if they are, or --no-code-check if they are answers."
        )


def outlying_codes(distinct: Floats) -> list[int]:
    """Those of a column's sorted distinct values that look like codes, far from the others."""
    whole = distinct[distinct % 1 == 0]
    codes = [int(value) for value in whole if _CODE.fullmatch(str(int(value)))]
    answers = distinct[~np.isin(distinct, codes)]
    if len(answers) < 2:
        return []
    low, high = answers[0], answers[-1]
    reach = high - low
    # Negative numbers that mirror the positive ones, as on a scale from -3 to 3, are answers.
    signed = low < 0 or (-1 in codes and (-2 in codes or high <= 1) and min(codes) >= -high - 2)
    return [
        code
        for code in codes
        if code > high + reach or (code < 0 and not signed) or code < min(low - reach, -9)
    ]


def _single_digit_codes(counts: dict[str, Integers]) -> dict[str, list[int]]:
    """Find 7, 8 or 9 beyond a shorter scale, from each column's counts of 0 to 9.

    A true tail fades ever faster, whereas codes follow a cliff and then level off. They are
    rare, so the columns that have such a thin tail are judged together.
    """
    found: dict[str, list[int]] = {}
    for edge in (6, 7, 8):
        thin = {
            name: each
            for name, each in counts.items()
            if name not in found and each[edge + 1 :].any() and each[edge:].sum() < 0.1 * each.sum()
        }
        pooled = sum(thin.values(), np.zeros(10))
        beyond = pooled[edge + 1 :].sum()
        if beyond >= 3 and np.trim_zeros(pooled[:edge])[-1] * beyond > 4 * (pooled[edge] + 1) ** 2:
            for name, each in thin.items():
                found[name] = [code for code in range(max(edge, 7), 10) if each[code]]
    return found
