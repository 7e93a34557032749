import pytest

from netkin.networks.correcting.corrected import CorrectedSimilarity
from netkin.networks.correcting.interpretation import interpret, nearest_scenarios


def reading(**changes):
    usual = {"similarity": 0.8, "edge_correlation": 0.7, "pvalue": 0.001, "density": 0.5}
    return interpret(**{**usual, "sizes": (2500, 2001), "n_nodes": 21, **changes})


@pytest.mark.parametrize(
    ("similarity", "n_nodes", "words"),
    [
        (0.97, 10, "nearer to identical networks"),
        (0.88, 12, "halving 20% of the edges, or from splitting one factor"),
        (0.78, 21, "halving 60% of the edges"),
        (0.71, 10, "one factor into two that correlate 0.05"),
        (0.50, 25, "reversing the sign of 60% of the edges."),
        (0.50, 10, "beyond the most severe change"),
    ],
)
def test_the_nearest_scenarios(similarity, n_nodes, words):
    assert words in nearest_scenarios(similarity, n_nodes)


def test_the_plain_sf_is_read_only_when_both_rules_are_met():
    first, second, scenarios = reading()
    assert "Met" in first
    assert "Met" in second
    assert "halving 60%" in scenarios
    for changes, broken in (({"pvalue": 0.2}, 0), ({"sizes": (2500, 2000)}, 1)):
        paragraphs = reading(**changes)
        assert ["Not met" in each for each in paragraphs] == [broken == 0, broken == 1]


def test_the_corrected_sf_is_read_instead_and_at_its_low_end_if_it_could_be_1():
    clear = CorrectedSimilarity(0.7, 0.66, 0.75, 0.95, 0.6)
    assert "sign of 10%" in reading(corrected=clear, sizes=(300, 300))[2]
    vague = CorrectedSimilarity(0.97, 0.82, 1.0, 0.95, 0.6)
    assert "nearest to 0.82" in reading(corrected=vague, pvalue=0.5)[2]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"n_nodes": 80}, "only a rough guide"),
        ({"density": 0.1}, "larger share"),
        ({"density": 0.9}, "smaller share"),
        ({"edge_correlation": 0.97}, "differ in strength"),
        ({"model": "ising"}, "another scale"),
    ],
)
def test_caveats_appear_only_where_they_apply(changes, words):
    assert words in " ".join(reading(**changes))
    assert words not in " ".join(reading())
