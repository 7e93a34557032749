"""Simulation grids that resume, on threads, processes or a cluster.

See docs/grids.md.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
