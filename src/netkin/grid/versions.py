"""The versions of the libraries that make a grid's rows, so that an upgrade mixes nothing."""

import functools
import hashlib
import importlib.metadata
import sys
from collections.abc import Iterable
from pathlib import Path

from netkin import __version__

type Versions = dict[str, str]
_ALWAYS = ("numba", "numpy", "scipy")  # netkin's own results rest on these.


def installed(packages: Iterable[str] = ()) -> Versions:
    """The versions of netkin, of what it builds on, and of those `packages` that have one."""
    found = {name: _version(name) for name in sorted({*_ALWAYS, *packages} - {"netkin"})}
    return {"netkin": _own_version()} | {name: each for name, each in found.items() if each}


def changes(old: Versions, new: Versions) -> str:
    """How the libraries that both name differ, in words; empty if they agree."""
    return ", ".join(
        f"{name} {old[name]} and {new[name]}"
        for name in old
        if new.get(name, old[name]) != old[name]
    )


@functools.cache
def _version(package: str) -> str:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:  # As sklearn, installed as scikit-learn.
        return str(getattr(sys.modules.get(package), "__version__", ""))


@functools.cache
def _own_version() -> str:
    """With a digest of the source, which in a checkout changes while the number stays."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix)
    digest = hashlib.sha256()
    for path in sources:
        digest.update(path.read_text(encoding="utf-8").encode())  # As text, for Windows' newlines.
    return f"{__version__}+{digest.hexdigest()[:8]}"
