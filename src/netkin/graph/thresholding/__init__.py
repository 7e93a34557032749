"""From connectivity matrices to graphs."""
