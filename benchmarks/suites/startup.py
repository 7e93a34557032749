"""Each of these runs in a new process."""

import subprocess
import sys

FIRST_SF = "import netkin; netkin.similarity([[0, 1], [1, 0]], [[0, 0], [0, 0]])"

EMPTY_CACHE = """
import os, tempfile
folder = tempfile.TemporaryDirectory()
os.environ["NUMBA_CACHE_DIR"] = folder.name
"""


def timeraw_import():
    return "import netkin"


class WarmCache:
    def setup(self):
        subprocess.run([sys.executable, "-c", FIRST_SF], check=True)

    def timeraw_first_similarity(self):
        return FIRST_SF


class ColdCache:
    timeout = 300
    number = repeat = rounds = 1

    def timeraw_first_compare(self):
        code = """
import netkin, numpy
netkin.compare(*numpy.random.default_rng(0).normal(size=(2, 100, 5)))
"""
        return code, EMPTY_CACHE
