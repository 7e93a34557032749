import json
import os
from pathlib import Path

import numpy as np
import pytest


class Reference:
    def __init__(self, folder):
        self.folder = folder

    def values(self, name):
        return json.loads((self.folder / "values" / f"{name}.json").read_text())

    def graph(self, name):
        about = json.loads((self.folder / "data" / "index.json").read_text())[name]
        edges = np.loadtxt(self.folder / "data" / about["file"], delimiter=",", skiprows=1)
        ties = np.zeros((about["n"],) * 2, bool)
        ties[tuple(edges[:, :2].astype(int).T)] = True
        return ties if about["directed"] else ties | ties.T


@pytest.fixture(scope="session")
def reference():
    if "NETKIN_REFERENCE" not in os.environ:
        pytest.skip("NETKIN_REFERENCE is not set")
    return Reference(Path(os.environ["NETKIN_REFERENCE"], "graph"))
