"""Limits, far above real use, past which input is refused before anything is allocated."""

MAX_VARIABLES = 1_000  # For estimation. The solver needs up to 1.2 GB per worker there.
MAX_NODES = 20_000  # For networks that are given.
MAX_GRAPH_NODES = 1_000_000  # For sparse graphs.
MAX_ARCS = 500_000_000  # Non-zero entries in a stack of graphs: 6 GB when packed.
MAX_ROWS = 10_000_000
MAX_CELLS = 500_000_000  # Rows times variables: 4 GB.
MAX_RESULT = 2**31  # Numbers in one result: 16 GiB.
MAX_RESAMPLES = 100_000_000
MAX_PENALTIES = 10_000
MAX_WORKERS = 10_000  # Each is a thread or a process.


def check_limit(what: str, size: int, limit: int, way_out: str) -> None:
    """Refuse a size past its limit. The last `{}` in `what` stands for the size."""
    if size > limit:
        before, _, after = what.rpartition("{}")
        raise ValueError(f"{before}{size:,}{after}; the limit is {limit:,}. {way_out}")


def check_result_size(size: int, way_out: str = "Work in blocks.") -> None:
    """Refuse a result of too many numbers."""
    check_limit("The result would hold {} numbers", size, MAX_RESULT, way_out)
