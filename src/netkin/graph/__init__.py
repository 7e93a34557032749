"""Measures, models and surrogates of graphs, and comparisons across size and density.

See docs/graphs.md.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
