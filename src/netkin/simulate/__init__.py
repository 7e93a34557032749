"""Population networks, changes to them, samples from them, and the power of the tests.

See docs/simulation.md.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
