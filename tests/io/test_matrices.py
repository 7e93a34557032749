import gzip
import io

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.io import savemat

from benchmarks.suites.cohorts import noise_networks
from netkin.io import read_networks
from netkin.io.networks.grid import as_grid
from netkin.io.networks.layouts import grid_records
from netkin.io.networks.loading import read_graph, read_records
from netkin.io.networks.records import Reading
from netkin.io.networks.stacking import packed_stack
from netkin.io.networks.text_files import bare_matrix, text_rows

STACK = noise_networks(3, 5, 0).round(4)
MATRIX = STACK[0]
NAMES = ["L Amy", "L-Ins", "R Amy", "R-Ins", "Tälamus"]
FRAME = pd.DataFrame(MATRIX, NAMES, NAMES)
FIRST, SECOND = np.triu_indices(5, 1)
EDGES = pd.DataFrame({"source": FIRST, "target": SECOND, "weight": MATRIX[FIRST, SECOND]})
NAMED_EDGES = EDGES.assign(source=np.take(NAMES, FIRST), target=np.take(NAMES, SECOND))


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "net.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_graph(tmp_path / "net.csv", Reading(**options))

    return read_text


def read_stack(path, **options):
    reading = Reading(**options)
    return packed_stack(read_records(path, reading), reading)


def saved(matrix, **options):
    text = io.StringIO()
    np.savetxt(text, matrix, **options)
    return text.getvalue()


def with_diagonal(value):
    return np.where(np.eye(5, dtype=bool), value, MATRIX)


def bare(matrix, **options):
    return pd.DataFrame(matrix).to_csv(header=False, index=False, **options)


UNNAMED = {
    "commas": bare(MATRIX),
    "Windows": saved(MATRIX, delimiter=";", newline="\r\n"),
    "tabs": saved(MATRIX, delimiter="\t"),
    "aligned": saved(MATRIX, fmt="%16.7e"),
    "trailing tabs": saved(MATRIX, delimiter="\t", newline="\t\r\n"),
    "comments": saved(MATRIX, delimiter=",", header="command: a, b; c", footer="end"),
    "decimal commas": bare(MATRIX, sep=";", decimal=","),
    "decimal commas and spaces": bare(MATRIX, sep=" ", decimal=","),
    "quoted decimal commas": bare(MATRIX, decimal=","),
    "title and blank rows": "Subject 1,,\n\n" + bare(MATRIX).replace("\n", "\n,,,,\n"),
    "Markdown fence": f"```csv\n{bare(MATRIX)}```\n",
    "empty first column": "".join(f",{line}\n" for line in bare(MATRIX).split()),
    "NaN diagonal": saved(with_diagonal(np.nan)),
    "empty diagonal": bare(with_diagonal(np.nan)),
    "infinite diagonal": bare(with_diagonal(np.inf), sep=";", decimal=",").replace("inf", "Inf"),
    "pandas": pd.DataFrame(MATRIX).to_csv(),
    "atlas numbers": pd.DataFrame(MATRIX, [17, 10, 53, 4, 9], [17, 10, 53, 4, 9]).to_csv(),
    "pandas without index": pd.DataFrame(MATRIX).to_csv(index=False),
    "R": pd.DataFrame(MATRIX, range(1, 6), [f"V{k}" for k in range(1, 6)]).to_csv(quoting=2),
    "edges both ways": bare(np.vstack([EDGES, EDGES.iloc[:, [1, 0, 2]]])),
}
NAMED = {
    "labelled": FRAME.to_csv(index_label="region"),
    "rows in another order": FRAME[::-1].to_csv(),
    "header only": FRAME.to_csv(index=False, sep="\t"),
    "row names only": FRAME.to_csv(header=False),
    "write.table": FRAME.to_csv(sep=" ", index_label=False, quoting=2),
    "R's column names": FRAME.rename(columns=lambda x: x.replace("-", ".")).to_csv(),
    "UTF-16": FRAME.to_csv(sep="\t").encode("utf-16"),
    "BOM": FRAME.to_csv().encode("utf-8-sig"),
}
HALVES = {
    "upper": bare(np.triu(with_diagonal(7.0))),
    "NaN below": saved(np.where(np.tri(5), np.nan, MATRIX)),
    "empty above": FRAME.where(np.tri(5, k=-1) > 0).to_csv(),
    "edges": EDGES.to_csv(),
    "edges from 1": saved(EDGES + np.array([1, 1, 0])),
    "edges in any direction": EDGES.assign(
        source=np.where(FIRST % 2, FIRST, SECOND), target=np.where(FIRST % 2, SECOND, FIRST)
    ).to_csv(index=False),
    "named edges": "Exported,today\n" + NAMED_EDGES[::-1].to_csv(index=False),
    "named edges, no header": NAMED_EDGES.to_csv(index=False, header=False, sep="\t"),
    "Gephi": EDGES.rename(columns=str.title).assign(Type="Undirected").to_csv(index_label="Id"),
}


