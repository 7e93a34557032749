"""Networks in NumPy, MATLAB and R files. Nothing in them is unpickled or evaluated."""

import fnmatch
import struct
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from netkin._core.arrays import Names, order_of
from netkin._core.errors import import_extra, listing
from netkin._core.limits import check_limit
from netkin.io.networks.records import Reading, Record, natural_order
from netkin.io.text.files import check_archive, reading_as
from netkin.io.text.names import bare_name, suggestion

MAX_ARRAY_BYTES = 2**32
_NODE_LISTS = ("names", "labels", "nodes", "regions", "rois", "nodenames", "roinames")
_SUBJECT_LISTS = ("subjects", "subjectids", "subjectid", "participants", "ids")
_LARGE_BYTES = 2**25
_COMPRESSED = 15
_TOO_LARGE = "Save only the matrices, or one file for each subject."


def _npy(path: Path) -> Mapping[str, Any]:
    # Mapped, so that a damaged header cannot ask for more memory than the file has bytes.
    mapped = np.lib.format.open_memmap(path, mode="r")
    # A map saves a copy but keeps its file open, and a folder can have too many small ones.
    return {path.stem: np.array(mapped, copy=mapped.nbytes < _LARGE_BYTES)}


def _npz(path: Path) -> Mapping[str, Any]:
    check_archive(path, MAX_ARRAY_BYTES)
    with np.load(path, allow_pickle=False) as arrays:
        if {"format", "shape", "data"} <= set(arrays):
            from scipy.sparse import load_npz

            return {path.stem: load_npz(path)}
        return dict(arrays)


def _mat(path: Path) -> Mapping[str, Any]:
    library = import_extra("pymatreader", "Reading .mat files")
    check_limit("it unpacks to {} bytes", _unpacked_size(path), MAX_ARRAY_BYTES, _TOO_LARGE)
    variables = dict(_flattened(library.read_mat(path)))
    # CONN's Z runs from the regions in `names` to those in `names2`, which may list more.
    sources, targets, z = map(variables.get, ("names", "names2", "Z"))
    if isinstance(sources, list) and isinstance(targets, list) and isinstance(z, np.ndarray):
        n = len(sources)
        if z.shape[:2] == (n, len(targets)) and targets[:n] == sources:
            variables["Z"] = z[:, :n]
    return variables


def _unpacked_size(path: Path) -> int:
    """The bytes that a .mat file's variables state, found without unpacking them."""
    h5py = import_extra("h5py", "Reading .mat files")
    sizes: list[int] = []
    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
        return sum(sizes)
    with path.open("rb") as file:
        # Version 5: a header, then a tag of type and length before each variable.
        order = {b"IM": "<", b"MI": ">"}.get(file.read(128)[126:])
        while order and len(tag := file.read(8)) == 8:
            kind, size = struct.unpack(f"{order}II", tag)
            end = file.tell() + size
            if kind == _COMPRESSED:
                size = struct.unpack(
                    f"{order}II", zlib.decompressobj().decompress(file.read(999), 8)
                )[1]
            sizes.append(size)
            file.seek(end)
    return sum(sizes)


