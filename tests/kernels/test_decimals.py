import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from netkin._core.arrays import for_kernel
from netkin.io.text.cells import text_frame
from netkin.io.text.numbers import parse_number, parse_numbers, tidy
from netkin.kernels._decimals import parse_decimals


def parsed(cells, mark="."):
    text = np.frombuffer("".join(cells).encode(), np.uint8)
    offsets = for_kernel(np.cumsum([0, *map(len, cells)]), np.int32)
    out = np.empty(len(cells))
    return out if parse_decimals(text, offsets, ord(mark), out) else None


@pytest.mark.parametrize("style", [".0f", ".3f", ".5g", "+.8E", ".12g"])
def test_numbers_are_rounded_as_python_rounds_them(style):
    rng = np.random.default_rng(0)
    values = (
        rng.uniform(1, 10, 5000) * rng.choice([-1, 1], 5000) * 10.0 ** rng.integers(-9, 9, 5000)
    )
    cells = [format(value, style) for value in values]
    assert parsed(cells).tolist() == list(map(float, cells))


@pytest.mark.parametrize("mark", ".,")
def test_no_cell_is_read_otherwise_than_one_by_one(mark):
    read = 0
    for length in range(5):
        for cell in map("".join, itertools.product("07.,-+eNA /:", repeat=length)):
            if (found := parsed([cell, "1"], mark)) is not None:
                read += 1
                assert_array_equal(found[0], parse_number(tidy(cell), mark), cell)
    assert read > 150


@pytest.mark.parametrize("cell", ["9007199254740993", "1e23", "1e-23", "1" * 25, "1e" + "9" * 16])
def test_what_is_not_exact_is_left(cell):
    assert parsed([cell]) is None


def test_a_long_column_without_any_text():
    cells = [""] * 25_000
    (found,) = parse_numbers(text_frame([cells], range(len(cells))), None, "file")
    assert np.isnan(found).all()


@pytest.mark.parametrize("odd", ["0.30000000000000004", "n/a", " 3", "1e-300"])
def test_a_long_column_with_one_odd_cell(odd):
    cells = ["1", "", "2.5", "NA", "-10"] * 5000 + [odd]
    (found,) = parse_numbers(text_frame([cells], range(len(cells))), None, "file")
    assert_array_equal(found, [parse_number(tidy(cell), ".") for cell in cells])
