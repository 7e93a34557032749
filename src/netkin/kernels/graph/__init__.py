"""Kernels on packed graphs; `_packed.py` describes the layout.

An array takes Numba half a microsecond to hand to Python, and a tenth of that to take in. So a
kernel for small jobs fills its caller's arrays. An `allocator` around it makes them, and serves
both Python, where it runs as written, and compiled code.
"""
