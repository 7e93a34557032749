import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import netkin
from netkin.io.surveys.loading import Selection, load_survey
from netkin.io.tables import opening
from netkin.io.tables.missing_codes import refuse_missing_codes
from netkin.io.text import files

CLEAN = "group,mood,sleep\nx,1,2.5\nx,3,\ny,2,1.25\ny,4,3\n"
EXPECTED = {"x": [[1, 2.5], [3, np.nan]], "y": [[2, 1.25], [4, 3]]}
R_TABLE = '"group" "mood" "sleep"\n"1" "x" 1 2.5\n"2" "x" 3 NA\n"3" "y" 2 1.25\n"4" "y" 4 3\n'


@pytest.fixture(params=[0, opening.LARGE_BYTES], ids=["compiled", "plain"])
def read(tmp_path, request, monkeypatch):
    monkeypatch.setattr(opening, "LARGE_BYTES", request.param)

    def read(content, name="survey.csv", by="group", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_survey([path], Selection(by, **options)).tables

    return read


def assert_clean(groups):
    assert list(groups) == ["x", "y"]
    for label, frame in groups.items():
        assert list(frame.columns) == ["mood", "sleep"]
        assert_array_equal(frame, EXPECTED[label])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("3,\n", "3,NA\n"),
        CLEAN.replace("3,\n", "3,.\n"),
        CLEAN.replace("group", "GROUP"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "Answers by group of people, 2026\n\n" + CLEAN,
        "Our survey,,\n,,\n" + CLEAN,
        ",group,mood,sleep\n1,x,1,2.5\n2,x,3,\n3,y,2,1.25\n4,y,4,3\n",
        R_TABLE,
    ],
)
def test_every_way_of_saving_gives_the_same_groups(read, content):
    assert_clean(read(content))


@pytest.mark.filterwarnings("ignore:.*is not Unicode")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_accents_survive(read, encoding):
    content = CLEAN.replace("x", "Teë Länä-Voçlégü") + "y,1,2\n" * 50
    assert list(read(content.encode(encoding))) == ["Teë Länä-Voçlégü", "y"]


def test_gzip(read):
    assert_clean(read(gzip.compress(CLEAN.encode()), "survey.csv.gz"))
    with pytest.raises(ValueError, match="cannot be read as a whole gzip file"):
        read(gzip.compress(CLEAN.encode())[:-9], "survey.csv.gz")


def test_typed_names_may_differ_in_case(read):
    assert_clean(read(CLEAN + "z,word,1\n", groups=["X", "Y"], items=["MOOD", "Sleep "]))


def test_labels(read):
    assert list(read(CLEAN.replace("x", "e\u0301", 1).replace("x", "\xe9"))) == ["y", "\xe9"]
    assert list(read(CLEAN.replace("x", "1.0").replace("y", "2"), groups=["1", "2"])) == ["1", "2"]
    assert list(read(CLEAN.replace("y", "NA"), groups=["x", "NA"])) == ["x", "NA"]
    assert list(read(CLEAN.replace("y", "X"), groups=["X", "x"])) == ["X", "x"]
    with pytest.warns(netkin.NetkinWarning, match="no value in 'group' were left out: 1"):
        assert_clean(read(CLEAN + ",1,1\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no table"),
        ("group,mood,sleep\n", "no rows"),
        (bytes(range(256)) * 9, "Save it as"),
        (CLEAN + "y,often,1\n", "row 6 has 'often' under 'mood'"),
        (CLEAN + "y,inf,1\n", "row 6 has 'inf'"),
        (CLEAN + "y,1e400,1\n", "row 6 has '1e400'"),
        (CLEAN + "y,1,2,5\n", "Row 6 .* more cells"),
        (CLEAN.replace("x,1,2.5", "x,1,2,5,7"), "[Rr]ow 2|line 2"),
        (CLEAN + 'y,"1,2\n', "unclosed quote"),
        (CLEAN + "X,1,1\n", "'x', 'X', which differ only in case.*--merge-labels"),
        (CLEAN + 'y,"1,234",1\n', "decimals or thousands"),
        (CLEAN + 'y,"1,5",1\n', "row 6 has '1,5'"),
        (CLEAN.replace("sleep", "mood"), "duplicate columns named 'mood'"),
        (CLEAN.replace("mood", "person_id"), r"gives 'sleep'.*person_id \(identifier\)"),
        (CLEAN + 'y,1,"a\ny,2,1\ny,3,b"\n', "row 6 .* runs on over the rows"),
        (CLEAN + "y,99,1\n", r"missing answers \(99\) are in 'mood'"),
    ],
)
def test_doubtful_files_are_refused_with_the_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_all_groups_are_read_in_sorted_order(read):
    content = CLEAN.replace("x", "10").replace("y", "9") + "2,1,1\n"
    assert list(read(content)) == ["2", "9", "10"]
    assert list(read(content, groups=["9", "2", "10"])) == ["9", "2", "10"]
    with pytest.raises(ValueError, match="Groups in the column 'group': 302; the limit is 200"):
        read(CLEAN + "".join(f"g{i},1,1\n" for i in range(300)))


