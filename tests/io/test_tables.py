"""One survey, saved in every format and layout."""

import gzip
import json
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata
import xlwt
from pandas.testing import assert_frame_equal

import netkin
from netkin.io import read_survey, read_table
from netkin.io.text import files

pytestmark = pytest.mark.filterwarnings("ignore:.*german.csv is not Unicode")

ITEMS = ["q1", "q2", "q3", "mood"]
SCALE = ["never", "rarely", "often", "always"]
DATA = pd.DataFrame(np.random.default_rng(0).integers(1, 5, (60, 4)), columns=ITEMS, dtype=float)
DATA = DATA.assign(mood=DATA.mood / 4 + np.arange(60) / 8).mask(np.eye(60, 4, k=-3) > 0)
DATA.insert(0, "land", ["DE", "Türkiye"] * 30)
GROUPS = {label: rows[ITEMS].reset_index(drop=True) for label, rows in DATA.groupby("land")}
WORDS = DATA.assign(**{x: DATA[x].map(dict(enumerate(SCALE, 1))) for x in ITEMS[:3]})


def assert_groups(survey, expected=GROUPS):
    assert list(survey.tables) == list(expected)
    for label, rows in expected.items():
        assert_frame_equal(survey.tables[label], rows, check_exact=True)


def write_sheets(path, sheets, **options):
    with pd.ExcelWriter(path) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False, **options)


def write_titled_sheet(frame, path):
    write_sheets(path, {"data": frame}, startrow=3, startcol=1, na_rep=".")
    book = openpyxl.load_workbook(path)
    book["data"]["A1"], book["data"]["B2"], book["data"]["C2"] = "Our survey", "Year", 2026
    book.save(path)


def write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for (row, column), cell in np.ndenumerate(np.vstack([frame.columns, frame.astype(object)])):
        if pd.notna(cell):
            sheet.write(row, column, cell)
    book.save(path)


WRITERS = {
    "a.csv": lambda frame, path: frame.to_csv(path, index=False),
    "a.tsv.gz": lambda frame, path: frame.to_csv(path, sep="\t", na_rep="NA"),
    "german.csv": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", encoding="cp1252"),
    "r.txt": lambda frame, path: frame.to_csv(path, sep=" ", na_rep="NA", index_label=False),
    "A.XLSX": lambda frame, path: frame.to_excel(path, engine="openpyxl"),
    "titled.xlsx": write_titled_sheet,
    "a.xls": write_xls,
    "a.sav": pyreadstat.write_sav,
    "a.zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "a.dta": pyreadstat.write_dta,
    "a.parquet": lambda frame, path: (
        frame[::-1].set_index(frame.index * 1.5)[::-1].to_parquet(path)
    ),
    "a.rds": lambda frame, path: rdata.write_rds(
        path, frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "string[python]"))
    ),
}


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="a.csv"):
        WRITERS[name](frame, tmp_path / name)
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_groups(saved, name):
    path = saved(DATA, name)
    assert_groups(read_survey(path, "LAND"))
    assert_frame_equal(read_table(path, columns="land:mood"), DATA, check_dtype=False)


@pytest.mark.parametrize("name", WRITERS)
def test_one_file_for_each_group(tmp_path, name):
    paths = [tmp_path / "DE.csv", tmp_path / f"Türkiye.{name.partition('.')[2]}"]
    GROUPS["DE"].to_csv(paths[0], index=False)
    WRITERS[name](GROUPS["Türkiye"].iloc[:, ::-1].rename(columns=str.upper), paths[1])
    assert_groups(read_survey(paths))


def test_files_with_a_column_of_groups_are_joined(saved):
    assert_groups(read_survey([saved(DATA[:25], "a.sav"), saved(DATA[25:], "german.csv")], "land"))


