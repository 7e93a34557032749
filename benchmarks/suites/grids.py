"""What the runner adds to a function's own time, and the memory that it needs."""

import tempfile
import time

from netkin import grid


def one_draw(level, rng):
    return {"x": rng.random()}


def many_draws(level, rng, size):
    return {"x": rng.random(size), "y": rng.random(size)}


def stored(function, n_cells, replications, **options):
    with tempfile.TemporaryDirectory() as folder:
        grid.run(function, {"level": range(n_cells)}, replications, folder=folder, **options)


class Overhead:
    params = ("inline", "threads", "processes")
    param_names = ("engine",)
    unit = "percent"

    def setup(self, engine):
        stored(one_draw, 1, 1)

    def track_added_to_tasks_of_a_second(self, engine, seconds=3):
        """Starting the workers counts too, so longer runs come out lower."""

        def one_second(level, rng):  # Local, since workers cannot import asv's suites.
            time.sleep(1.0)  # Not work, so that all but the runner's share of the time is known.
            return {"x": rng.random()}

        workers = 1 if engine == "inline" else 2
        began = time.perf_counter()
        stored(one_second, workers, seconds, workers=workers, processes=engine == "processes")
        return 100 * ((time.perf_counter() - began) / seconds - 1)


class TinyCalls:
    def setup(self):
        stored(one_draw, 1, 1)

    def time_ten_thousand_calls(self):
        stored(one_draw, 100, 100, workers=1)


class Memory:
    params = ([(1_000, 1_000), (1_000, 10_000), (10_000, 1_000)],)
    param_names = ("cells and replications",)

    def peakmem_stored_grid(self, size):
        stored(many_draws, *size, batch=500, workers=1)


class Table:
    def setup(self):
        self.folder = tempfile.TemporaryDirectory()
        factors = {"level": range(1_000)}
        grid.run(many_draws, factors, 1_000, batch=500, folder=self.folder.name, workers=1)

    def teardown(self):
        self.folder.cleanup()

    def time_read_a_million_rows(self):
        grid.load(self.folder.name).to_frame()
