"""Direct comparison of graphs with the same number of nodes."""
