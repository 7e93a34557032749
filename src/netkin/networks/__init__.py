"""Psychometric networks: similarity, estimation and the permutation test."""
