"""Kernels on packed graphs; `_packed.py` describes the layout."""
