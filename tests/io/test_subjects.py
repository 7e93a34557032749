import numpy as np
import pandas as pd
import pyreadstat
import pytest

from benchmarks.suites.cohorts import noise_networks
from netkin._core.errors import NetkinWarning
from netkin.io.networks.records import Reading
from netkin.io.networks.subjects import Roles, read_subjects

STACK = noise_networks(6, 4, 0)
NUMBERS = [1, 2, 3, 10, 11, 21]
TABLE = pd.DataFrame(
    {"id": NUMBERS, "Group": list("baabab"), "age": [30.5, 41, 28, 35, 52, 47], "site": [1, 2] * 3}
)


@pytest.fixture
def read(tmp_path):
    def read_folder(table=TABLE, name="sub-{:02}_ses-1.txt", id_column=None, **roles):
        for number, matrix in zip(NUMBERS, STACK, strict=True):
            np.savetxt(tmp_path / name.format(number), matrix)
        table.to_csv(tmp_path / "people.csv", index=False, sep=";", decimal=",")
        roles = Roles(**{"table": tmp_path / "people.csv", "by": "group", **roles})
        return read_subjects([tmp_path], roles, Reading(id_column=id_column))

    return read_folder


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("sub-{:02}_ses-1.txt", "{}"),
        ("sub-{:02}_ses-1.txt", "sub-{:02}"),
        ("ROICorrelation_FisherZ_Sub{:03}.txt", "SUB_{}"),
        ("{}.txt", "{}.txt"),
    ],
)
def test_subjects_are_matched_by_id_not_by_row(read, name, ids):
    table = TABLE.assign(id=TABLE.id.map(ids.format))[::-1]
    found = read(table, name, covariates=["AGE"], categories=["site"])
    np.testing.assert_array_equal(found.networks, STACK)
    assert (found.groups, found.labels) == (list("baabab"), ["a", "b"])
    assert list(found.covariates["age"]) == list(TABLE.age)
    assert found.covariates["site"] == list("121212")


def test_whoever_is_left_out_is_named(read):
    with pytest.warns(NetkinWarning) as caught:
        found = read(TABLE.replace({"id": {1: 99}}))
    assert "'sub-01_ses-1'" in str(caught[0].message)
    assert "'99'" in str(caught[1].message)
    np.testing.assert_array_equal(found.networks, STACK[1:])


def test_two_of_several_groups(read):
    table = TABLE.assign(Group=list("baacab"), age=[1, 2, 3, None, 5, 6])
    found = read(table, groups=["B", "a"], covariates=["age"])
    assert (found.labels, found.subjects) == (["b", "a"], ["1", "2", "3", "11", "21"])


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TABLE.rename(columns={"id": "code"}), {}, "with --id"),
        (TABLE.assign(id=list("uvwxyz")), {}, "No id .* fits a network"),
        (TABLE.replace({"id": {2: 1}}), {}, "several rows for '1'"),
        (TABLE.assign(Group=list("abcabc")), {}, "--groups A B"),
        (TABLE.replace({41: None}), {"covariates": ["age"]}, "'age' has no value for '2'"),
        (TABLE.replace({41: "41y"}), {"covariates": ["age"]}, "'41y' for '2'"),
        (TABLE.replace({41: -999}), {"covariates": ["age"]}, "codes for missing"),
        (TABLE.assign(sex=list("mMffmf")), {"covariates": ["sex"]}, "only in case"),
        (TABLE, {"covariates": ["iq"]}, "no column 'iq'"),
        (TABLE, {"by": None}, "--by"),
    ],
)
def test_mistakes_are_named(read, table, options, message):
    with pytest.raises(ValueError, match=message):
        read(table, **options)


def test_a_stack_without_ids_goes_by_the_rows(tmp_path):
    np.save(tmp_path / "all.npy", STACK)
    arguments = [tmp_path / "all.npy"], Roles(tmp_path / "people.csv", "group"), Reading()
    TABLE.to_csv(tmp_path / "people.csv")
    assert read_subjects(*arguments).groups == list("baabab")
    TABLE.Group.to_csv(tmp_path / "people.csv", index=False)
    assert read_subjects(*arguments).groups == list("baabab")
    TABLE[1:].to_csv(tmp_path / "people.csv")
    with pytest.raises(ValueError, match="5 rows for 6 networks"):
        read_subjects(*arguments)
    np.save(tmp_path / "late.npy", STACK[0])
    with pytest.raises(ValueError, match="has an id, unlike matrix 1 of"):
        read_subjects([tmp_path], *arguments[1:])


def test_the_table_may_be_a_sheet_or_from_spss(tmp_path):
    np.savez(tmp_path / "all.npz", z=STACK, subjects=NUMBERS)
    TABLE[::-1].to_excel(tmp_path / "people.xlsx", startrow=2)
    coded = TABLE.assign(Group=TABLE.Group.map({"a": 2, "b": 1}))[::-1]
    labels = {"Group": {2: "a", 1: "b"}, "age": {999: "unknown"}}
    pyreadstat.write_sav(coded, tmp_path / "people.sav", variable_value_labels=labels)
    for name, groups in (("people.xlsx", None), ("people.sav", ["2", "b"])):
        roles = Roles(tmp_path / name, "group", groups, covariates=["age"])
        found = read_subjects([tmp_path / "all.npz"], roles, Reading())
        assert (found.groups, found.labels) == (list("baabab"), ["a", "b"])
        assert list(found.covariates["age"]) == list(TABLE.age)


def test_two_folders_are_two_groups_and_pair_by_id(tmp_path):
    folders = [tmp_path / "pre", tmp_path / "post"]
    for folder, half in zip(folders, np.split(STACK, 2), strict=True):
        folder.mkdir()
        for number, matrix in zip(NUMBERS, half, strict=False):
            np.save(folder / f"s{number}_{folder.name}.npy", matrix)
    found = read_subjects(folders, Roles(paired=True), Reading())
    assert (found.labels, found.paired) == (["pre", "post"], list("123123"))
    TABLE[:3].to_csv(tmp_path / "people.csv")
    with pytest.raises(ValueError, match=r"several networks of '1', '2', '3'.*--paired"):
        read_subjects(folders, Roles(tmp_path / "people.csv", covariates=["age"]), Reading())


def test_two_arrays_are_read_without_pandas(tmp_path, run_python):
    np.save(tmp_path / "a.npy", STACK[:3])
    np.save(tmp_path / "b.npy", STACK[3:])
    code = f"""
        import sys
        from pathlib import Path
        from netkin.io.networks.subjects import Reading, Roles, read_subjects
        found = read_subjects(sorted(Path({str(tmp_path)!r}).iterdir()), Roles(), Reading())
        print(*found.groups, "pandas" in sys.modules)
    """
    assert run_python(code) == "a a a b b b False"
