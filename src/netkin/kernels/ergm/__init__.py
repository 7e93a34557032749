"""Kernels of exponential random graph models."""
