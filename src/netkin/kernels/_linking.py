"""Turn a step into machine code only as a part of the kernel that calls it.

Numba optimises and emits each function with everything that it calls, so a step five calls deep
goes through LLVM six times. That is a third of the time to compile, for code that never runs.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _StepLibrary(JITCodeLibrary):
    """Code that can be linked into a caller, but not called."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # Keeps a copy for the callers.
        for function in self.get_defined_functions():
            function.linkage = "available_externally"  # LLVM emits no code for these.
        super()._finalize_final_module()  # type: ignore[no-untyped-call]


class StepCompiler(Compiler):
    """Numba's usual pipeline, into a `_StepLibrary`."""

    def define_pipelines(self) -> Any:
        state = self.state
        if hasattr(JITCodeLibrary, "_get_module_for_linking"):  # Numba has no public hook for this.
            state.library = _StepLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        return super().define_pipelines()  # type: ignore[no-untyped-call]