def test_one_sheet_for_each_group(tmp_path):
    path = tmp_path / "a.xlsx"
    write_sheets(path, GROUPS | {"empty": pd.DataFrame()})
    assert_groups(read_survey(path))
    write_sheets(path, GROUPS | {"notes": pd.DataFrame({"About": ["these data"]})})
    with pytest.warns(netkin.NetkinWarning, match="no table with a header: 'notes'"):
        assert_groups(read_survey(path))
    write_sheets(path, GROUPS | {"codebook": pd.DataFrame({"item": ITEMS, "text": SCALE})})
    with pytest.raises(ValueError, match=r"no columns 'item', 'text'.*groups"):
        read_survey(path)
    assert_groups(read_survey(path, groups=["de", "türkiye"]))


@pytest.mark.parametrize("name", ["a.csv", "A.XLSX"])
def test_an_error_of_a_formula_is_no_missing_value(saved, name):
    def with_gaps_as(error):  # openpyxl saves such a text as an error cell.
        return saved(DATA.astype({"q1": object}).fillna({"q1": error}), name)

    assert_groups(read_survey(with_gaps_as("#N/A"), "land"))
    path = with_gaps_as("#DIV/0!")
    with pytest.raises(ValueError, match="row 5 has '#DIV/0!' under 'q1'"):
        read_survey(path, "land")
    assert_groups(read_survey(path, "land", answers=["#DIV/0!=NA"]))


def test_two_sheets_with_the_column_of_groups_are_not_joined_unasked(tmp_path):
    write_sheets(tmp_path / "a.xlsx", {"raw": DATA[5:], "clean": DATA, "other": GROUPS["DE"]})
    with pytest.raises(ValueError, match=r"sheets 'raw', 'clean'\. Choose with sheet"):
        read_survey(tmp_path / "a.xlsx", "land")
    with pytest.raises(ValueError, match="Did you mean 'clean'"):
        read_survey(tmp_path / "a.xlsx", "land", sheet="claen")
    assert_groups(read_survey(tmp_path / "a.xlsx", "land", sheet="Clean"))


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ("Q1:q3", ITEMS[:3]),
        ("q*", ITEMS[:3]),
        (["mood", "q?"], ["mood", *ITEMS[:3]]),
        ("q3, q1", ["q3", "q1"]),
        ("*", ITEMS),
    ],
)
def test_items_by_name_range_or_pattern(saved, items, expected):
    assert list(read_survey(saved(DATA), "land", items=items).tables["DE"]) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"items": "q3:q1"}, "'q1' comes first"),
        ({"items": "z*"}, r"matches 'z\*'"),
        ({"items": ["q1", "mod"]}, "Did you mean 'mood'"),
        ({"groups": ["DE", "Turkiye"]}, "Did you mean 'Türkiye'"),
        ({"sheet": "a"}, "no Excel workbook"),
        ({"answers": ["a", "b", "A"]}, "'A' twice"),
    ],
)
def test_mistakes_in_what_is_typed(saved, options, message):
    with pytest.raises(ValueError, match=message):
        read_survey(saved(DATA), "land", **options)


@pytest.mark.parametrize(("name", "extra"), [("a.csv", 2), ("a.csv", 1), ("titled.xlsx", 1)])
def test_qualtrics(saved, name, extra):
    records = {"StartDate": "2026-01-02 10:00", "Status": 0, "Progress": 100, "Finished": 1}
    table = DATA.assign(**records, ResponseId=[f"R_{k}" for k in range(60)])
    questions = {x: f'How often,\n"really", {x}?' for x in table} | {"StartDate": "Start Date"}
    rows = [questions, {x: json.dumps({"ImportId": x}) for x in table}][:extra]
    with pytest.warns(netkin.NetkinWarning, match=r"Progress, Finished \(survey record"):
        assert_groups(read_survey(saved(pd.concat([pd.DataFrame(rows), table]), name), "land"))


