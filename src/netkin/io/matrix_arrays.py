"""Networks in NumPy and MATLAB files. Nothing in them is unpickled or evaluated."""

import fnmatch
import warnings
import zipfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.errors import import_extra, listing
from netkin._core.limits import check_limit
from netkin.io.network_records import Reading, Record, bare_name, natural_order

MAX_ARRAY_BYTES = 2**32
_NODE_LISTS = ("names", "labels", "nodes", "regions", "rois", "nodenames", "roinames")
_SUBJECT_LISTS = ("subjects", "subjectids", "subjectid", "participants", "ids")
_TOO_LARGE = "Save only the matrices, or one file for each subject."


def _npy(path: Path) -> Mapping[str, Any]:
    # Mapped, so that a damaged header cannot ask for more memory than the file has bytes.
    return {path.stem: np.array(np.lib.format.open_memmap(path, mode="r"))}


def _npz(path: Path) -> Mapping[str, Any]:
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    check_limit("it unpacks to {} bytes", size, MAX_ARRAY_BYTES, _TOO_LARGE)
    with np.load(path, allow_pickle=False) as arrays:
        if {"format", "shape", "data"} <= set(arrays):
            from scipy.sparse import load_npz

            return {path.stem: load_npz(path)}
        return dict(arrays)


def _mat(path: Path) -> Mapping[str, Any]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About variables of classes that are no matrices.
        return dict(_flattened(import_extra("pymatreader", "Reading .mat files").read_mat(path)))


def _flattened(struct: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in struct.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


LOADERS: dict[str, Callable[[Path], Mapping[str, Any]]] = {".npy": _npy, ".npz": _npz, ".mat": _mat}


def array_records(path: Path, reading: Reading) -> list[Record]:
    """Read the file's one matrix or stack, or those that `reading.variable` matches."""
    check_limit(f"{path} has {{}} bytes", path.stat().st_size, MAX_ARRAY_BYTES, _TOO_LARGE)
    suffix = path.suffix.lower()
    try:
        variables = LOADERS[suffix](path)
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # A damaged file fails in too many ways to list.
        cause = " ".join(str(error).split())[:200]
        if "object" in cause.lower():
            cause = "it holds Python objects, and loading those could run code"
        raise ValueError(f"{path} cannot be read as a {suffix} file of numbers: {cause}") from None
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
            f"{path} holds {listing(usable)}. Choose one with --variable NAME, or one for each "
            "subject with a pattern such as --variable 'sub*'."
        )
    return matches


def _matrices(value: Any, source: str, axis: str | None) -> list[Any]:
    if isinstance(value, list):
        return value
    if value.ndim == 2:
        return [value]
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
    return list(stacks[axis or square[0]])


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
