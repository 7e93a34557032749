"""Which edits make a function another one."""

import sys

import pytest

from netkin import grid
from netkin.grid.fingerprint import fingerprint

SOURCE = """
import dataclasses, functools, numba, numpy as np, pandas as pd

WEIGHTS, NAMES, FRAME = np.ones(3), {"x", "y", "z"}, pd.DataFrame({"a": [5.5], "b": ["text"]})

@dataclasses.dataclass
class Settings:
    size: int = 10

    @classmethod
    def make(cls):
        return cls(20)

@numba.njit
def compiled(x):
    return x + 1.5

def scaled(factor):
    return lambda x: factor * x

DOUBLE = scaled(2.0)

def inner(n, rng, shift, spread=1.25):
    "What it does."
    draw = rng.normal(loc=spread) + shift  # A comment.
    return [DOUBLE(compiled(draw)) * w for w in WEIGHTS], NAMES, FRAME, Settings.make()

trial = functools.partial(inner, shift=7)
"""


def digest(source):
    scope = {"__name__": "__main__"}
    exec(source, scope)
    return fingerprint(scope["trial"]).digest


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("+ shift", "- shift"),
        ("loc=", "scale="),
        ("rng.normal", "rng.laplace"),
        ("1.25", "1.5"),
        ("shift=7", "shift=8"),
        ("np.ones", "np.zeros"),
        ('"z"', '"w"'),
        ("5.5", "6.5"),
        ("x + 1.5", "x + 2.5"),
        ("scaled(2.0)", "scaled(3.0)"),
        ("cls(20)", "cls(30)"),
        ("* w for", "/ w for"),
    ],
)
def test_edits_that_can_change_results(old, new):
    assert digest(SOURCE.replace(old, new)) != digest(SOURCE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A comment", "Other"),
        ("What it does", "Other"),
        ("\ndef inner", "\n\nUNUSED = 1\ndef inner"),
    ],
)
def test_edits_that_cannot(old, new):
    assert digest(SOURCE.replace(old, new)) == digest(SOURCE)


def test_another_process_agrees(run_python):
    code = f"from netkin.grid.fingerprint import *\n{SOURCE}\nprint(fingerprint(trial).digest)"
    assert run_python(code, PYTHONHASHSEED=1) == digest(SOURCE)


@pytest.mark.parametrize(
    "source",
    [
        "import my_helpers\ndef trial(): return my_helpers.size()",
        "def trial():\n import my_helpers\n return my_helpers.size()",
        "def trial():\n from my_helpers import size\n return size()",
    ],
)
def test_the_users_own_modules_count(source, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    found = set()
    for size in (1, 1000):
        (tmp_path / "my_helpers.py").write_text(f"def size(): return {size}")
        found.add(digest(source))
        del sys.modules["my_helpers"]
    assert len(found) == 2


def test_values_that_nest_too_deeply_need_an_id(tmp_path):
    chain = []
    for _ in range(2000):
        chain = [chain]

    def trial(n, rng):
        return {"x": len(chain)}

    with pytest.raises(ValueError, match="function_id"):
        grid.run(trial, {"n": 1}, 1, folder=tmp_path)
    assert grid.run(trial, {"n": 1}, 1, folder=tmp_path, function_id="1").complete
