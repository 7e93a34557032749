import random

import pytest

from netkin.io.text import delimited, rows

CELLS = ["", "1", "ü", "a b", '5"', '"x"', '"a""b"c', '""', '"a,;\t"', '"a\nb"', '"', ' "x"', " y"]
CELLS += ["7" * 16, "long " * 4, "longer " * 5]
WEIGHTS = [9] * 10 + [1] * 6


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("piece", [70, 4096])
def test_the_kernel_cuts_as_the_csv_module_does(monkeypatch, separator, piece):
    monkeypatch.setattr(delimited, "_PIECE_BYTES", piece)
    rng, compared = random.Random(0), 0
    for _ in range(1000):
        end = rng.choice(["\n", "\r\n", "\r"])
        lines = [
            separator.join(rng.choices(CELLS, WEIGHTS, k=rng.choice([0, 2, 4, 4, 4])))
            + rng.choice(["", "", separator] * 9 + [separator + "x"])
            for _ in range(9)
        ]
        content = (end.join(["header", *lines]) + rng.choice(["", end])).encode()
        columns = delimited.cut_quickly(content, separator, 1, 4, [3, 0, 1])
        if columns is None:
            continue
        compared += 1
        body = list(delimited.row_reader(delimited.lines_of(content), separator))[1:]
        assert not any(any(row[4:]) for row in body)
        for column, position in zip(columns, [3, 0, 1], strict=True):
            expected = ["".join(row[position : position + 1]).split() for row in body]
            assert [cell.split() for cell in column.to_pylist()] == expected
    assert compared > 250


@pytest.mark.parametrize("separator", ",\t ")
def test_batches_hold_the_cells_that_the_csv_module_finds(monkeypatch, separator):
    monkeypatch.setattr(rows, "_BATCH_BYTES", 20)
    rng = random.Random(0)
    for _ in range(200):
        end = rng.choice(["\n", "\r\n", "\r"])
        lines = [separator.join(rng.choices(CELLS[:9], k=rng.randrange(4))) for _ in range(6)]
        content = end.join([*lines, "last"]).encode() + rng.choice(["", end]).encode()
        found = rows.Rows(rows.split_batches(content, separator, "a"))
        expected = list(delimited.row_reader(delimited.lines_of(content), separator))
        for k, row in enumerate(expected):
            assert (found[k] or [""]) == ([cell.strip() for cell in row] or [""])
        assert list(found.filled_beyond(1)[:7]) == [any(row[1:]) for row in expected]