DESIGN = (
    "group,site,id,age,sex,a,b\nx,N,1.0,30,f,1,2\nx,S,1,NA,m,2,1\ny,N,1,41,,3,3\ny,S,,52,f,1,1\n"
)


def test_columns_of_the_design_come_beside_the_variables(read):
    x, y = read(DESIGN, id=["site", "ID"], strata=["site"], covariates=["age", "sex"]).values()
    assert list(x.columns) == ["a", "b", "age", "site", "sex", "site + id"]
    assert x["site + id"].tolist() == ["N + 1", "S + 1"]
    assert y["site + id"].isna().tolist() == [False, True]
    assert_array_equal(x.age, [30, np.nan])
    assert y.sex.isna().tolist() == [True, False]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (DESIGN.replace("41", "4l"), {"covariates": ["age"]}, "row 4 has '4l' under 'age'"),
        (DESIGN.replace("41", "999"), {"covariates": ["age"]}, r"\(999\) are in 'age'"),
        (DESIGN.replace("m,", "F,"), {"strata": ["sex"]}, "'f' and 'F', which differ only in"),
        (DESIGN, {"strata": ["group"]}, "holds the groups"),
        (DESIGN, {"grouping": "site"}, "one value for each group, but for 'x' it has 'N', 'S'"),
    ],
)
def test_a_doubtful_design_is_refused(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, items=["a", "b"], **options)


def test_options_settle_doubts(read):
    assert_clean(read(CLEAN.replace("3,\n", "3,-9\n"), missing_codes=[-9]))
    assert read(CLEAN + "y,99,1\n", check_codes=False)["y"].mood.max() == 99
    assert read("group;a;b\nx;1,234;1\ny;1;2\n", decimal=",")["x"].a[0] == 1.234
    assert_clean(read(CLEAN.replace("\n", ",note\n"), exclude=["note"]))


def test_a_code_among_a_columns_answers_needs_its_columns_named(read):
    content = "group,a,b\nx,1,0\nx,9,9\ny,2,10\n"
    with pytest.raises(ValueError, match="among the answers in 'b'"):
        read(content, missing_codes=[9])
    assert_array_equal(read(content, missing_codes=[9], codes_in=["A"])["x"], [[1, 0], [np.nan, 9]])


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 500)
    with pytest.raises(ValueError, match=r"limit (is|of) 500"):
        read(CLEAN * 100)
    with pytest.raises(ValueError, match=r"limit (is|of) 500"):
        read(gzip.compress(CLEAN.encode() * 100), "survey.csv.gz")