@pytest.mark.parametrize("name", ["a.csv", "A.XLSX", "a.sav", "a.parquet"])
def test_identifiers_and_text_are_left_out_and_named(saved, name):
    table = DATA.assign(
        code=np.arange(60) * 7 + 1000,
        SubjectID=np.arange(60) // 4,
        pspwght=0.5,
        region=["west", "east"] * 30,
        remark=["too long,\nand dull", "5", "fine", "fine", "no", *[None] * 55],
        day=pd.Timestamp("2026-01-02"),
        unused=np.nan,
    )
    with pytest.warns(netkin.NetkinWarning, match=r"code, SubjectID \(identifier\); pspwght"):
        survey = read_survey(saved(table, name), "land", items="q1:unused")
    assert_groups(survey)
    assert list(survey.left_out) == list(table)[5:]
    assert "code" in read_survey(saved(table, name), "land", items=["q1", "code"]).tables["DE"]


def test_different_whole_numbers_may_be_answers(saved):
    incomes = np.random.default_rng(0).choice(90_000, 120, replace=False)
    with pytest.raises(ValueError, match="'income' has another whole number for each person"):
        read_survey(saved(pd.concat([DATA, DATA]).assign(income=incomes)), "land")


@pytest.mark.parametrize("name", ["a.csv", "a.rds"])
def test_words_need_their_order(saved, name):
    path = saved(WORDS, name)
    with pytest.raises(ValueError, match=r"'q1', 'q2', 'q3' hold words with no order.*answers="):
        read_survey(path, "land")
    with pytest.raises(ValueError, match="'q1' has 'always'"):
        read_survey(path, "land", answers=SCALE[:3])
    assert_groups(read_survey(path, "land", answers=[["no", "yes"], [x.upper() for x in SCALE]]))
    assert_groups(read_survey(path, "land", answers={x: k for k, x in enumerate(SCALE, 1)}))


@pytest.mark.parametrize("scale", [SCALE, ["nie", "selten", "oft", "immer"], ["нет", "да"] * 2])
def test_one_item_in_words_is_not_taken_for_a_comment(saved, scale):
    with pytest.raises(ValueError, match=r"'q2' hold words.*answers=.*exclude"):
        read_survey(saved(DATA.assign(q2=DATA.q2.map(dict(enumerate(scale, 1))))), "land")


def test_words_among_numbers(saved):
    path = saved(DATA.astype(object).fillna("Don't know").replace({"q1": {4.0: "always"}}))
    with pytest.raises(ValueError, match="WORD=NUMBER"):
        read_survey(path, "land")
    assert_groups(read_survey(path, "land", answers={"don't know": None, "always": 4}))


def test_ordered_categories_have_an_order(saved):
    ordered = pd.CategoricalDtype(SCALE, ordered=True)
    table = WORDS.astype(dict.fromkeys(ITEMS[:3], ordered) | {"land": "category"})
    assert_groups(read_survey(saved(table, "a.parquet"), "land"))


def test_the_types_of_r():
    path = Path(__file__).parents[1] / "fixtures" / "survey.rds"
    with pytest.raises(ValueError, match="'words' hold words with no order"):
        read_survey(path, "group", items=["*", "words"])
    with pytest.warns(netkin.NetkinWarning, match=r"day \(text\)"):
        found = read_survey(path, "group", answers=["never", "often", "always"]).to_frame()
    expected = [[np.nan] * 5, [3, 1, 3, 1, np.nan], [2, 5, 2, 1, 1], [1, np.nan, 1, 0, 2]]
    expected[0][1] = 1
    np.testing.assert_array_equal(found, expected)


