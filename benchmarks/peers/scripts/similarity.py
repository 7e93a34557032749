"""In place of `netkin similarity FILE... --json`."""

import json
import sys

import numpy as np

files = sys.argv[1:]
if files[0].endswith(".npy"):
    networks = np.load(files[0])
else:
    networks = np.array([np.loadtxt(file, delimiter=",") for file in files])
m, p, _ = networks.shape
edges = networks[:, *np.triu_indices(p, 1)]
products = edges @ edges.T
first, second = np.triu_indices(m, 1)
squares = products[first, first] + products[second, second] - 2 * products[first, second]
similarity = 1 / (1 + np.sqrt(2 * squares / (p / 2)))
scores = {
    "a": first,
    "b": second,
    "similarity": similarity,
    "distance": 1 / similarity - 1,
    "edge_correlation": np.corrcoef(edges)[first, second],
}
rows = zip(*(each.tolist() for each in scores.values()), strict=True)
matrix = np.ones((m, m))
matrix[first, second] = matrix[second, first] = similarity
pairs = [dict(zip(scores, row, strict=True)) for row in rows]
print(json.dumps({"pairs": pairs, "similarity": matrix.tolist()}, indent=2))
