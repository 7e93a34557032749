"""Tell whether a function is the one that filled a folder.

The digest covers the function's compiled instructions, so comments and the file's layout do not
count, and also what it reaches: defaults, closures, global values, and the user's own helpers.
Installed libraries count by name only, and are listed so that their versions can be checked.
When in doubt the digest differs, which refuses a folder.
"""

import contextlib
import dis
import functools
import hashlib
import importlib
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Set
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

_ATOMS = (type(None), type(...), bool, int, float, complex, str, bytes, range)
_ATTRIBUTE_STEPS = ("LOAD_ATTR", "IMPORT_FROM")
_CLASS_BOOKKEEPING = {"__doc__", "__module__", "__firstlineno__", "__slotnames__", "_abc_impl"}
# Annotations are a function that closes over the class's bookkeeping.
_CLASS_BOOKKEEPING |= {"__annotate_func__", "__annotations_cache__"}


class Fingerprint(NamedTuple):
    """A function's digest, None if its values nest too deeply; and the libraries that it uses."""

    digest: str | None
    libraries: set[str]


def fingerprint(function: Any) -> Fingerprint:
    """Digest a function's code and the values that it uses."""
    walk = _Walk(getattr(_innermost(function), "__module__", None))
    try:
        return Fingerprint(walk.digest(function)[:16], walk.libraries)
    except RecursionError:
        return Fingerprint(None, walk.libraries)


def name_of(function: Any) -> str:
    """What to call a function in a message."""
    inner = _innermost(function)
    return str(getattr(inner, "__qualname__", type(inner).__qualname__))


def _innermost(function: Any) -> Any:
    return _innermost(function.func) if isinstance(function, functools.partial) else function


@functools.cache
def _library_folders() -> tuple[str, ...]:
    return (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())


class _Walk:
    def __init__(self, home: str | None) -> None:
        self._home = home  # The function's own module, which counts even if it is installed.
        self._known: dict[int, tuple[Any, str]] = {}  # Holds each object, so no id is used twice.
        self.libraries: set[str] = set()

    def digest(self, value: Any) -> str:
        if type(value) in _ATOMS:
            return repr(value)
        if id(value) not in self._known:
            self._known[id(value)] = value, "cycle"
            found = hashlib.sha256()
            for part in self._parts(value):
                found.update(self.digest(part).encode() + b"\0")
            self._known[id(value)] = value, found.hexdigest()
        return self._known[id(value)][1]

    def _is_library(self, module: str | None) -> bool:
        if module is None or module in (self._home, "__main__"):
            return False
        top = module.partition(".")[0]
        if top == "netkin" or top in sys.stdlib_module_names:
            return True
        path = getattr(sys.modules.get(module), "__file__", None) or ""
        if path.startswith(_library_folders()):
            self.libraries.add(top)
            return True
        return False

    def _parts(self, value: Any) -> Iterator[Any]:
        if isinstance(value, ModuleType):
            yield value.__name__
        elif isinstance(value, CodeType):
            yield from _instructions(value)
        elif isinstance(value, FunctionType):
            yield from self._function_parts(value)
        elif isinstance(value, MethodType):
            yield from (value.__func__, value.__self__)
        elif isinstance(value, type):
            yield value.__qualname__
            if not self._is_library(value.__module__):
                yield value.__bases__
                yield {k: v for k, v in vars(value).items() if k not in _CLASS_BOOKKEEPING}
        elif isinstance(value, property | functools.cached_property):
            yield value.fget if isinstance(value, property) else value.func
        elif isinstance(value, classmethod):
            yield value.__func__
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            yield from (value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).digest())
        elif isinstance(value, Set):
            yield from sorted(map(self.digest, value))
        elif isinstance(value, Mapping):
            yield from value.items()
        elif isinstance(value, list | tuple):
            yield from value
        elif callable(value) and hasattr(value, "__wrapped__"):  # Numba's and functools' wrappers.
            yield value.__wrapped__
        else:
            yield from _state(value)

    def _function_parts(self, function: FunctionType) -> Iterator[Any]:
        if self._is_library(function.__globals__.get("__name__")):
            yield from (function.__module__, function.__qualname__)
            yield getattr(function, "__wrapped__", None)
            if "<locals>" in function.__qualname__:  # Made from the user's arguments.
                yield from _closed_over(function)
            return
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        steps = list(_all_steps(function.__code__))
        reached = [*_closed_over(function), *_imported(steps, function.__globals__)]
        names = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
        reached += [function.__globals__[name] for name in names if name in function.__globals__]
        attributes = [step.argval for step in steps if step.opname in _ATTRIBUTE_STEPS]
        modules: set[str] = set()
        for value in reached:  # Grows as the user's modules are opened.
            yield value
            if isinstance(value, ModuleType) and value.__name__ not in modules:
                modules.add(value.__name__)
                if not self._is_library(value.__name__):
                    reached.extend(vars(value)[name] for name in attributes if name in vars(value))


def _closed_over(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # A variable that has no value yet.
            yield cell.cell_contents


def _imported(steps: list[dis.Instruction], scope: dict[str, Any]) -> Iterator[ModuleType]:
    """The modules that a function imports in its body."""
    steps = [step for step in steps if step.opname != "EXTENDED_ARG"]
    for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            with contextlib.suppress(ImportError):  # The function's own business.
                yield importlib.__import__(step.argval, scope, None, names.argval, level.argval)


def _instructions(code: CodeType) -> Iterator[Any]:
    yield from (code.co_varnames, code.co_exceptiontable)
    for step in dis.get_instructions(code):
        if step.opname != "NOP":
            yield from (step.opname, step.argval)


def _all_steps(code: CodeType) -> Iterator[dis.Instruction]:
    """The instructions of a function, and of the functions and comprehensions inside it."""
    for step in dis.get_instructions(code):
        yield step
        if isinstance(step.argval, CodeType):
            yield from _all_steps(step.argval)


def _state(value: Any) -> Iterator[Any]:
    """What pickle would save of any other object; only its type, if it cannot be pickled."""
    yield type(value)
    try:
        reduced = value.__reduce_ex__(4)
    except Exception:
        return
    if isinstance(reduced, str):
        yield reduced
    else:
        yield from (list(each) if isinstance(each, Iterator) else each for each in reduced)
