"""Outside graphs and their measured values, from the folder that NETKIN_REFERENCE names."""

import json
import os
from pathlib import Path

import numpy as np
import pytest


def _folder():
    if "NETKIN_REFERENCE" not in os.environ:
        pytest.skip("needs NETKIN_REFERENCE")
    return Path(os.environ["NETKIN_REFERENCE"], "graph")


def values(name):
    return json.loads((_folder() / "values" / f"{name}.json").read_text())


def adjacency(name):
    about = json.loads((_folder() / "data" / "index.json").read_text())[name]
    edges = np.loadtxt(_folder() / "data" / about["file"], delimiter=",", skiprows=1)
    matrix = np.zeros((about["n"], about["n"]))
    matrix[tuple(edges[:, :2].astype(int).T)] = edges[:, 2]
    return matrix if about["directed"] else matrix + matrix.T
