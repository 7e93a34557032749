"""Steps that LLVM must inline."""

from numba.extending import register_jitable

from netkin.kernels._jit import _OPTIONS, Function


def inlined(function: Function) -> Function:
    """Like `step`, for a part of a hot loop that is too long for LLVM to inline by itself."""
    return register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function)
