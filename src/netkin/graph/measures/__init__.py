"""Measures of one graph, or of each in a stack."""
