"""Time netkin beside its peers, check that they agree, and write docs/performance.md's tables."""

import argparse
import importlib
import math
import platform
import re
from pathlib import Path

import numba
import numpy as np
import scipy
from llvmlite.binding import get_host_cpu_name
from threadpoolctl import threadpool_limits

from netkin.kernels._simd import VECTOR_BYTES

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
# Modules of this folder. Each has `rows()`, and a table of its own on the page.
AREAS = (
    "networks",
    "correlations",
    "ising",
    "groups",
    "graphs",
    "thresholds",
    "motifs",
    "ergm",
    "connectomes",
    "simulation",
    "untuned",
    "reading",
    "network_files",
    "remaining",
    "embedding",
    "plots",
    "commands",
)
HEADER = (
    "| Work | Peer | Peer's time | netkin's | Ratio | Target | Two threads |\n"
    "|---|---|--:|--:|--:|--:|--:|"
)


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def line(row):
    peer_time = ratio = "not run"
    if row.peer_seconds is not None:
        factor = row.peer_seconds / row.seconds
        missed = " (missed)" if row.target and factor < row.target else ""
        shown = math.floor(factor * 10) / 10 if factor < 20 else math.floor(factor)
        peer_time, ratio = duration(row.peer_seconds), f"**{shown}x**{missed}"
    target = f"{row.target}x" if row.target else ""
    gain = f"{row.two_thread_gain:.2f}x" if row.two_thread_gain else ""
    cells = (row.work, row.peer, peer_time, duration(row.seconds), ratio, target, gain)
    return f"| {' | '.join(cells)} |"


def machine():
    return (
        f"Processor `{numba.config.CPU_NAME or get_host_cpu_name()}` with {8 * VECTOR_BYTES}-bit "
        f"vectors; {platform.system()}; Python {platform.python_version()}, Numba "
        f"{numba.__version__}, NumPy {np.__version__}, SciPy {scipy.__version__}."
    )


def record(area, lines):
    start, end = f"<!-- {area} -->", f"<!-- /{area} -->"
    table = "\n".join([start, *lines, end])
    page = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(re.sub(f"{start}.*{end}", lambda _: table, page, flags=re.S), encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", default=AREAS, help=f"any of {', '.join(AREAS)}")
    parser.add_argument("--print-only", action="store_true", help="leave the page as it is")
    options = parser.parse_args()
    for area in options.areas:
        module = importlib.import_module(f"benchmarks.peers.{area}")
        lines = [HEADER]
        print(HEADER)
        with threadpool_limits(1):  # After the import, so that it covers the peers' libraries.
            for row in module.rows():
                lines.append(line(row))
                print(lines[-1], flush=True)
        if not options.print_only:
            record(area, lines)
            record("machine", [machine()])


if __name__ == "__main__":
    main()
