"""Figures of networks and of results, on Matplotlib.

See docs/plots.md.
"""

from typing import Any

import lazy_loader

from netkin._core.errors import import_extra

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name in __all__:
        import_extra("matplotlib", "netkin.plot")
    return _load(name)
