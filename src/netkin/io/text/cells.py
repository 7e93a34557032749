"""What the readers of tables give: columns of cells, loaded when they are asked for."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from netkin._core.errors import import_extra
from netkin.io.text.names import find, tidy_label
from netkin.io.text.strings import arrow, compute

ROW_NAMES = "(row names)"
UNNAMED = "(column {})"

ValueLabels = Mapping[float, str]


@dataclass(frozen=True)
class Table:
    """One table of a file.

    Attributes
    ----------
    name, source
        The file's or the sheet's name; and the words for it in a message.
    header
        Each column's name. An empty column has none.
    load
        From positions in `header` to a pandas frame of those columns, with the rows' numbers in
        the file as its index. A column holds floats, or `text_cells`.
    value_labels
        By column, what its numbers stand for.
    """

    name: str
    source: str
    header: Sequence[str]
    load: Callable[[list[int]], Any]
    value_labels: Mapping[str, ValueLabels] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        """The columns' names."""
        return [name for name in self.header if name]

    def find(self, typed: str) -> str:
        """The column that a typed name means."""
        return find(self.columns, typed, self.source)

    def read(self, names: Sequence[str]) -> Any:
        """These columns, without the rows that are empty in all of them or repeat the header."""
        # A search for each name would take time in the square of a wide table's width.
        counts, places = Counter(self.columns), {name: at for at, name in enumerate(self.header)}
        found = [name if counts[name] == 1 else self.find(name) for name in names]
        frame = self.load([places[name] for name in found]).set_axis(names, axis=1)
        skipped = _blanks_and_headers(frame, [name * (name != ROW_NAMES) for name in found])
        return frame.drop(frame.index[skipped]) if len(skipped) else frame


def _blanks_and_headers(frame: Any, header: list[str]) -> Any:
    """Their positions. Each column is looked at only in the rows that are still in question."""
    rows = np.arange(len(frame))
    is_blank = is_header = np.ones(len(frame), bool)
    for (_, cells), name in zip(frame.items(), header, strict=True):
        if not len(rows):
            break
        cells = cells if len(rows) == len(frame) else cells.iloc[rows]
        if is_text(cells):
            text = compute().utf8_trim_whitespace(strings_of(cells))
            is_empty, is_name = (compute().equal(text, each).to_numpy() for each in ("", name))
        else:
            is_empty = cells.isna().to_numpy()
            is_name = is_empty & (not name)
        is_blank, is_header = is_blank & is_empty, is_header & is_name
        left = np.flatnonzero(is_blank | is_header)
        rows, is_blank, is_header = rows[left], is_blank[left], is_header[left]
    return rows


def is_text(cells: Any) -> bool:
    """Whether a column is `text_cells`, and not floats."""
    return bool(cells.dtype.kind != "f")


def text_cells(strings: Any) -> Any:
    """Strings as a column for a pandas frame. A missing one is empty."""
    if not isinstance(strings, arrow().ChunkedArray):
        strings = arrow().array(strings, arrow().string())
    return import_extra("pandas", "Reading files").arrays.ArrowExtensionArray(strings)


def strings_of(cells: Any) -> Any:
    """A column of text as Arrow's chunked array, whose methods start far sooner than pandas'."""
    return cells.array.__arrow_array__()


def text_frame(columns: Iterable[Any], rows: Any) -> Any:
    """A frame of text, from each column's strings and the rows' numbers."""
    pandas = import_extra("pandas", "Reading files")
    return pandas.DataFrame(dict(enumerate(map(text_cells, columns))), rows, copy=False)


def as_text(value: object) -> str:
    """A cell of a typed file, as a text file would hold it."""
    if isinstance(value, float):
        return "" if value != value else repr(float(value)).removesuffix(".0")
    return "" if value is None else str(value)


def as_labels(cells: Any, value_labels: ValueLabels | None = None) -> Any:
    """A column as a categorical of tidy labels, with "" for an empty cell."""
    pandas = import_extra("pandas", "Reading files")
    codes, distinct = cells.factorize(use_na_sentinel=False)
    known = value_labels or {}
    names = [tidy_label(known.get(each) or as_text(each)) for each in distinct.tolist()]
    if known and len(set(names)) < len(names):  # Two codes with one label stay two.
        return as_labels(cells)
    merged, labels = pandas.factorize(np.array(names, object))
    categorical = pandas.Categorical.from_codes(merged[codes], labels)
    return pandas.Series(categorical, cells.index, name=cells.name)


def labels_if_complete(cells: Any, value_labels: ValueLabels | None) -> ValueLabels | None:
    """The value labels if they name every value, as for a site; not if only a few, as for age."""
    return value_labels if value_labels and cells.dropna().isin(list(value_labels)).all() else None