@pytest.mark.parametrize("form", [*UNNAMED, *NAMED])
def test_a_matrix_is_the_same_however_it_was_saved(read, form):
    found = read((UNNAMED | NAMED)[form])
    np.testing.assert_array_equal(found, MATRIX)
    assert not found.directed
    assert form in UNNAMED or list(found.nodes) == NAMES


CELLS = st.sampled_from(["0", "1", "2", "7", "87", "5.168", "-0.5", "1e3", "nan", "inf"])


@given(arrays(object, (5, 5), elements=CELLS), st.sampled_from([",", ";", "\t", " ", ", "]))
def test_a_bare_matrix_is_read_as_its_cells_would_be(cells, separator):
    text = "\n".join(map(separator.join, cells)).encode()
    if (found := bare_matrix(text)) is not None:
        grid = as_grid(text_rows(text, "a"), "a", lambda _: False, is_typed=False)
        (expected,) = grid_records(grid, Reading())
        np.testing.assert_array_equal(found, expected.values)


@pytest.mark.parametrize("form", HALVES)
def test_half_a_matrix_needs_a_direction(read, form):
    with pytest.raises(ValueError, match=r"--undirected.*--directed"):
        read(HALVES[form])
    np.testing.assert_array_equal(read(HALVES[form], directed=False), MATRIX)
    assert read(HALVES[form], directed=True).n_edges == 10


def test_nodes_without_edges_are_never_guessed(read):
    text = "1 2\n2 4\n4 1\n5 1\n"
    with pytest.raises(ValueError, match=r"3 has no edge.*--nodes 5.*--nodes 4"):
        read(text, directed=False)
    for n in (4, 5, 9):
        assert read(text, directed=False, n_nodes=n).shape == (n, n)
    assert read("from,to\nx,y\ny,z", directed=True, n_nodes=5).n_nodes == 5


@pytest.mark.parametrize(
    "text", ["0 1\n1 2\n2 0", "c,a\na,b\nb,c", "node1 node2\nnode2 x\nx node1", "#a,b\nb,c\nc,#a"]
)
def test_no_edge_of_a_short_list_is_taken_for_a_header_or_comment(read, text):
    assert repr(read(text, directed=False)) == "Graph: 3 nodes, 3 edges, undirected, binary"


