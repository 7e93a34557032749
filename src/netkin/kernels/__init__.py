"""Compiled kernels that can be called from your own `@njit` functions.

They are serial, release the GIL, and report trouble with a matrix through a status code.
See docs/kernels.md.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