@pytest.mark.parametrize(
    ("low", "high", "codes"),
    [
        (1, 6, [7, 8, 8, 9]),
        (1, 7, [9]),
        (1, 6, [7, 7, 7, 7, 8, 8, 9]),
        (0, 2, [-1]),
        (0, 3, [9]),
        (1, 5, [-9]),
        (1, 5, [-1]),
        (0, 10, [77, 88, 99]),
    ],
)
def test_missing_codes_stand_out(low, high, codes):
    answers = np.random.default_rng(0).integers(low, high + 1, (600, 4)).astype(float)
    answers[:12, 1] = np.resize(codes, 12)
    answers[:, 2], answers[:, 3] = np.arange(600) % 11, 4 + np.arange(600) % 6  # Other scales.
    listed = " ".join(map(str, sorted(set(codes))))
    with pytest.raises(ValueError, match=rf"\({listed}\) are in 'b'\."):
        refuse_missing_codes(dict(zip("abcd", answers.T, strict=True)), {})


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, size: rng.integers(0, 11, size),
        lambda rng, size: rng.integers(1, 10, size),
        lambda rng, size: rng.integers(-3, 4, size),
        lambda rng, size: rng.integers(-1, 2, size),
        lambda rng, size: rng.integers(18, 100, size),
        lambda rng, size: rng.poisson(2.5, size),
        lambda rng, size: rng.normal(0, 9, size).round(),
    ],
)
def test_honest_scales_pass(draw):
    rng = np.random.default_rng(0)
    answers = np.hstack([draw(rng, (600, 2)), rng.integers(1, 6, (600, 2))])
    refuse_missing_codes(dict(zip("abcd", answers.T.astype(float), strict=True)), {})


@pytest.mark.parametrize("n", [100, 600, 5000])
def test_the_thin_tail_of_a_count_is_seldom_taken_for_codes(n):
    rng, refused = np.random.default_rng(1), 0
    for _ in range(50):
        for counts in (rng.poisson(rng.uniform(1, 3), (6, n)), rng.geometric(0.5, (6, n)) - 1):
            try:
                refuse_missing_codes(dict(zip("abcdef", counts.astype(float), strict=True)), {})
            except ValueError:
                refused += 1
    assert refused <= 2


def test_one_code_beyond_a_gap():
    answers = np.append(np.arange(200) % 5 + 1.0, 9)
    with pytest.raises(ValueError, match=r"\(9\) are in 'a'"):
        refuse_missing_codes({"a": answers}, {})


def likert(rng, points, stem, n=400, p=12):
    """Correlated items, most of them skewed towards 1."""
    latent = 0.6 * rng.normal(size=(n, 1)) + 0.8 * rng.normal(size=(n, p)) - np.linspace(0, 1.3, p)
    answers = 1.0 + np.digitize(latent, np.linspace(-1.5, 1.5, points - 1))
    return {f"{stem}{k}": column for k, column in enumerate(answers.T)}


@pytest.mark.parametrize(("points", "code"), [(6, 7), (6, 8), (5, 7), (7, 9)])
def test_one_code_in_an_item_that_seldom_reaches_the_top(points, code):
    items = likert(np.random.default_rng(0), points, "v", n=1000)
    items["v11"][0] = code
    with pytest.raises(ValueError, match=rf"\({code}\) are in 'v11'\."):
        refuse_missing_codes(items, {})


def test_people_who_refuse_every_item():
    items = likert(np.random.default_rng(0), 6, "v", n=1000)
    for column in items.values():
        column[:20] = 7
    with pytest.raises(ValueError, match=r"\(7\) are in 'v0'"):
        refuse_missing_codes(items, {})


def test_a_longer_scale_or_a_count_may_stand_beside_a_shorter_scale():
    rng = np.random.default_rng(0)
    for _ in range(20):
        count = {"children": rng.poisson(2.0, 400).astype(float)}
        refuse_missing_codes(likert(rng, 6, "pvq") | likert(rng, 7, "swls") | count, {})
