"""The one place that sets Numba's options and its disk cache."""

import contextlib
import functools
import hashlib
import re
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import register_jitable

from netkin.kernels._linking import StepCompiler

# Without an explicit `fastmath` a function inherits its first caller's, and a user's
# `fastmath=True` would then delete our NaN checks, in the disk cache too.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": False}
# Only compiled code calls a step, so a wrapper for C would be compiled for nothing.
_STEP_OPTIONS = _OPTIONS | {"no_cfunc_wrapper": True, "pipeline_class": StepCompiler}


_FILES = sorted(Path(__file__).parent.rglob("_*.py"))


@functools.cache
def _read(file: Path) -> tuple[bytes, list[Path]]:
    """Give a kernel file's text, and the kernel files that it names, and so may import."""
    text = file.read_bytes()
    names = set(re.findall(rb"\b_\w+", text))
    return text, [other for other in _FILES if other.stem.encode() in names]


@functools.cache
def _fingerprint(file: Path) -> str:
    """Hash a kernel file with every one that it builds on."""
    reached = [file]
    for source in reached:
        reached += [other for other in _read(source)[1] if other not in reached]
    return hashlib.sha256(b"".join(_read(source)[0] for source in reached)).hexdigest()[:16]


class _CacheFile(IndexDataCacheFile):
    """Gives each piece of compiled code a file name of its own.

    Numba numbers them, and writes the index first. So an interrupted save, or two processes that
    compile one kernel for different types, could pair an index entry with the wrong code.
    """

    def _data_name(self, number: int) -> str:
        return str(self._data_name_pattern.format(number=secrets.randbits(64)))


def _disk_cache(function: Callable[..., Any]) -> Any:
    """Make a cache that a change to any file behind the function invalidates.

    Numba watches only the function's own file, so it would serve a caller's old code
    after a callee has changed. It has no public hook for this.
    """
    fingerprint = _fingerprint(Path(function.__code__.co_filename))
    cache: Any = FunctionCache(function)
    if not isinstance(cache._cache_file, IndexDataCacheFile):
        raise TypeError("Numba's cache has an unknown layout")
    name = f"{cache._impl.filename_base}-{fingerprint}"
    cache._cache_file = _CacheFile(cache.cache_path, name, fingerprint)
    return cache


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile an entry point: serial, free of the GIL, and cached where that is safe."""
    dispatcher: Any = numba.njit(**_OPTIONS)(function)
    if _FILES:  # There are none to watch in a zipped or frozen program.
        # With no writable folder, or an unknown Numba, each process compiles for itself.
        with contextlib.suppress(OSError, RuntimeError, AttributeError, TypeError):
            dispatcher._cache = _disk_cache(function)
    return cast(Function, dispatcher)


def step[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function into the kernels that call it; from Python it runs as written.

    Steps allocate nothing, so they can skip the atomic reference counts of their arrays.
    """
    return register_jitable(_nrt=False, **_STEP_OPTIONS)(function)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `step`, for a piece of an inner loop: a call would copy seven words for each array."""
    return register_jitable(_nrt=False, forceinline=True, **_STEP_OPTIONS)(function)


def reduction[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `step`, for a sum whose terms may be reordered so that it vectorises."""
    options = _STEP_OPTIONS | {"fastmath": {"reassoc", "contract"}}  # These keep NaN and infinity.
    return register_jitable(_nrt=False, **options)(function)


def allocator[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `step`, for a function that allocates arrays."""
    return register_jitable(**_STEP_OPTIONS)(function)


def is_compiled(entry_point: Callable[..., Any]) -> bool:
    """Tell whether a kernel can run without compiling first."""
    dispatcher: Any = entry_point
    if not hasattr(dispatcher, "signatures") or dispatcher.signatures:
        return True
    cache_file = getattr(dispatcher._cache, "_cache_file", None)
    machine = dispatcher.targetctx.codegen().magic_tuple()
    return cache_file is not None and any(machine in key for key in cache_file._load_index())
