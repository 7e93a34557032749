"""Find studies by name. Every public module of a subpackage is one."""

import importlib
import pkgutil
from pathlib import Path
from types import ModuleType

_COLLECTIONS = ("ulitzsch", "van_wijk", "validation")


def module_names() -> dict[str, str]:
    """Each study's name and module, without importing any."""
    return {
        found.name.replace("_", "-"): f"{__package__}.{collection}.{found.name}"
        for collection in _COLLECTIONS
        for found in pkgutil.iter_modules([str(Path(__file__).with_name(collection))])
        if not found.name.startswith("_")
    }


def find(name: str) -> ModuleType:
    """A study's module, which has the functions `design`, `table` and `figures`."""
    modules = module_names()
    if name not in modules:
        raise ValueError(f"There is no study {name!r}. The studies are: {', '.join(modules)}.")
    return importlib.import_module(modules[name])


def available() -> dict[str, str]:
    """Each study's name, and one line on what it does."""
    return {name: (find(name).__doc__ or "").partition("\n")[0] for name in module_names()}
