"""From tables with one row per person to each group's answers. `loading` leads."""
