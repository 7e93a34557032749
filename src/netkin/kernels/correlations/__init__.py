"""Correlation matrices of chosen rows."""
