"""Real connectomes and the peers' results on them, from the folder in `NETKIN_REFERENCE`."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

FOLDER = Path(os.environ.get("NETKIN_REFERENCE", ""), "graph")
needs_reference = pytest.mark.skipif(
    not (FOLDER / "values").is_dir(), reason="NETKIN_REFERENCE names no folder of reference data"
)


def load_values(name):
    return json.loads((FOLDER / "values" / f"{name}.json").read_text(encoding="utf-8"))


def adjacency(edges, n, directed):
    a = np.zeros((n, n))
    a[edges["source"], edges["target"]] = edges["weight"]
    return a if directed else a + a.T


def load_graph(name):
    about = json.loads((FOLDER / "data" / "index.json").read_text(encoding="utf-8"))[name]
    return adjacency(pd.read_csv(FOLDER / "data" / about["file"]), about["n"], about["directed"])


def load_mice(file):
    """Each subject's matrix, by its id."""
    subjects = pd.read_csv(FOLDER / "data" / file).groupby("subject")
    return {subject: adjacency(edges, 332, False) for subject, edges in subjects}
