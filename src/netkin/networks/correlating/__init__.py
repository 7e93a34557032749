"""From rows to correlation matrices."""
