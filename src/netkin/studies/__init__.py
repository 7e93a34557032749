"""Simulation studies that reproduce two papers and validate netkin's own methods.

See docs/studies.md.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
