"""Comparison of graphs that differ in size or density."""