def _flattened(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


LOADERS: dict[str, Callable[[Path], Mapping[str, Any]]] = {".npy": _npy, ".npz": _npz, ".mat": _mat}


def array_records(path: Path, reading: Reading) -> list[Record]:
    """Read the file's one matrix or stack, or those that `reading.variable` matches."""
    check_limit(f"{path} has {{}} bytes", path.stat().st_size, MAX_ARRAY_BYTES, _TOO_LARGE)
    suffix = path.suffix.lower()
    if suffix not in LOADERS:
        raise ValueError(f"{path} is compressed. Unpack it first.")
    with reading_as(path, f"a {suffix} file of numbers"):
        try:
            variables = LOADERS[suffix](path)
        except ValueError as error:
            if "object" not in str(error).lower():
                raise
            raise ValueError("it holds Python objects, and loading those could run code") from None
    chosen = _choose(variables, None if suffix == ".npy" else reading.variable, path)
    records = []
    for name in chosen:
        source = f"{name!r} in {path}" if len(chosen) > 1 else str(path)
        matrices = _matrices(variables[name], source, reading.subject_axis)
        nodes = _names(variables, _NODE_LISTS, matrices[0].shape[0])
        if len(matrices) == 1:
            records.append(Record(source, matrices[0], nodes, name if len(chosen) > 1 else None))
            continue
        ids = _names(variables, _SUBJECT_LISTS, len(matrices))
        records += [
            Record(f"matrix {k + 1} of {source}", matrix, nodes, ids[k] if ids else None)
            for k, matrix in enumerate(matrices)
        ]
    return records


def r_records(value: Any, path: Path, reading: Reading) -> list[Record]:
    """Read an .rds file's matrix or stack, or its list of matrices."""
    parts: dict[str, tuple[Any, str | None]]
    if isinstance(value, list):
        parts = {f"matrix {k} of {path}": (each, None) for k, each in enumerate(value, 1)}
    elif isinstance(value, Mapping):
        names = _choose({str(x): each for x, each in value.items()}, reading.variable or "*", path)
        parts = {f"{name!r} in {path}": (value[name], name) for name in names}
    else:
        parts = {str(path): (value, None)}
    records = []
    for source, (array, subject) in parts.items():
        if isinstance(array, list) or not _is_networks(array):
            raise ValueError(f"{source} is no square matrix of numbers, nor a stack of them.")
        records += _r_array_records(array, source, subject, reading.subject_axis)
    if not records:
        raise ValueError(f"{path} holds an empty list.")
    return records


def _r_array_records(array: Any, source: str, subject: Any, axis: str | None) -> list[Record]:
    values: Any = np.ma.filled(np.ma.array(getattr(array, "values", array), float), np.nan)
    # An array with dimnames comes as xarray's.
    names = [
        tuple(map(str, array[side].values)) if side in array.coords else None
        for side in getattr(array, "dims", ())
    ] or [None] * values.ndim
    ids: Any = [subject]
    if values.ndim == 3:
        axis = _subject_axis(values, source, axis)
        ids = names.pop(0 if axis == "first" else -1)
    matrices = _matrices(values, source, axis)
    rows, columns = names
    order = (
        order_of(rows, columns, "its rows", f"the columns of {source}") if rows and columns else ...
    )
    return [
        Record(
            f"matrix {k + 1} of {source}" if values.ndim == 3 else source,
            matrix[order],
            columns or rows,
            ids and ids[k],
        )
        for k, matrix in enumerate(matrices)
    ]


def _is_networks(value: Any) -> bool:
    if isinstance(value, list):  # A cell array.
        return bool(value) and all(_is_networks(each) and each.ndim == 2 for each in value)
    if not hasattr(value, "dtype") or value.dtype.kind not in "biuf" or value.ndim not in (2, 3):
        return False
    shape = value.shape
    return min(shape) > 0 and shape[1] > 1 and shape[1] in (shape[0], *shape[2:])


def _choose(variables: Mapping[str, Any], pattern: str | None, path: Path) -> list[str]:
    usable = sorted(
        (name for name in variables if _is_networks(variables[name])), key=natural_order
    )
    if not usable:
        shapes = [
            f"{name} {value.shape}" for name, value in variables.items() if hasattr(value, "shape")
        ]
        raise ValueError(
            f"{path} holds no square matrix of real numbers, nor a stack with three axes. "
            f"Its arrays are {listing(shapes)}."
        )
    matches = [name for name in usable if fnmatch.fnmatchcase(name, pattern or "*")]
    if not matches or (len(matches) > 1 and pattern is None):
        raise ValueError(
            f"{path} holds {listing(usable)}.{suggestion(pattern, usable) if pattern else ''} "
            "Choose one with --variable NAME, or one for each subject "
            "with a pattern such as --variable 'sub*'."
        )
    return matches


def _matrices(value: Any, source: str, axis: str | None) -> list[Any]:
    if isinstance(value, list):
        return value
    if value.ndim == 2:
        return [value]
    return list(
        value if _subject_axis(value, source, axis) == "first" else np.moveaxis(value, -1, 0)
    )


def _subject_axis(value: Any, source: str, axis: str | None) -> str:
    stacks = {"first": value, "last": np.moveaxis(value, -1, 0)}
    square = [side for side, stack in stacks.items() if stack.shape[1] == stack.shape[2]]
    if axis is not None and axis not in square:
        raise ValueError(f"{source} has the shape {value.shape}, so subjects are not {axis}.")
    if axis is None and len(square) > 1:  # As many subjects as nodes.
        square = [
            side
            for side, stack in stacks.items()
            if np.allclose(stack, stack.transpose(0, 2, 1), atol=0.0, equal_nan=True)
        ]
        if len(square) != 1:
            raise ValueError(
                f"{source} has the shape {value.shape}, so its subjects could be on either axis. "
                "Give --subject-axis first or --subject-axis last."
            )
    return axis or square[0]


def _names(variables: Mapping[str, Any], usual: Names, count: int) -> Names | None:
    """A list of `count` different names under one of the `usual` variable names."""
    for name, value in variables.items():
        if bare_name(name.rpartition(".")[2]) in usual and isinstance(value, list | np.ndarray):
            cells = value.tolist() if isinstance(value, np.ndarray) and value.ndim == 1 else value
            if isinstance(cells, list) and all(isinstance(x, str | int | float) for x in cells):
                names = tuple(x.strip() if isinstance(x, str) else f"{x:.15g}" for x in cells)
                if len(set(names)) == len(names) == count:
                    return names
    return None
