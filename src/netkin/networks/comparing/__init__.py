"""Comparisons of two groups and of many, and their results."""
