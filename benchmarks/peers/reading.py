"""The rows for reading 21 items and a column of groups from a 200 MB survey file."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.peers.measure import Row, best_seconds, check_agreement
from netkin.io import read_survey

FILE_BYTES = 200_000_000
BLOCK_ROWS = 2_000
SHAPES = (("Likert", 570), ("Likert and text", 120), ("continuous", 60), ("Likert", 21))


def rows():
    for kind, width in SHAPES:
        yield read(kind, width)


def write_survey(path, kind, width, size=FILE_BYTES):
    """Write a block of random rows again and again, and return the names of 21 items."""
    rng, shape = np.random.default_rng(0), (BLOCK_ROWS, width)
    values = rng.normal(size=shape) if kind == "continuous" else rng.integers(1, 7, shape)
    table = pd.DataFrame(np.where(rng.random(shape) < 0.02, np.nan, values)).add_prefix("v")
    others = {"country": rng.choice(["BE", "DE", "Türkiye"], BLOCK_ROWS)}
    if "text" in kind:
        others["remark"] = rng.choice(
            ["", "fine", 'long, and\n"dull"'], BLOCK_ROWS, p=(0.7, 0.28, 0.02)
        )
    text = pd.concat([pd.DataFrame(others), table], axis=1).to_csv(index=False, float_format="%.5g")
    header, block = text.encode().split(b"\n", 1)
    path.write_bytes(header + b"\n" + block * (size // len(block)))
    return list(table.columns[:: width // 21][:21])


def read(kind, width):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "survey.csv")
        items, found = write_survey(path, kind, width), {}

        def ours():
            found["ours"] = read_survey(path, "country", items=items).tables["DE"]

        def theirs():
            table = pd.read_csv(path, usecols=["country", *items])
            found["theirs"] = dict(list(table.groupby("country")))["DE"]

        seconds = best_seconds(ours, theirs, budget=0)
    work = f"21 of {width} columns from 200 MB of CSV: {kind}"
    expected = found["theirs"][items]
    check_agreement(work, found["ours"].fillna(99), expected.fillna(99), 1e-12)
    return Row(work, f"pandas {pd.__version__} read_csv and groupby, unchecked", 1, *seconds)
