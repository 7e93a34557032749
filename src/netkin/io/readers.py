"""The readers as Python functions. The commands use the same code, with the same options."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from netkin._core.errors import import_extra, warn
from netkin._core.limits import MAX_NODES
from netkin._core.options import as_count, as_flag
from netkin.io.networks.loading import Networks, load_networks
from netkin.io.networks.records import Reading
from netkin.io.surveys.loading import Selection, Survey, load_survey
from netkin.io.surveys.words import count_words
from netkin.io.tables.footers import read_rows
from netkin.io.tables.groups import with_gaps
from netkin.io.tables.opening import known_names, only_table, open_tables
from netkin.io.text.cells import ROW_NAMES, as_labels, as_text
from netkin.io.text.names import expand
from netkin.io.text.numbers import parse_numbers

type File = str | os.PathLike[str]
type Typed = str | Sequence[str]

_WAY_OUT = "Correct the cells, or choose other --columns."
_KEYWORDS = {
    "--no-code-check": "check_codes=False",
    "--merge-labels": "merge_labels=True",
    "--undirected": "directed=False",
    "--directed": "directed=True",
    "--nodes": "n_nodes=",
}


def read_table(
    path: File,
    *,
    columns: Typed = (),
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Any:
    """Read a CSV, TSV, Excel, SPSS, Stata, rds or Parquet file into a pandas frame.

    Columns of numbers become floats, and others text. Declared missing values become NaN; only
    `read_survey` looks for undeclared ones. Row names become the index, unless they are numbers.

    Parameters
    ----------
    columns
        Names, ranges such as "a1:a9", or patterns such as "bdi*". By default, all.
    sheet
        Which of a workbook's sheets, if several hold a table.
    decimal, encoding
        "." or ","; and a text file's encoding. By default, as the file shows.
    """
    typed = _names(columns)
    with _as_keywords():
        tables = open_tables(Path(path), known_names(typed), _names(sheet), encoding)
        table = only_table(tables, None, Path(path))
        names = list(expand(table.columns, typed, table.source)) or table.columns
        cells = read_rows(table, names)[names]
        words = {x: own for x, own in cells.items() if count_words([own], {}) is not None}
        numeric = cells.drop(columns=list(words))
        numbers = parse_numbers(numeric, _decimal(decimal), table.source, way_out=_WAY_OUT)
    found = dict(zip(numeric, numbers, strict=True))
    frame = import_extra("pandas", "Reading files").DataFrame(
        {x: found[x] if x in found else _as_strings(words[x]) for x in names}
    )
    if ROW_NAMES in frame and ROW_NAMES not in found:
        return frame.set_index(ROW_NAMES).rename_axis(None)
    return frame.drop(columns=ROW_NAMES, errors="ignore")


def _as_strings(cells: Any) -> Any:
    """A column of words in pandas' own type. Each distinct one is converted once."""
    labels = as_labels(cells).array
    return with_gaps(labels.categories.to_series()).astype("str").array.take(labels.codes)


