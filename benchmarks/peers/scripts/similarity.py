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
results = np.column_stack([similarity, np.corrcoef(edges)[first, second]])
print(json.dumps({"results": results.tolist()}))
