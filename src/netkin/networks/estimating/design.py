"""From the users' groups and their study's design to checked samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin._core.arrays import is_frame
from netkin._core.columns import as_labels, set_aside, shared_codes
from netkin._core.errors import listing
from netkin._core.options import as_choice, as_flag
from netkin._core.samples import Sample, as_sample, matched
from netkin.kernels._types import Flags, Integers
from netkin.networks.correlating.covariates import adjusted, covariate_tables
from netkin.networks.correlating.tables import is_ordinal
from netkin.networks.estimating.estimator import Estimator

NULLS = ("auto", "permutation", "latent", "model")


@dataclass(frozen=True)
class Groups:
    """Groups' usable rows over the same columns, and how they may be exchanged."""

    samples: tuple[Sample, ...]  # if paired, row i of each is one person
    paired: bool
    standardize: bool
    null: str
    strata: tuple[Integers, ...] | None = None  # by group: each row's stratum
    notes: tuple[str, ...] = ()

    @property
    def n_covariates(self) -> int:
        """The most columns that were regressed out of a group."""
        return max(sample.n_covariates for sample in self.samples)

    def select(self, indices: Sequence[int]) -> Groups:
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
    roles = {"id": id, "strata": strata, "covariates": covariates}
    wanted = {role: as_labels(role, value) for role, value in roles.items()}
    paired = as_flag("paired", paired) or bool(wanted["id"])
    _check_options(estimator, wanted, paired, as_flag("standardize", standardize), null)

    parts = [set_aside(table, name, wanted) for table, name in zip(tables, names, strict=True)]
    aside = [columns for _, columns in parts]
    samples = [as_sample(items, name) for (items, _), name in zip(parts, names, strict=True)]
    lead = next((sample for sample in samples if sample.columns), samples[0])
    samples = [_named_as(matched(sample, lead), lead) for sample in samples]
    keep = [sample.is_usable(estimator.missing) for sample in samples]
    if wanted["covariates"]:
        controls = covariate_tables(aside, wanted["covariates"], [len(each) for each in keep])
        keep = [k & ~np.isnan(c).any(axis=1) for k, c in zip(keep, controls, strict=True)]
    notes = []
    codes = _strata(aside, wanted["strata"])
    if codes:
        keep = [usable & (code >= 0) for usable, code in zip(keep, codes, strict=True)]
    if wanted["id"]:
        rows = _match_by_id([columns[wanted["id"][0]] for columns in aside], keep, names)
        notes.append(
            f"Rows were matched by {wanted['id'][0]!r}: {len(rows[0]):,} people have a usable "
            "row in every group, and all other rows were dropped."
        )
    elif paired:
        _check_pairing(tables, names)
        rows = [np.flatnonzero(np.logical_and.reduce(keep))] * len(keep)
    else:
        rows = [np.flatnonzero(usable) for usable in keep]

    samples = [_kept(*each, estimator) for each in zip(samples, rows, strict=True)]
    if estimator.correlation == "polychoric":
        ordinal = np.logical_and.reduce([is_ordinal(sample.values) for sample in samples])
        samples = [replace(sample, ordinal=ordinal) for sample in samples]
        if not ordinal.all():
            notes.append(
                f"Columns {samples[0].list_columns(~ordinal)} count as continuous, as they have "
                "fractions or over seven distinct values: their correlations are polyserial or "
                "Pearson's."
            )
    if wanted["covariates"]:
        samples = [adjusted(s, c[r]) for s, c, r in zip(samples, controls, rows, strict=True)]
        notes.append(f"Regressed out within each group: {listing(wanted['covariates'])}.")
    kept_codes = tuple(code[each] for code, each in zip(codes, rows, strict=False)) or None
    return Groups(tuple(samples), paired, bool(standardize), null, kept_codes, tuple(notes))


