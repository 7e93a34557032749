"""Each study of van Wijk et al., at its quick size, shows what the paper reports."""

import numpy as np
import pytest

from netkin import studies

pytest.importorskip("matplotlib")


@pytest.fixture
def run(tmp_path):
    def quickly(name, *figures):
        result = studies.run(name, tmp_path / name, quick=True, workers=1)
        assert not result.grid.failures
        assert [path.stem for path in result.files] == ["results", *figures]
        return result.table

    return quickly


def where(table, **levels):
    rows = table.loc[(table[list(levels)] == list(levels.values())).all(axis=1)]
    assert len(rows)
    return rows


def spread(values):
    """1 for a measure that does not change along a sweep."""
    assert len(values) >= 3
    return values.max() / values.min()


def rises(values):
    return len(values) >= 3 and (np.diff(values) > 0).all()


def test_table_1_gives_values_for_some_entries_and_only_trends_for_others(run):
    table = run("model-expressions", "table-1")
    for name in ("path_length", "clustering"):
        known = table.dropna(subset=f"{name}_exact")
        assert len(known) >= 6
        errors = (known[name] - known[f"{name}_exact"]).abs()
        assert (errors <= 4 * known[f"{name}_se"] + 1e-9).all()
        table[f"{name}_share"] = table[f"{name}_table"] / table[name]
    by_size = where(table, sweep="size")
    for model in ("ring_lattice", "erdos_renyi", "watts_strogatz"):
        assert where(by_size, model=model).clustering_share.between(0.9, 1.1).all()
    for model in ("ring_lattice", "erdos_renyi"):
        assert where(by_size, model=model).path_length_share.between(0.8, 1).all()
    for model, name in (("watts_strogatz", "path_length"), ("barabasi_albert", "clustering")):
        shares = where(by_size, model=model)[f"{name}_share"]
        assert shares.max() < 0.2
        assert spread(shares) < 1.25


def test_figure_3_ratios_help_path_length_and_harm_clustering(run):
    table = run("surrogate-normalization", "figure-3-raw", "figure-3-normalised")
    for null in ("shuffle", "degree"):
        small_world = where(table, p=0.1, null=null)
        for sweep in ("size", "degree"):
            line = where(small_world, sweep=sweep)
            assert spread(line.path_length_ratio) < spread(line.path_length)
            assert spread(line.clustering_ratio) > 3 * spread(line.clustering)
            assert spread(line.small_world) > 3
            lattice = where(table, p=0, null=null, sweep=sweep)
            assert spread(lattice.path_length_ratio) > 2 * spread(line.path_length_ratio)
        by_size = where(small_world, sweep="size")
        assert spread(by_size.small_world / by_size.n) < 1.25
        assert spread(where(small_world, sweep="density").small_world) < 1.4
    shuffled, rewired = (where(table, null=null, k=10) for null in ("shuffle", "degree"))
    assert rewired.random_path_length.values == pytest.approx(shuffled.random_path_length, rel=0.02)
    assert (rewired.random_clustering.values < 0.95 * shuffled.random_clustering.values).all()


def test_figure_4_dependence_falls_with_rewiring(run):
    table = run("rewiring-probability", "figure-4")
    for sweep in ("size", "degree"):
        spreads = where(table, sweep=sweep).groupby("p")
        length, clustering = (
            spreads[f"{m}_ratio"].agg(spread) for m in ("path_length", "clustering")
        )
        assert rises(length[[0.5, 0.1, 0.01, 0]])
        assert rises(clustering[[1, 0.5, 0.1]])
        assert length[1] < 1.05
    raw = where(table, sweep="size").groupby("p").clustering.agg(spread)
    assert rises(raw[[0, 0.25, 1]])


def test_figure_5_only_path_length_still_depends_on_size(run):
    table = run("range-normalization", "figure-5")
    curves = table.groupby(["sweep", "p"])[["path_length_range", "clustering_range"]]
    gaps = (curves.max() - curves.min()).groupby("sweep").max()
    assert gaps.path_length_range["size"] > 0.4
    assert gaps.path_length_range["degree"] < 0.2
    assert gaps.clustering_range.max() < 0.1
    assert where(table, p=1).clustering_range.abs().max() < 0.05
    assert where(table, p=0.001).clustering_range.min() > 0.98


def test_figure_6_thinned_graphs_tend_to_random_ones(run):
    table = run("edge-removal", "figure-6").fillna({"original_k": 0})
    for k in (4, 6):
        small_worlds = where(table, model="watts_strogatz", k=k).set_index("original_k")
        random = where(table, model="erdos_renyi", k=k)
        for name in ("path_length", "clustering"):
            assert rises([random[name].item(), *small_worlds[name][[12, 10, 0]]])
        length, clustering = (small_worlds[name] for name in ("path_length", "clustering"))
        assert clustering[10] / clustering[0] < length[10] / length[0] - 0.15


def test_figure_s1_random_graphs_change_least_at_one_density(run):
    table = run("random-graphs", "figure-s1")
    size, degree, density = (where(table, sweep=each) for each in ("size", "degree", "density"))
    assert rises(size.path_length)
    assert rises(-size.clustering)
    assert rises(-degree.path_length)
    assert rises(degree.clustering)
    assert spread(density.clustering) < 1.2
    assert rises(-density.path_length)


def test_figure_s2_size_and_degree_can_only_offset_each_other(run):
    table = run("size-and-degree", "figure-s2")
    for name in ("path_length", "clustering_ratio"):
        surface = table.pivot(index="k", columns="n", values=name)
        assert surface.apply(rises, axis=1).all()
        assert (-surface).apply(rises, axis=0).all()
    ratio = table.set_index(["n", "k"]).clustering_ratio
    assert ratio[200, 20] == pytest.approx(ratio[100, 10], rel=0.1)


def test_figure_s3_other_measures_depend_on_size_and_degree(run):
    table = run("other-measures", "figure-s3")
    for model in ("watts_strogatz", "erdos_renyi"):
        size, degree, density = (
            where(table, model=model, sweep=each) for each in ("size", "degree", "density")
        )
        assert spread(size.hubs / size.n) < 1.2
        assert rises(degree.max_degree)
        assert rises(degree.synchronizability)
        assert rises(-degree.central_point_dominance)
        assert spread(density.central_point_dominance) > 2 * spread(size.central_point_dominance)
    lattice = where(table, model="ring_lattice")
    assert ((lattice.hubs > 0) == (lattice.sweep == "density")).all()
    for name in ("hubs", "max_degree"):  # Rewiring keeps the degrees.
        rewired = where(table, model="rewired_ring_lattice", k=10)
        assert rewired[name].tolist() == where(lattice, k=10)[name].tolist()
