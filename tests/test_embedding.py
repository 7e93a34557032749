"""What a package that embeds netkin can rely on."""

import ast
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import netkin
from benchmarks.suites.inputs import random_networks, sample_correlations, survey_groups

PACKAGE = Path(netkin.__file__).parent
X, Y = survey_groups(12, (400, 300), 0)
CORRS = sample_correlations("survey", 300, 15, 100, 0)
NETS = random_networks(1500, 12, 0)
LARGE_GRAPH = np.triu(np.random.default_rng(0).random((1200, 1200)) < 0.005, 1)
LARGE_GRAPH |= LARGE_GRAPH.T
JOBS = {
    "similarity": lambda workers: netkin.similarity(NETS[:100, None], NETS, workers=workers),
    "scor": lambda workers: netkin.edge_correlation(NETS[:20, None], NETS, workers=workers),
    "all pairs": lambda workers: netkin.pairwise_similarity(NETS, workers=workers),
    "partial": lambda workers: netkin.partial_correlation([CORRS] * 50, workers=workers),
    "glasso": lambda workers: netkin.ebic_glasso(CORRS, 100, workers=workers).weights,
    "paths": lambda workers: netkin.graph.efficiency(LARGE_GRAPH, nodal=True, workers=workers),
    "betweenness": lambda workers: netkin.graph.betweenness(LARGE_GRAPH, workers=workers),
    "rewiring": lambda workers: netkin.graph.rewire(LARGE_GRAPH, 9, rng=0, workers=workers).targets,
    "compare": lambda workers: (
        netkin.compare(X, Y, rng=0, workers=workers).tests["strength"].null_distribution
    ),
}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals or file modes")


@pytest.mark.parametrize("job", JOBS)
def test_the_same_bits_for_any_workers_and_from_several_threads(job):
    expected = JOBS[job](1)
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(JOBS[job], [1, 2, 3, 7, None]):
            assert_array_equal(result, expected)


@posix_only
def test_a_call_after_fork(run_python):
    assert run_python("""
        import multiprocessing, numpy as np, netkin
        x, y = np.random.default_rng(0).normal(size=(2, 200, 8)).cumsum(axis=2)
        def job():
            return netkin.compare(x, y, rng=0, workers=2).chance_similarity
        before = job()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(job).get(timeout=120) == before == job())
    """) == "True"  # fmt: skip


@posix_only
@pytest.mark.parametrize(
    "job",
    [
        "netkin.similarity(rows(5 * n, 1, 30, 30), rows(5 * n, 30, 30), workers=2)",
        "netkin.compare(*rows(2, 500, 20), n_resamples=n**2, workers=1)",
        "netkin.compare(*rows(2, 20 * n, 30), n_resamples=n**2, workers=1)",
        "netkin.ebic_glasso(np.corrcoef(rows(1, 3000, min(n, 600))[0].T), 3000, workers=1)",
        "netkin.graph.path_length(netkin.graph.ring_lattice(100 * n, 6), workers=1)",
        "netkin.graph.rewire(netkin.graph.ring_lattice(50, 6), trials_per_edge=100 * n**2)",
    ],
)
def test_ctrl_c_stops_a_long_job(run_python, job):
    # Counted in processor time, which other work on the machine cannot inflate.
    seconds, threads = run_python(f"""
        import os, signal, threading, time, numpy as np, netkin
        def rows(*shape):
            return np.random.default_rng(0).normal(size=shape).cumsum(axis=-1)
        def interrupt():
            global sent
            sent = time.process_time()
            os.kill(os.getpid(), signal.SIGINT)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        n = 5
        {job}
        n, timer = 3000, threading.Timer(1.5, interrupt)
        timer.start()
        try:
            {job}
        except KeyboardInterrupt:
            timer.join()
            print(time.process_time() - sent, threading.active_count())
    """, OPENBLAS_NUM_THREADS=1).split()  # fmt: skip
    assert float(seconds) < 1.0
    assert threads == "1"