def test_weights_under_another_name(read):
    text = EDGES.rename(columns={"weight": "FA"}).to_csv(index=False)
    with pytest.raises(ValueError, match=r"'FA'\. Name the weights with --weight"):
        read(text, directed=False)
    np.testing.assert_array_equal(read(text, directed=False, weight="fa"), MATRIX)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no matrix|not a text file"),
        ("source,target\n", "no edges"),
        (bare(np.ones((7, 5))), "7 rows and 5 columns"),
        (bare(np.vstack([MATRIX, MATRIX[:1]])), "6 rows and 5 columns"),
        (bare(MATRIX[:, :3]), "nor an edge list"),
        (bare(np.where(np.tri(5), np.nan, MATRIX)), "empty cell in row 2, column 2"),
        (bare(MATRIX).replace(str(MATRIX[1, 3]), "x"), "row 2, column 4 .* not 'x'"),
        (FRAME.to_csv().replace(str(MATRIX[1, 3]), "NA"), "'L-Ins' and 'R-Ins' is missing"),
        (FRAME.rename({"L Amy": "Other"}).to_csv(), "only its rows has 'Other'"),
        (FRAME.rename(columns={"L Amy": "R Amy"}).to_csv(), "repeated node names"),
        (bare(np.block([[np.arange(6)], [np.arange(1, 6)[:, None], MATRIX]])), "corner cell"),
        ("0 1 5\n1 2 3\n2 0 4", "a matrix or 3 edges"),
        ("0;87;5.168\n87;0;2\n5.168;2;0", "decimals or thousands"),
        ("0;87;5,168\n87;0;2\n5,168;2;0", "decimals or thousands"),
        ("from,to,weight\n0,1,1_0", "row 2, column 3 .* not '1_0'"),
        ("from,to\n0,1\n1,2\n0,1", "Rows 2 and 4 .* the same edge"),
        ("from,to,weight\n0,1,2\n1,2,\n", "row 3 .* missing"),
        ("from,to\nx,y\ny,\n", "missing in row 3, column 2"),
        ("from,to\nx,y\nY,x\n", "differ only in case"),
        ("from,to\n0,1\n1,99999999999\n", "has no edge"),
        ("left,right\nx,y\ny,z\nz,x\nz,y", "head its columns"),
        ("id,A.B,A.C,B.C\n1,1,2,3\n2,1,2,3", "holds 2 networks"),
        ("A.B,A.C,A.D,A.E,B.C,B.D,B.E,C.D,C.E\n" + "1," * 9, r"no column for the pairs 'D\.E'"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_two_weights_for_one_undirected_edge(read):
    with pytest.raises(ValueError, match="two weights"):
        read("from,to,weight\n0,1,2\n1,0,3", directed=False)


@pytest.mark.parametrize("joint", [".", "_", " - "])
def test_one_row_of_pairs_for_each_subject(tmp_path, joint):
    nodes = ["L_a", "L_b", "R_a", "R_b", "R_c"]
    columns = [nodes[a] + joint + nodes[b] for a, b in zip(FIRST, SECOND, strict=True)]
    table = pd.DataFrame(STACK[:, FIRST, SECOND], columns=columns)
    table.assign(**{"mean.fd": 0.1, "Subject_ID": [7, 8, 9]}).to_csv(tmp_path / "a.csv.gz")
    records = read_records(tmp_path / "a.csv.gz", Reading())
    assert [(each.subject, each.facts["mean.fd"]) for each in records] == [
        (x, "0.1") for x in "789"
    ]
    found = packed_stack(records, Reading())
    np.testing.assert_array_equal(found, STACK)
    assert list(found.nodes) == nodes


def test_an_edge_list_with_subjects(tmp_path):
    parts = [
        EDGES.assign(weight=matrix[FIRST, SECOND], subject=f"s{k}", age=k)
        for k, matrix in enumerate(STACK)
    ]
    text = "".join(part.to_csv(index=False) for part in parts)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(text.encode()))
    np.testing.assert_array_equal(read_stack(tmp_path / "a.csv.gz", directed=False), STACK)
    assert read_records(tmp_path / "a.csv.gz", Reading())[2].facts["age"] == "2"


def test_a_folder_in_natural_order_with_nodes_matched_by_name(tmp_path):
    for name, matrix, step in zip(("s2", "s9", "s10"), STACK, (1, -1, 1), strict=True):
        pd.DataFrame(matrix, NAMES, NAMES).iloc[::step, ::step].to_csv(tmp_path / f"{name}.csv")
    for other in ("README.txt", "._s2.csv", "plot.png"):
        (tmp_path / other).write_text("no matrix")
    np.testing.assert_array_equal(read_stack(tmp_path), STACK)
    for text, message in [
        (bare(MATRIX), "names its nodes, unlike .*s11"),
        (FRAME.iloc[:4, :4].to_csv(), "Tälamus"),
        ((FRAME + np.tri(5)).to_csv(), "symmetric, but not .*s11"),
    ]:
        (tmp_path / "s11.csv").write_text(text, encoding="utf-8")
        with pytest.raises(ValueError, match=message):
            read_stack(tmp_path)


