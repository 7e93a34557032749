"""Which rows belong to which group."""

from collections.abc import Mapping, Sequence
from typing import Any

from netkin._core.errors import listing, warn
from netkin.io.text.cells import ValueLabels, as_text
from netkin.io.text.names import fold, suggestion, tidy_label
from netkin.io.text.numbers import MISSING_WORDS
from netkin.networks.comparing.splitting import check_group_count, in_order


def count_labels(labels: Any) -> dict[str, int]:
    """A column's rows for each label that it has."""
    return {label: count for label, count in labels.value_counts(sort=False).items() if count}


def choose_groups(counts: Mapping[str, int], by: str, typed: Sequence[str] | None) -> list[str]:
    """The labels that were typed, in that order; or else all, sorted. There are two or more."""
    asked = {fold(tidy_label(name)) for name in typed or ()}
    # "NA" is no label, unless the user says so: it is also Namibia.
    present = [each for each in counts if fold(each) not in MISSING_WORDS - asked]
    wanted = typed or in_order(present)
    check_group_count(wanted, "--groups" if typed else f"the column {by!r}")
    chosen = []
    for name in wanted:
        matches = [each for each in present if _letters(each) == _letters(tidy_label(name))]
        if not matches:
            raise ValueError(
                f"Column {by!r} has no group {name!r}.{suggestion(name, present)} "
                f"Its groups are {listing(present)}."
            )
        if len(matches) > 1 and not set(matches) <= set(typed or ()):
            raise ValueError(
                f"Column {by!r} has the labels {listing(matches)}, which differ only in case or "
                "spacing. If they are one group, give --merge-labels; if two, name both with "
                "--groups."
            )
        chosen.append(matches[0] if len(matches) == 1 else name)
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"--groups must name different groups, not {listing(chosen)}.")
    unlabelled = sum(counts.values()) - sum(counts[each] for each in present)
    if unlabelled:
        warn(f"Rows that have no value in {by!r} were left out: {unlabelled:,}.")
    return chosen


def _letters(label: str) -> str:
    return fold(label).replace(" ", "")


def merged_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """For each label, the commonest of those that differ from it only in case or spacing."""
    spellings: dict[str, str] = {}
    for label in sorted(counts, key=lambda each: (-counts[each], each)):
        spellings.setdefault(_letters(label), label)
    return {label: spellings[_letters(label)] for label in counts}


def typed_labels(
    typed: Sequence[str] | None, labels: Any, value_labels: ValueLabels | None
) -> list[str] | None:
    """Groups may be typed by their value labels or by their codes."""
    present = set(labels.unique())
    named = {as_text(code): tidy_label(label) for code, label in (value_labels or {}).items()}
    known = {
        code: label for code, label in named.items() if label in present and code not in present
    }
    return [known.get(each, each) for each in typed] if typed else None


def as_categories(labels: Any) -> Any:
    """A column of labels, with gaps for missing ones."""
    spellings: dict[str, str] = {}
    for label in labels.unique():
        if fold(label) not in MISSING_WORDS and spellings.setdefault(fold(label), label) != label:
            raise ValueError(
                f"Column {labels.name!r} has {spellings[fold(label)]!r} and {label!r}, which "
                "differ only in case. Give --merge-labels if they are one, or else rename one."
            )
    return with_gaps(labels)


def with_gaps(labels: Any) -> Any:
    """Labels as objects, with NaN for those that mean a missing value."""
    gaps = [label for label in labels.unique() if fold(label) in MISSING_WORDS]
    return labels.astype(object).mask(labels.isin(gaps))
