"""Columns of numbers that are no answers: identifiers, survey weights and records."""

import re
from collections.abc import Sequence

import numpy as np

from netkin.io.text.names import bare_name
from netkin.kernels._types import Floats, Integers

_IDENTIFIER = re.compile(
    r"(?i:(.*[ _.])?id(no|nr)?|p?pid|unnamed: \d+"
    r"|(subj(ect)?|participant|respondent|response|person|case|user|record)"
    r"[ _.]?(id|no|nr|number)?)"
    r"|.*[a-z]I[Dd]"
)
_WEIGHT = re.compile(r"(.*[ _.])?(wgt|wt)|.*wght|(d|p|an|survey[ _.]?|sampling[ _.]?)weight", re.I)
_QUALTRICS = (
    "startdate enddate status ipaddress progress durationinseconds finished recordeddate "
    "responseid recipientlastname recipientfirstname recipientemail externalreference "
    "locationlatitude locationlongitude distributionchannel userlanguage qrecaptchascore"
)
_ROWS_IN_ORDER = 12  # Fewer can rise by chance.
_ROWS_ALL_DIFFERENT = 50


def named_as_no_answer(names: Sequence[str]) -> dict[str, str]:
    """The columns whose names show that they hold no answers, and what they hold."""
    records = [name for name in names if bare_name(name) in _QUALTRICS.split()]
    # On its own, "progress" or "status" may well be an item.
    found = dict.fromkeys(records if len(records) > 3 else [], "survey record")
    for name in names:
        if _IDENTIFIER.fullmatch(name):
            found[name] = "identifier"
        elif _WEIGHT.fullmatch(name):
            found[name] = "survey weight"
        elif re.fullmatch(r"\(column \d+\)", name):
            found[name] = "no name"
    return found


def is_numbering(column: Floats, members: Sequence[Integers], name: str) -> bool:
    """Whether a column numbers the people of each group, given by their rows."""
    head = column[members[0][:200]].tolist()
    if len(set(head)) < len(head) or any(value % 1 > 0 for value in head):
        return False
    groups = [values[~np.isnan(values)] for values in map(column.take, members)]
    if any((rows % 1).any() or len(np.unique(rows)) < len(rows) for rows in groups):
        return False
    everyone = np.concatenate(groups)
    if len(everyone) < _ROWS_IN_ORDER + len(groups):
        return False
    in_order = all((np.diff(rows) > 0).all() or (np.diff(rows) < 0).all() for rows in groups)
    is_large = max(map(len, groups)) >= _ROWS_ALL_DIFFERENT
    if in_order or np.ptp(everyone) < len(everyone) * (3 if is_large else 1):
        return max(map(len, groups)) >= _ROWS_IN_ORDER / 2
    if is_large:
        raise ValueError(
            f"Column {name!r} has another whole number for each person. If it is an identifier, "
            "give it to --exclude; if it holds answers, name it in full with --items."
        )
    return False