def save_matlab_73(path, name, array):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset(name, data=array.T).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


@pytest.mark.parametrize("axis", [0, -1])
def test_stacks_with_subjects_on_either_axis(tmp_path, axis):
    arcs = STACK + np.triu(STACK)
    array = np.moveaxis(np.where(np.eye(5), np.nan, arcs), 0, axis)
    np.save(tmp_path / "a.npy", array)
    np.savez(tmp_path / "a.npz", z=array, names=NAMES, subjects=[4, 5, 6])
    savemat(tmp_path / "a.mat", {"out": {"Z": array, "names": np.array(NAMES, object)}, "n": 3})
    save_matlab_73(tmp_path / "b.mat", "Z", array)
    for name in ("a.npy", "a.npz", "a.mat", "b.mat"):
        np.testing.assert_array_equal(read_stack(tmp_path / name), arcs)
    assert list(read_stack(tmp_path / "a.mat").nodes) == NAMES
    assert [each.subject for each in read_records(tmp_path / "a.npz", Reading())] == list("456")


def test_as_many_subjects_as_nodes(tmp_path):
    cube = noise_networks(5, 5, 0)
    np.save(tmp_path / "a.npy", np.moveaxis(cube, 0, -1))
    np.testing.assert_array_equal(read_stack(tmp_path / "a.npy"), cube)
    np.save(tmp_path / "b.npy", cube + np.triu(cube))
    with pytest.raises(ValueError, match="--subject-axis"):
        read_stack(tmp_path / "b.npy")
    found = read_stack(tmp_path / "b.npy", subject_axis="first")
    np.testing.assert_array_equal(found, cube + np.triu(cube))


def test_cells_sparse_matrices_and_several_variables(tmp_path):
    cells = np.empty(3, object)
    cells[:] = list(STACK)
    savemat(tmp_path / "cells.mat", {"c": cells})
    np.testing.assert_array_equal(read_stack(tmp_path / "cells.mat"), STACK)
    savemat(tmp_path / "sparse.mat", {"A": sparse.csc_array(MATRIX)})
    sparse.save_npz(tmp_path / "sparse.npz", sparse.csr_array(MATRIX))
    for name in ("sparse.mat", "sparse.npz"):
        np.testing.assert_array_equal(read_graph(tmp_path / name, Reading()), MATRIX)
    np.savez(tmp_path / "a.npz", lengths=MATRIX, **{f"s{k}": x for k, x in enumerate(STACK)})
    with pytest.raises(ValueError, match=r"'lengths', 's0'.*--variable"):
        read_stack(tmp_path / "a.npz")
    np.testing.assert_array_equal(read_stack(tmp_path / "a.npz", variable="s*"), STACK)


def test_objects_and_damaged_files_are_refused(tmp_path):
    np.save(tmp_path / "objects.npy", MATRIX.astype(object))
    np.savez(tmp_path / "objects.npz", MATRIX.astype(object))
    for name in ("objects.npy", "objects.npz"):
        with pytest.raises(ValueError, match="holds Python objects"):
            read_stack(tmp_path / name)
    for name in ("a.npy", "a.npz", "a.mat"):
        (tmp_path / name).write_text(bare(MATRIX))
        with pytest.raises(ValueError, match="cannot be read"):
            read_stack(tmp_path / name)


def test_a_gap_in_the_diagonal_is_named(tmp_path):
    (tmp_path / "a.csv").write_text(",a,b\na,2,1\nb,1,\n")
    with pytest.raises(ValueError, match="partly missing or infinite, as at node 'b'"):
        read_networks(tmp_path / "a.csv")


def test_too_many_cells(read, monkeypatch):
    monkeypatch.setattr("netkin.io.text.files.MAX_CELLS", 20)
    with pytest.raises(ValueError, match=r"25 cells; the limit is 20\. Save it as \.npy"):
        read(bare(MATRIX))