def test_no_global_state_is_touched(run_python):
    assert run_python("""
        import os, pickle, random, signal, threading, warnings
        import numba, numpy as np, scipy.linalg, scipy.sparse, threadpoolctl
        numba.njit(lambda: 0)()  # Numba's own first-use set-up.
        def state():
            return [
                random.getstate(), pickle.dumps(np.random.get_state()), np.geterr(),
                list(warnings.filters), dict(os.environ), signal.getsignal(signal.SIGINT),
                threading.active_count(), numba.config.NUMBA_NUM_THREADS,
                [pool["num_threads"] for pool in threadpoolctl.threadpool_info()],
            ]
        before = state()
        import netkin
        result = netkin.compare(*np.random.default_rng().normal(size=(2, 200, 8)), workers=3)
        netkin.pairwise_similarity(result.networks)
        netkin.partial_correlation(np.eye(200))
        print([k for k, (a, b) in enumerate(zip(before, state())) if a != b])
    """) == "[]"  # fmt: skip


@pytest.fixture
def install(tmp_path):
    """A copy of the package, without compiled code."""
    shutil.copytree(PACKAGE, tmp_path / "netkin", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


STATUS_AND_CACHE_HITS = """
    import numpy as np
    from netkin.kernels import partial_correlation
    status = partial_correlation(np.ones((1, 2, 2)))[1][0]
    print(status, sum(partial_correlation.stats.cache_hits.values()))
"""


def test_no_stale_code_after_another_kernel_file_changes(run_python, install):
    def run():
        return run_python(STATUS_AND_CACHE_HITS, PYTHONPATH=install, NUMBA_CACHE_DIR="")

    assert (run(), run()) == ("4 0", "4 1")
    callee = install / "netkin" / "kernels" / "_status.py"
    callee.write_text(callee.read_text().replace("DEFINITE = 4", "DEFINITE = 44"))
    assert run() == "44 0"


@posix_only
def test_a_read_only_install_with_a_read_only_home(run_python, install):
    # Root ignores file modes, so a file also stands wherever a cache folder could be made.
    home = install / "home"
    home.mkdir()
    for blocker in (install / "netkin/kernels/__pycache__", home / ".cache", home / "Library"):
        blocker.touch()
    paths = [install, *install.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    try:
        places = {"HOME": home, "XDG_CACHE_HOME": home / ".cache", "NUMBA_CACHE_DIR": ""}
        assert run_python(STATUS_AND_CACHE_HITS, PYTHONPATH=install, **places) == "4 0"
        assert not list(install.rglob("*.nbi"))
    finally:
        for path in paths:
            path.chmod(0o755)


def test_kernels_give_the_same_answer_with_the_jit_off(run_python):
    code = """
        import numpy as np, netkin
        np.seterr(all="ignore")
        rows = np.random.default_rng(0).normal(size=(2, 60, 5)).cumsum(axis=2)
        result = netkin.compare(*rows, n_resamples=3, rng=0)
        print(result.chance_similarity, netkin.pairwise_similarity(result.networks)[0, 1])
        g = netkin.graph.watts_strogatz(12, 4, 0.3, weights=np.arange(1, 25), rng=0)
        for each in (g, g.binary()):
            print(netkin.graph.small_world(each, n_surrogates=2, rng=0).index)
            print(*netkin.graph.betweenness(each), netkin.graph.synchronizability(each))
    """
    compiled, plain = (run_python(code, NUMBA_DISABLE_JIT=off).split() for off in (0, 1))
    assert np.array(plain, float) == pytest.approx(np.array(compiled, float), abs=1e-7)


def test_imports_are_lazy(run_python):
    assert run_python("""
        import sys, netkin
        print(sorted({"numpy", "numba"} & set(sys.modules)))
        import numpy as np
        netkin.compare(*np.random.default_rng(0).normal(size=(2, 50, 3)))
        print(sorted({"pandas", "polars", "narwhals", "tqdm", "scipy.stats"} & set(sys.modules)))
    """).split() == ["[]", "[]"]  # fmt: skip


def test_imports_run_one_way():
    layers = ["kernels", "_core", "networks", "graph", "ergm", "simulate", "grid", "plot"]
    layers += ["studies", "io", "report", "cli"]
    for height, layer in enumerate(layers):
        for source in (PACKAGE / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("netkin."):
                    assert node.module.split(".")[1] in layers[: height + 1], source
