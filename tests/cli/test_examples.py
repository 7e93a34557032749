"""Every command that the README, the manual or `--help` shows is run, on small made-up files."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy.io import savemat

from benchmarks.suites.cohorts import functional_networks
from benchmarks.suites.inputs import survey_groups
from netkin import graph, simulate
from netkin.cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("src/netkin/cli/*.py")]
# In the source, a quote or an escaped line break ends a command. In the manual, quotes hold a $.
COMMAND = re.compile(r'(?:^|  |bin/)netkin ([a-z]+ [^"\\\n]+(?:"\$.+")?)', re.M)
EXAMPLES = sorted(
    {
        shlex.join(shlex.split(line, comments=True))
        for page in PAGES
        for block in re.findall(
            r"^```sh$(.*?)^```" if page.suffix == ".md" else r"examples?:(.*?)\n\n",
            page.read_text(encoding="utf-8"),
            re.M | re.S,
        )
        for line in COMMAND.findall(block)
        if "--help" not in line
    }
)
# Added to an example, so that it takes a moment.
LESS_WORK = {
    "demo": "--resamples 19",
    "compare": "--resamples 199",
    "graphs": "--draws 40",
    "connectomes": "--surrogates 2 --resamples 19",
    "power": "--simulations 4",
    "study": "--quick --replications 2",
}


def write_surveys(words):
    names = ["ipcrtiv", "imprich", "impsafe", "impfun"]
    names = [f"bdi{k}" for k in range(4)] if "bdi*" in words else names
    groups = [pd.DataFrame(rows, columns=names) for rows in survey_groups(4, (150,) * 4, 0)]
    for name, rows in zip(("controls", "patients"), groups, strict=False):
        rows.to_csv(f"{name}.csv", index=False)
        pyreadstat.write_sav(rows, f"{name}.sav")
    with pd.ExcelWriter("waves.xlsx") as book:
        for k, rows in enumerate(groups[:2]):
            answers = rows.map(lambda x: "never" if x < 3 else "sometimes" if x < 4 else "often")
            answers.to_excel(book, sheet_name=f"wave {k}", index_label="person")
    if "--by" in words:
        by = words[words.index("--by") + 1]
        labels = ["DE", "BE", "SE", "NO"][: 4 if by == "country" else 2]
        table = pd.concat(dict(zip(labels, groups, strict=False)), names=[by, "person"])
        table = table.reset_index().drop(columns=[] if "person" in words else "person")
        if "region" in words:
            table["region"] = np.where(table[by].isin(["DE", "BE"]), "west", "north")
        pyreadstat.write_sav(table, "survey.sav")
        for name in ("survey.csv", "pilot.csv"):
            table.to_csv(name, index=False)


def write_networks():
    networks = simulate.random_networks(5, 0.6, df=40, size=3, rng=0)
    for name, network in zip(("controls", "patients"), networks, strict=False):
        np.savetxt(f"{name}.csv", network, delimiter=",")
    savemat("subjects.mat", {"z": networks.T})


def write_graphs():
    for name, n in (("human", 40), ("cat", 30), ("macaque", 24)):
        np.savetxt(f"{name}.csv", graph.watts_strogatz(n, 6, 0.2, rng=0), "%d", ",")


def write_connectomes():
    networks = functional_networks(12, 30, 0)
    savemat("controls.mat", {"z": networks[:6].T})
    savemat("patients.mat", {"z": networks[6:].T})
    for folder, part in (("matrices", networks), ("before", networks[:6]), ("after", networks[6:])):
        Path(folder).mkdir()
        for k, network in enumerate(part):
            np.savetxt(f"{folder}/sub-{k:02}.txt", network)
    groups = ["ill", "well"] * 6
    people = pd.DataFrame({"id": range(12), "group": groups, "diagnosis": groups})
    people = people.assign(age=20 + people.id**2 / 4, sex=list("ffm" * 4))
    people.to_excel("people.xlsx", index=False)
    people.to_csv("participants.tsv", sep="\t", index=False)
    pairs = {f"r{i}.r{j}": networks[:, i, j] for i in range(30) for j in range(i)}
    pd.DataFrame({"group": groups, **pairs}).to_csv("pairs.csv", index=False)


def test_examples_of_every_command_are_found():
    assert {example.split()[0] for example in EXAMPLES} == {*LESS_WORK, "similarity"}


@pytest.mark.filterwarnings("ignore::netkin.NetkinWarning")
@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_runs(tmp_path, monkeypatch, capsys, example):
    monkeypatch.chdir(tmp_path)
    words = shlex.split(example.replace("FILE", "survey.csv").replace("$SLURM_ARRAY_TASK_ID", "1"))
    command = words[0]
    if command == "connectomes":
        write_connectomes()
    elif command == "graphs":
        write_graphs()
    elif command == "compare" or "--by" in words:
        write_surveys(words)
    elif command in ("similarity", "power"):
        write_networks()
    code = main([*words, *LESS_WORK.get(command, "").split()])
    printed = capsys.readouterr()
    assert code == 0, printed.err
    assert printed.out.strip()
