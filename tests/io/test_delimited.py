import random

import pytest

from netkin.io.text import delimited

CELLS = ["", "1", "ü", "a b", '5"', '"x"', '"a""b"c', '""', '"a,;\t"', '"a\nb"', '"', ' "x"', " y"]


@pytest.mark.parametrize("separator", ",\t")
def test_the_kernel_cuts_as_the_csv_module_does(monkeypatch, separator):
    monkeypatch.setattr(delimited, "_PIECE_BYTES", 70)
    rng, compared = random.Random(0), 0
    for _ in range(1000):
        end = rng.choice(["\n", "\r\n", "\r"])
        lines = [
            separator.join(rng.choices(CELLS, [9] * 10 + [1] * 3, k=rng.choice([0, 2, 4, 4, 4])))
            + rng.choice(["", "", separator] * 9 + [separator + "x"])
            for _ in range(9)
        ]
        content = (end.join(["header", *lines]) + rng.choice(["", end])).encode()
        columns = delimited.cut_quickly(content, separator, 1, 4, [3, 0, 1])
        if columns is None:
            continue
        compared += 1
        rows = list(delimited.row_reader(delimited.lines_of(content), separator))[1:]
        assert not any(any(row[4:]) for row in rows)
        for column, position in zip(columns, [3, 0, 1], strict=True):
            expected = ["".join(row[position : position + 1]).split() for row in rows]
            assert [cell.split() for cell in column.to_pylist()] == expected
    assert compared > 250
