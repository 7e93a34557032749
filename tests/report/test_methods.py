"""The methods paragraph says what was done, and nothing that was not."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.suites.cohorts import functional_networks
from netkin.cli import running
from netkin.cli.main import main


@pytest.fixture
def methods(tmp_path, monkeypatch):
    """Run a command in a folder of data, and return its paragraph. No figure is rendered."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(600, 4)).cumsum(axis=1), columns=list("abcd"))
    rows.loc[:2, "a"] = np.nan
    rows.assign(g=np.repeat(list("xyz"), 200), who=np.tile(range(200), 3)).to_csv(
        tmp_path / "rows.csv", index=False
    )
    (rows > 0).astype(int).assign(g=list("xy") * 300).to_csv(tmp_path / "yes.csv", index=False)
    np.save(tmp_path / "brains.npy", functional_networks(12, 20, 0))
    people = pd.DataFrame({"dx": list("xy") * 6, "age": rng.random(12), "who": np.arange(12) // 2})
    people.to_csv(tmp_path / "people.csv", index=False)
    for name, weight in (("a", 0.1), ("b", 0.3)):
        np.savetxt(tmp_path / f"{name}.txt", weight * (np.eye(4, k=1) + np.eye(4, k=-1)))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("netkin.report.files.files_of", lambda report, _: " ".join(report.methods))
    found = []
    monkeypatch.setattr(running, "write_folder", lambda _, text, __: found.append(text))

    def run(command):
        seed = [] if command.startswith("similarity") else ["--seed", "0"]
        assert main([*command.split(), *seed, "--out", "out"]) == 0
        return found.pop()

    return run


MANY = "compare rows.csv --by g --items a b c d --resamples 199"
TWO = f"{MANY} --groups x y"
BRAINS = "connectomes brains.npy --table people.csv --by dx --resamples 99 --measures efficiency"
POWER = "--simulations 2 --resamples 19"

# A command, what its paragraph must say, and what it must not.
CASES = {
    TWO: (
        "4 variables|Pearson|gamma = 0.5|listwise|197 for x (3 dropped)|200 for y|199 resamples"
        "|max-statistic|level was 0.05",
        "threshold option|without a penalty|bootstrap|within people|Regressed",
    ),
    f"{TWO} --correlation spearman --gamma 0.1 --threshold --refit --missing pairwise": (
        "Spearman|gamma = 0.1|threshold option|without a penalty|pairwise|198.5 for x",
        "Pearson|listwise",
    ),
    f"{TWO} --model pcor --no-standardize --adjust none --alpha 0.1 --covariates who": (
        "unregularised|as they are|no adjustment|level was 0.1|Regressed out within each group",
        "lasso|gamma|Westfall",
    ),
    f"{TWO} --missing-codes -9 99 --codes-in a b --answers low high skip=NA": (
        "coded -9 and 99 were treated as missing in a and b|low = 1, high = 2 and skip = missing",
        "pairwise",
    ),
    f"{TWO} --id who --bootstrap 60": ("within people|197 people|60 bootstrap samples", "200 for"),
    "compare yes.csv --by g --model ising --rule or --resamples 99": (
        "Ising|gamma = 0.25|the OR rule",
        "Gaussian|corrected",
    ),
    f"{MANY} --statistic strength --adjust fdr": (
        "3 pairs|by the difference in global strength|stopped early",
        "Holm",
    ),
    f"{MANY} --no-early-stop": ("by sF|Holm", "stopped early"),
    f"{BRAINS} --surrogates 2": (
        "binary graphs at 11 densities from 0.1 to 0.3|dropped|2 random graphs with the same degr"
        "|Welch|99 permutations|> 3.1|number of edges",
        "linear model|sign",
    ),
    f"{BRAINS} --surrogates 0 --no-threshold --keep-weights --negative absolute --equal-var "
    "--covariates age --edge-threshold 2 --cluster-size intensity": (
        "whole as a weighted graph|absolute value|Student|with age|Freedman|> 2 |summed excess",
        "densit|random graphs|Welch|HC2",
    ),
    f"{BRAINS} --surrogates 0 --densities 0.3 --paired who": (
        "density 0.3|paired differences|changes of sign",
        "areas|Welch",
    ),
    "similarity a.txt b.txt --spearman": ("2 undirected networks of 4|Spearman|no test", "Pearson"),
    f"power a.txt b.txt --n 50 80 --levels 5 --gamma 0 {POWER}": (
        "2 studies|50 and 80 rows a group|5-point Likert|gamma = 0;|19 resamples",
        "pilot|scaled",
    ),
    f"power rows.csv --by g --groups x y --exclude who --n 50 --ratio 2 --similarity .9 {POWER}": (
        "pilot|50 + 100|scaled to an sF of 0.900",
        "corrected estimate",
    ),
}


@pytest.mark.parametrize("command", CASES)
def test_the_paragraph_is_true_to_the_options(methods, command):
    paragraph, (said, unsaid) = methods(command), CASES[command]
    assert [each for each in said.split("|") if each not in paragraph] == [], paragraph
    assert [each for each in unsaid.split("|") if each in paragraph] == [], paragraph
