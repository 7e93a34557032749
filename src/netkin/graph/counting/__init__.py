"""Counts of small subgraphs, and their tests."""
