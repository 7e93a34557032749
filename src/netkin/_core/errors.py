"""Warnings, and the wording that messages share."""

import importlib
import os
import sys
import warnings
from collections.abc import Iterable
from contextvars import ContextVar
from types import FrameType, ModuleType

_PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
_MOST_LISTED = 8
# Set on an executor's worker, whose warnings the user would not see.
held_warnings: ContextVar[list[tuple[str, type[Warning]]]] = ContextVar("held_warnings")


class NetkinWarning(RuntimeWarning):
    """A result was returned, but needs care."""


class ConvergenceWarning(NetkinWarning):
    """A solver reached its cap on steps."""


def warn(message: str, category: type[Warning] = NetkinWarning) -> None:
    """Warn at the caller's line, however deep in netkin the cause was found."""
    if (held := held_warnings.get(None)) is not None:
        held.append((message, category))
        return
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE_FOLDER):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def listing(items: Iterable[object]) -> str:
    """Quote items for a message, and cut a long list short."""
    quoted = [repr(item) for item in items]
    hidden = len(quoted) - _MOST_LISTED
    shown = ", ".join(quoted[:_MOST_LISTED]) or "none"
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown


def import_extra(module: str, feature: str) -> ModuleType:
    """Import a library of the `app` extra, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"{feature} needs {error.name}, from netkin's app extra. "
            'In netkin\'s folder, run: pip install ".[app]"'
        ) from error
