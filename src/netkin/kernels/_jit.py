"""The one place that sets Numba's options and its disk cache."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Without an explicit `fastmath` a function inherits its first caller's, and a user's
# `fastmath=True` would then delete our NaN checks, in the disk cache too.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": False}


def _hash_sources() -> str | None:
    """Fingerprint all kernel sources; None when they are not plain files."""
    digest = hashlib.sha256()
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    for source in sources:
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16] if sources else None


_SOURCE_HASH = _hash_sources()


def _disk_cache(function: Callable[..., Any]) -> Any:
    """Make a cache that any change to any kernel file invalidates.

    Numba watches only the function's own file, so it would serve a caller's old code
    after a callee has changed. It has no public hook for this.
    """
    cache: Any = FunctionCache(function)
    if not isinstance(cache._cache_file, IndexDataCacheFile):
        raise TypeError("Numba's cache has an unknown layout")
    # The hash is in the file names too: Numba writes the index before the code, so an
    # interrupted save could otherwise pair a new index with old code.
    cache._cache_file = IndexDataCacheFile(
        cache.cache_path, f"{cache._impl.filename_base}-{_SOURCE_HASH}", _SOURCE_HASH
    )
    return cache


def kernel(function: Function) -> Function:
    """Compile an entry point: serial, free of the GIL, and cached where that is safe."""
    dispatcher: Any = numba.njit(**_OPTIONS)(function)
    if _SOURCE_HASH is not None:
        # With no writable folder, or an unknown Numba, each process compiles for itself.
        with contextlib.suppress(RuntimeError, AttributeError, TypeError):
            dispatcher._cache = _disk_cache(function)
    return cast(Function, dispatcher)


def step(function: Function) -> Function:
    """Compile a function into the kernels that call it; from Python it runs as written.

    Steps allocate nothing, so they can skip the atomic reference counts of their arrays.
    """
    return register_jitable(_nrt=False, **_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """Like `step`, for a piece of an inner loop: a call would copy seven words for each array."""
    return register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function)


def reduction(function: Function) -> Function:
    """Like `step`, for a sum whose terms may be reordered so that it vectorises."""
    options = _OPTIONS | {"fastmath": {"reassoc", "contract"}}  # These keep NaN and infinity.
    return register_jitable(_nrt=False, **options)(function)


def allocator(function: Function) -> Function:
    """Like `step`, for a function that allocates arrays."""
    return register_jitable(**_OPTIONS)(function)


def is_compiled(entry_point: Callable[..., Any]) -> bool:
    """Tell whether a kernel can run without compiling first."""
    dispatcher: Any = entry_point
    if not hasattr(dispatcher, "signatures") or dispatcher.signatures:
        return True
    cache_file = getattr(dispatcher._cache, "_cache_file", None)
    machine = dispatcher.targetctx.codegen().magic_tuple()
    return cache_file is not None and any(machine in key for key in cache_file._load_index())
