"""From matrices, edge lists and stacks to networks. `loading` and `subjects` lead."""
