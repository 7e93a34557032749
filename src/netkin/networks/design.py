"""From the users' groups and their study's design to checked samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netkin._core.arrays import is_frame
from netkin._core.options import as_choice, as_flag
from netkin._core.samples import Sample, as_sample, matched
from netkin.kernels._types import Integers
from netkin.networks.estimation import Estimator


@dataclass(frozen=True)
class Groups:
    """Groups' usable rows over the same columns, and how they may be exchanged."""

    samples: tuple[Sample, ...]
    paired: bool
    standardize: bool
    null: str
    strata: tuple[Integers, ...] | None = None
    notes: tuple[str, ...] = ()

    def select(self, indices: Sequence[int]) -> "Groups":
        """Some of the groups, in the given order."""
        strata = self.strata and tuple(self.strata[index] for index in indices)
        return replace(self, samples=tuple(self.samples[i] for i in indices), strata=strata)


def checked_groups(
    tables: Sequence[Any],
    names: Sequence[str],
    estimator: Estimator,
    *,
    paired: bool = False,
    id: Any = None,
    strata: Any = None,
    covariates: Any = None,
    standardize: bool = True,
    null: str = "auto",
) -> Groups:
    """Check the groups, which messages call `names`, and the options of the design."""
    paired, standardize = as_flag("paired", paired), as_flag("standardize", standardize)
    as_choice("null", null, ("auto", "permutation"))
    if not (id is None and strata is None and covariates is None):
        raise NotImplementedError("id, strata and covariates")
    samples = [as_sample(table, name) for table, name in zip(tables, names, strict=True)]
    lead = next((sample for sample in samples if sample.columns), samples[0])
    samples = [replace(matched(sample, lead), columns=lead.columns) for sample in samples]
    keep = [sample.is_complete() for sample in samples]
    if paired:
        for table, name in zip(tables[1:], names[1:], strict=True):
            _check_pairing(tables[0], table, [names[0], name])
        keep = [np.logical_and.reduce(keep)] * len(keep)
    return Groups(tuple(map(estimator.usable_rows, samples, keep)), paired, standardize, null)


def _check_pairing(x: Any, y: Any, names: list[str]) -> None:
    if len(x) != len(y):
        raise ValueError(
            f"paired=True needs one row per person in each group, but {names[0]} has "
            f"{len(x):,} rows and {names[1]} has {len(y):,}."
        )
    # Either the labels or the positions could be the people, so neither is assumed.
    ours, theirs = (list(getattr(each, "index", ())) if is_frame(each) else [] for each in (x, y))
    if ours != theirs and set(ours) == set(theirs):
        raise ValueError(
            f"{names[0]} and {names[1]} have the same index labels in another order, and rows "
            "are paired by position. Pass y.loc[x.index] to pair by label, or reset both indexes."
        )
