"""Kernels that draw population networks and samples."""
