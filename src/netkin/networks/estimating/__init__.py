"""From rows or correlation matrices to networks."""
