import csv
import io
import json
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import netkin
from benchmarks.suites.cohorts import functional_networks
from netkin import graph
from netkin.cli.main import main
from netkin.report.files import as_csv

ITEMS = ["=1+1", "<script>x</script>", r"$\no^$", "@größe", "-2+3"]
GROUPS = ["+a<u>&amp;", "_b/../c", "=c"]
TAGS = (
    "html head meta title style body h1 h2 nav a pre p ul li figure figcaption img b code div "
    "table tr th td wbr"
)


class Page(HTMLParser):
    """A report's text, once it is known to hold only netkin's tags and to load nothing."""

    def __init__(self, folder):
        super().__init__()
        self.text, self.n_images = "", 0
        self.feed((folder / "report.html").read_text(encoding="utf-8"))
        assert self.n_images == len(list(folder.glob("figures/*.png"))) > 0
        assert str(folder.parent) not in self.text
        for name in re.findall(r"(?:tables|figures)/\w+\.(?:csv|pdf)", self.text):
            assert (folder / name).stat().st_size

    def handle_starttag(self, tag, attributes):
        assert tag in TAGS.split()
        for name, value in attributes:
            assert name not in ("src", "href") or value.startswith(("#", "data:image/png"))
        self.n_images += tag == "img"

    def handle_data(self, data):
        self.text += data


def cells(content):
    return [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]


def assert_no_formula(folder):
    for path in folder.glob("tables/*.csv"):
        for cell in cells(path.read_bytes()):
            assert not re.match(r"[=+@]|-(?!(inf|[\d.]+(e[+-]\d+)?)$)", cell), path.name


@pytest.fixture
def survey(tmp_path):
    rows = np.random.default_rng(0).normal(size=(600, 5)).cumsum(axis=1)
    frame = pd.DataFrame(rows, columns=ITEMS).assign(group=np.repeat(GROUPS, 200))
    frame.to_csv(tmp_path / "data.csv", index=False)
    return ["compare", str(tmp_path / "data.csv"), "--by", "group", "--resamples", "99"], rows


def test_two_groups_report_holds_the_result_and_the_seed_that_was_drawn(survey, tmp_path, capsys):
    (command, rows), out = survey, tmp_path / "out"
    command += ["--groups", *GROUPS[:2], "--bootstrap", "50"]
    assert main([*command, "--out", str(out)]) == 0
    printed, page = capsys.readouterr().out, Page(out).text
    seed = re.search(r"--seed (\d+)", printed)[1]
    assert printed.strip() in page
    assert f"with the random seed {seed}." in page
    assert f"netkin {netkin.__version__}" in page
    assert "Friedman, J., Hastie, T." in page
    assert all(name in page for name in ITEMS + GROUPS[:2])
    assert_no_formula(out)

    assert main([*command, "--seed", seed, "--json"]) == 0
    assert capsys.readouterr().out == (out / "results.json").read_text()
    expected = netkin.compare(rows[:200], rows[200:400], n_resamples=99, rng=int(seed)).edges
    edges = pd.read_csv(out / "tables" / "edges.csv").sort_values("difference")
    order = np.argsort(expected.difference)
    np.testing.assert_allclose(edges["difference"], expected.difference[order], atol=1e-9)
    np.testing.assert_allclose(edges["pvalue"], expected.pvalue[order])


def test_many_groups_report(survey, tmp_path, capsys):
    assert main([*survey[0], "--json", "--out", str(tmp_path / "out")]) == 0
    assert all(name in Page(tmp_path / "out").text for name in GROUPS)
    assert_no_formula(tmp_path / "out")
    pairs = pd.read_csv(tmp_path / "out" / "tables" / "pairs.csv")
    printed = json.loads(capsys.readouterr().out)["pairs"]
    expected = [(each["similarity"], each["pvalues"]["similarity"]) for each in printed]
    np.testing.assert_allclose(pairs[["similarity", "pvalue"]], sorted(expected, reverse=True))


def test_connectomes_report_keeps_subjects_out_of_the_page(tmp_path):
    networks = functional_networks(12, 20, 0)
    networks[::2, :5, :5] += 1.0
    for number, matrix in enumerate(networks):
        np.savetxt(tmp_path / f"secret{number}.txt", matrix)
    people = {"id": [f"secret{number}" for number in range(12)], "dx": GROUPS[:2] * 6}
    pd.DataFrame(people).to_csv(tmp_path / "people.csv", index=False)
    files = [*map(str, tmp_path.glob("*.txt")), "--table", str(tmp_path / "people.csv")]
    options = "--by dx --surrogates 0 --resamples 199 --measures efficiency --seed 0"
    assert main(["connectomes", *files, *options.split(), "--out", str(tmp_path / "out")]) == 0
    assert "secret" not in Page(tmp_path / "out").text
    assert "secret3" in cells((tmp_path / "out" / "tables" / "subjects.csv").read_bytes())
    assert (tmp_path / "out" / "figures" / "clusters.pdf").exists()
    assert_no_formula(tmp_path / "out")


def test_graphs_report_is_the_same_for_the_same_seed(tmp_path):
    files = [str(tmp_path / name) for name in ("=a.txt", "_b.txt")]
    for path, n in zip(files, (20, 30), strict=True):
        np.savetxt(path, np.asarray(graph.watts_strogatz(n, 4, 0.2, rng=0)))
    options = "--measures clustering --draws 40 --baseline erdos_renyi --seed 1 --out"
    for name in "xy":
        assert main(["graphs", *files, *options.split(), str(tmp_path / name)]) == 0
    page = Page(tmp_path / "x").text
    assert "=a (20 nodes, 40 edges, undirected)" in page
    assert "40 pairs of graphs of the same sizes and densities from the Erdős-Rényi model" in page
    assert_no_formula(tmp_path / "x")
    for path in (tmp_path / "x").rglob("*.*"):
        assert path.read_bytes() == (tmp_path / "y" / path.relative_to(tmp_path / "x")).read_bytes()


@pytest.mark.parametrize("name", ["=1+1", "+a", "-a", "@a", "-1+1", " =a", "\t=a", "a;=b", "a\n@b"])
@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_a_name_that_would_be_a_formula_stays_text(name, dtype):
    header, cell = cells(as_csv(pd.DataFrame({name: pd.Series([name], dtype=dtype)})))
    assert header == cell != name
    assert cell.replace("'", "") == name
    assert not re.search(r"(^|[;\t\n])\s*[=+\-@]", cell)


def test_numbers_and_harmless_names_are_unchanged():
    frame = pd.DataFrame({"name": ["-1", "a-b", None], "x": [-0.1, 1 / 3, np.nan]})
    assert cells(as_csv(frame)) == ["name", "x", "-1", "-0.1", "a-b", repr(1 / 3), "", ""]
