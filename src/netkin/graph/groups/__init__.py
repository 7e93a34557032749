"""Comparison of two groups of subjects' connectomes."""