def test_declared_missing_values_and_value_labels(tmp_path):
    coded = DATA.assign(land=[2.0, 1.0] * 30)
    labels = {"land": {2: "DE", 1: "Türkiye"}, "q1": dict(enumerate(SCALE, 1)) | {5: "Refusal"}}
    ranges = {"q1": [5], "q2": [{"lo": 5, "hi": 9}], "q3": [5], "mood": [5.01]}
    spss = coded.fillna({"mood": 5.01}).fillna(5)
    pyreadstat.write_sav(
        spss, tmp_path / "a.sav", variable_value_labels=labels, missing_ranges=ranges
    )
    pyreadstat.write_dta(
        coded.astype(dict.fromkeys(ITEMS, object)).fillna("a"),
        tmp_path / "a.dta",
        variable_value_labels=labels,
        missing_user_values={name: ["a"] for name in ITEMS},
    )
    for name in ("a.sav", "a.dta"):
        assert_groups(read_survey(tmp_path / name, "land"))
        assert_groups(read_survey(tmp_path / name, "land", groups=[2, "türkiye"]))
    pyreadstat.write_sav(spss, tmp_path / "a.sav", variable_value_labels=labels)
    with pytest.raises(ValueError, match=r"\(5\) are in 'q1'.*codes_in.*check_codes=False"):
        read_survey(tmp_path / "a.sav", "land")


def test_labels_that_differ_in_case_or_spacing(saved):
    path = saved(DATA.assign(land=["d e", *DATA.land[1:]]))
    with pytest.raises(ValueError, match=r"only in case or spacing.*merge_labels=True"):
        read_survey(path, "land")
    assert_groups(read_survey(path, "land", merge_labels=True))


@pytest.mark.parametrize("label", ["Total", "mean:", "```"])
@pytest.mark.parametrize("name", ["a.csv", "A.XLSX"])
def test_a_footer_is_no_person_and_no_group(saved, name, label):
    named = pytest.warns(netkin.NetkinWarning, match=rf"below the data.*row 62 \('{label}'\)")
    path = saved(pd.concat([DATA, pd.DataFrame({"land": [label], "q1": 2.0}, [60])]), name)
    with named:
        assert_groups(read_survey(path, "land"))
    with named:
        assert len(read_table(path)) == 60


def test_a_footer_may_be_labelled_in_a_column_that_is_not_used(saved):
    footers = pd.DataFrame({"who": ["Min", "Max"], "land": ["DE", "Türkiye"], "q1": 1.0})
    table = pd.concat([DATA.assign(who="somebody"), footers])[["who", *DATA]]
    with pytest.warns(netkin.NetkinWarning, match=r"row 62 \('Min'\), row 63 \('Max'\)"):
        assert_groups(read_survey(saved(table), "land", items=ITEMS))


@pytest.mark.parametrize("summary", ["sum", "mean"])
def test_a_footer_without_a_label_is_refused(saved, summary):
    table = pd.concat([GROUPS["DE"], GROUPS["DE"].agg([summary, "std"]).round(2)])
    with pytest.raises(ValueError, match=r"Row 32 of .*a.csv holds the sums or means"):
        read_survey([saved(GROUPS["Türkiye"], "a.sav"), saved(table)])


def test_a_person_may_be_called_max_and_a_group_total(saved):
    table = DATA.assign(who=["Ann"] * 59 + ["Max"])[["who", *DATA]]
    assert_groups(read_survey(saved(table), "land", items=ITEMS))
    assert len(read_survey(saved(DATA.replace("Türkiye", "total")), "land").tables["total"]) == 30


@pytest.mark.parametrize(("label", "encoding"), [("Сербия", "cp1251"), ("Česko", "cp1250")])
def test_another_encoding_is_asked_for(tmp_path, label, encoding):
    DATA.replace("Türkiye", label).to_csv(tmp_path / "a.csv", encoding=encoding)
    with pytest.warns(netkin.NetkinWarning, match=f"not Unicode.*{encoding}"):
        read_survey(tmp_path / "a.csv", "land")
    assert label in read_survey(tmp_path / "a.csv", "land", encoding=encoding).tables


@pytest.mark.parametrize("cells", [["1", "10", "", "NA", "-3", " ", "."], ["1", "2.5", ""]])
def test_short_cells_in_a_long_column(tmp_path, cells):
    column = np.random.default_rng(0).choice(cells, 700)
    (tmp_path / "a.csv").write_text("a,b\n" + "".join(f"0,{cell}\n" for cell in column))
    expected = pd.to_numeric(column, errors="coerce")
    np.testing.assert_array_equal(read_table(tmp_path / "a.csv").b, expected)