def read_survey(
    paths: File | Sequence[File],
    by: str | None = None,
    *,
    groups: Sequence[Any] | None = None,
    items: Typed = (),
    exclude: Typed = (),
    id: Typed = (),
    strata: Typed = (),
    covariates: Typed = (),
    grouping: str | None = None,
    sheet: Typed = (),
    answers: Sequence[str] | Sequence[Sequence[str]] | Mapping[str, float | None] = (),
    merge_labels: bool = False,
    missing_codes: float | Sequence[float] = (),
    codes_in: Typed = (),
    check_codes: bool = True,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Survey:
    """Read the groups of a survey, as `netkin compare` does.

    Identifiers and free text are left out, with a warning that names them. Numbers that look
    like codes for missing answers are an error.

    Parameters
    ----------
    paths, by
        Files as for `read_table`, and the column of groups. Without `by`, each file or each sheet
        is a group.
    groups
        Two or more labels; by default, all.
    items, exclude
        The variables, and columns to leave out: names, ranges such as "a1:a9", or patterns such as
        "bdi*". By default, the variables are all columns that no other argument names.
    id, strata, covariates, grouping
        Columns for the arguments of those names in `compare` and `compare_groups`.
    sheet, decimal, encoding
        As for `read_table`.
    answers
        For answers in words: a scale from low to high, a list of scales, or each word's number.
    merge_labels
        Whether labels that differ only in case or spacing are one.
    missing_codes, codes_in, check_codes
        Numbers that mean no answer; the columns that use them, if not all; and whether others
        that look like such codes are an error.
    """
    selection = Selection(
        by=by,
        groups=_names(groups) or None,
        items=_names(items),
        exclude=_names(exclude),
        id=_names(id),
        strata=_names(strata),
        covariates=_names(covariates),
        grouping=grouping,
        sheet=_names(sheet),
        answers=_scales(answers),
        merge_labels=as_flag("merge_labels", merge_labels),
        missing_codes=np.array(missing_codes, float).ravel().tolist(),
        codes_in=_names(codes_in),
        check_codes=as_flag("check_codes", check_codes),
        decimal=_decimal(decimal),
        encoding=encoding,
    )
    with _as_keywords():
        survey = load_survey(_paths(paths), selection)
    if survey.left_out:
        warn(survey.note)
    return survey


def read_networks(
    paths: File | Sequence[File],
    *,
    directed: bool | None = None,
    n_nodes: int | None = None,
    weight: str | None = None,
    id: str | None = None,
    variable: str | None = None,
    subject_axis: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Networks:
    """Read matrices, edge lists and stacks from files or folders, with nodes matched by name.

    An option is needed only where a file is ambiguous, and the error then names it.

    Parameters
    ----------
    directed
        False if a triangle or an edge list holds each edge once; True if it holds arcs.
    n_nodes
        The number of nodes, if an edge list lacks some.
    weight, id
        An edge list's columns of weights and of subjects, if they have unusual names.
    variable
        Which arrays or sheets; it may hold a `*`.
    subject_axis
        "first" or "last", if a stack's shape does not tell.
    decimal, encoding
        As for `read_table`.
    """
    if subject_axis not in (None, "first", "last"):
        raise ValueError(f"subject_axis must be 'first' or 'last', not {subject_axis!r}.")
    reading = Reading(
        directed=None if directed is None else as_flag("directed", directed),
        n_nodes=None if n_nodes is None else as_count("n_nodes", n_nodes, 2, MAX_NODES),
        weight=weight,
        id_column=id,
        variable=variable,
        subject_axis=subject_axis,
        decimal=_decimal(decimal),
        encoding=encoding,
    )
    with _as_keywords():
        return load_networks(_paths(paths), reading)


def _paths(paths: File | Sequence[File]) -> list[Path]:
    found = [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
    if not found:
        raise ValueError("paths is empty; give at least one file.")
    return found


def _names(typed: Any) -> list[str]:
    return [typed] if isinstance(typed, str) else [] if typed is None else list(map(as_text, typed))


def _scales(answers: Any) -> list[list[str]]:
    if isinstance(answers, Mapping):
        return [[f"{word}={as_text(number) or 'NA'}" for word, number in answers.items()]]
    is_one = all(isinstance(each, str) for each in answers)
    return [_names(scale) for scale in ([answers] if is_one else answers)]


def _decimal(mark: str | None) -> str | None:
    if mark not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {mark!r}.")
    return mark


@contextlib.contextmanager
def _as_keywords() -> Iterator[None]:
    """Messages name the command line's options; here they get the arguments' names."""

    def keyword(option: re.Match[str]) -> str:
        return _KEYWORDS.get(option[0], option[0][2:].replace("-", "_") + "=")

    try:
        yield
    except ValueError as error:
        message = re.sub(r"(?<!\S)--[a-z][a-z-]*", keyword, str(error))
        message = re.sub(r"= (?=\d|'[.,]')", "=", message)
        raise ValueError(re.sub(r"=\.(?= |$)", ".", message)) from None