def _check_options(
    estimator: Estimator,
    wanted: dict[str, tuple[str, ...]],
    paired: bool,
    standardize: bool,
    null: str,
) -> None:
    as_choice("null", null, NULLS)
    if null == "model" and estimator.model != "ising":
        raise ValueError("null='model' is for model='ising'. Use null='auto'.")
    if null == "latent" and estimator.model == "ising":
        raise ValueError("An Ising network has no latent scale. Use null='auto'.")
    if null in ("latent", "model") and not standardize:
        raise ValueError(f"standardize=False permutes raw rows, so it rules out null={null!r}.")
    if len(wanted["id"]) > 1:
        raise ValueError(f"id must be one column, not {listing(wanted['id'])}.")
    if paired and wanted["strata"]:
        raise ValueError("Paired rows only move within a person, so leave out strata.")
    if estimator.model == "ising" and wanted["covariates"]:
        raise ValueError(
            "Covariates cannot be regressed out of an Ising network's 0/1 answers. Use them as "
            "strata, or as nodes, or use correlation='polychoric'."
        )


def _named_as(sample: Sample, lead: Sample) -> Sample:
    # A copy would have to scan its values again.
    return sample if sample.columns == lead.columns else replace(sample, columns=lead.columns)


def _kept(sample: Sample, rows: Integers, estimator: Estimator) -> Sample:
    """The sample's `rows`, in that order."""
    keep = np.zeros(len(sample.values), np.bool_)
    keep[rows] = True
    usable = estimator.usable_rows(sample, keep)
    in_order = (rows[1:] > rows[:-1]).all()
    return usable if in_order else replace(usable, values=sample.values[rows])


def _strata(aside: list[dict[str, NDArray[Any]]], labels: tuple[str, ...]) -> list[Integers]:
    """One code for each combination of the columns' values, and -1 where one is missing."""
    if not labels:
        return []
    by_label = [shared_codes([columns[label] for columns in aside])[0] for label in labels]
    pooled = np.array([np.concatenate(codes) for codes in by_label])
    combined = np.unique(pooled, axis=1, return_inverse=True)[1].ravel()
    ends = np.cumsum([len(codes) for codes in by_label[0]])
    return np.split(np.where((pooled < 0).any(axis=0), -1, combined), ends[:-1])


def _match_by_id(
    columns: list[NDArray[Any]], keep: list[Flags], names: Sequence[str]
) -> list[Integers]:
    """Each group's rows for the people with a usable row in all, in the first group's order."""
    codes, ids = shared_codes(columns)
    shown = [int(each) if isinstance(each, float) and each.is_integer() else each for each in ids]
    row_of = np.full((len(codes), len(ids)), -1)
    for group, (code, usable, name) in enumerate(zip(codes, keep, names, strict=True)):
        repeated = np.flatnonzero(np.bincount(code[code >= 0]) > 1)
        if len(repeated):
            raise ValueError(
                f"{name} has several rows for the ids {listing(shown[each] for each in repeated)}. "
                "A paired design needs one row per person in each group."
            )
        rows = np.flatnonzero(usable & (code >= 0))
        row_of[group, code[rows]] = rows
    if not set(codes[0].tolist()).intersection(*(code.tolist() for code in codes[1:])) - {-1}:
        examples = "; ".join(
            f"{name} has {listing(shown[each] for each in code[code >= 0][:2])}"
            for name, code in zip(names[:3], codes, strict=False)
        )
        raise ValueError(f"No id occurs in every group: {examples}. Are they written alike?")
    return list(row_of[:, (row_of >= 0).all(axis=0)])


def _check_pairing(tables: Sequence[Any], names: Sequence[str]) -> None:
    indexes = [list(getattr(each, "index", ())) if is_frame(each) else [] for each in tables]
    for table, index, name in zip(tables[1:], indexes[1:], names[1:], strict=True):
        if len(table) != len(tables[0]):
            raise ValueError(
                f"paired=True needs one row per person in each group, but {names[0]} has "
                f"{len(tables[0]):,} rows and {name} has {len(table):,}. Match them with id=."
            )
        # Either the labels or the positions could be the people, so neither is assumed.
        if index != indexes[0] and set(index) == set(indexes[0]):
            raise ValueError(
                f"{names[0]} and {name} have the same index labels in another order, and rows are "
                "paired by position. Pass y.loc[x.index] to pair by label, or reset both indexes."
            )