@pytest.mark.parametrize("damage", ['{},"5 feet', "{},a,b"])
@pytest.mark.parametrize("large", [0, 10**9])
def test_damage_in_a_column_that_is_not_read(tmp_path, monkeypatch, damage, large):
    """Far below the rows that settle the layout."""
    monkeypatch.setattr("netkin.io.tables.opening.LARGE_BYTES", large)
    lines = ["land,a,b,remark", *(f"{k % 2},{k % 3},{k % 5},ok" for k in range(900))]
    lines[700], lines[705] = damage.format("1,2,3"), '1,2,3,6 inches"'
    (tmp_path / "a.csv").write_text("\n".join(lines))
    with pytest.raises(ValueError, match="ow 701"):
        read_survey(tmp_path / "a.csv", "land", items="a:b")


@pytest.mark.parametrize("width", [200, 300])
def test_a_wide_table_takes_no_large_buffer_for_each_column(tmp_path, monkeypatch, width):
    monkeypatch.setattr("netkin.io.tables.opening.LARGE_BYTES", 0)
    frame = pd.DataFrame(np.arange(3.0 * width).reshape(3, -1)).add_prefix("q")
    frame.to_csv(tmp_path / "a.csv", index=False)
    read_table(tmp_path / "a.csv", columns="q0")  # Compiling is slow while memory is traced.
    tracemalloc.start()
    try:
        assert_frame_equal(read_table(tmp_path / "a.csv"), frame)
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["A.XLSX", "a.sav", "a.dta", "a.parquet", "a.rds", "a.tsv.gz"])
def test_a_damaged_file_is_named(saved, name):
    path = saved(DATA, name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ValueError, match=f"{name} cannot be read as"):
        read_survey(path, "land")


def test_what_unpacks_past_a_limit_is_refused(tmp_path, saved, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "land", 1
    book.save(tmp_path / "corner.xlsx")
    with pytest.raises(ValueError, match="span 17,179,869,184 cells"):
        read_table(tmp_path / "corner.xlsx")
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 50_000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 60_000)
    (tmp_path / "a.rds").write_bytes(gzip.compress(b"X\n" + bytes(60_000)))
    for path in (tmp_path / "a.xlsx", tmp_path / "a.rds"):
        with pytest.raises(ValueError, match=r"unpacks to.*50,000"):
            read_table(path)


@pytest.mark.parametrize("corner", [None, False], ids=["pandas", "R"])
def test_numbered_columns_beside_row_names(tmp_path, corner):
    values = np.arange(12).reshape(4, 3) + 0.5
    pd.DataFrame(values).to_csv(tmp_path / "a.csv", index_label=corner)
    assert_frame_equal(read_table(tmp_path / "a.csv"), pd.DataFrame(values, columns=[*"012"]))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "3", "x"], r"row 5 has 'x' under 'b'\. .* choose other columns\.$"),
        (["2.718,8", "3,5"], r"'2\.718,8' under 'b'\. .* no thousands separators"),
        (["1,200", "950"], r"a\.csv, the ',' in '1,200' .* decimal=',' or"),
        (["1.200", "950", "n/a"], r"a\.csv, the '\.' in '1\.200' .* decimal='\.' or"),
    ],
)
def test_doubtful_numbers_get_advice_that_can_be_followed(tmp_path, cells, message):
    (tmp_path / "a.csv").write_text("a;b\n" + "".join(f"1;{cell}\n" for cell in cells))
    with pytest.raises(ValueError, match=message):
        read_table(tmp_path / "a.csv")


def test_negative_decimals_are_no_thousands(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,-1.234\n2,-2.345\n")
    assert list(read_table(tmp_path / "a.csv").b) == [-1.234, -2.345]
