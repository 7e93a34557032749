"""The simulated studies of a power analysis."""

from typing import Any

import numpy as np

from netkin._core.options import as_key
from netkin._core.parallel import run_chunks
from netkin.kernels._types import Flags, Integers
from netkin.networks.comparing.comparison import compare
from netkin.networks.nulls.permutation import STATISTICS
from netkin.simulate.scenario import Scenario


class Trials:
    """Simulated studies' results, by size and simulation; NaN where there is none."""

    def __init__(
        self, scenario: Scenario, sizes: Integers, count: int, settings: dict[str, Any], rng: Any
    ) -> None:
        self._scenario, self._sizes, self._settings = scenario, sizes.tolist(), settings
        self._count, self._key = count, as_key(rng).tolist()
        self.pvalues = np.full((len(sizes), count, len(STATISTICS)), np.nan)
        self.similarities, self.widths = np.full((2, len(sizes), count), np.nan)
        self._failures: dict[tuple[int, int], str] = {}
        self._no_interval: dict[tuple[int, int], str] = {}

    def run(self, workers: int | None, progress: bool) -> None:
        """Run all studies, the sizes in turns so that progress is even."""

        def task(start: int, stop: int, flag: Flags) -> None:
            for index in range(start + 1, stop + 1):
                if not flag[0]:
                    self._run_one(index % len(self._sizes), index // len(self._sizes))

        self._run_one(0, 0)  # Any compiling happens here, where Ctrl-C can reach it.
        total = self.similarities.size - 1
        run_chunks(
            task, total, seconds_each=0.01, open_ended=True, workers=workers, progress=progress
        )
        for size, found in enumerate(self.similarities):
            if np.isnan(found).all():
                raise ValueError(
                    f"No simulated study with {self._sizes[size][0]:,} rows could be analysed. "
                    f"The first failed thus: {self._failures[size, 0]}"
                )

    def _run_one(self, size: int, simulation: int) -> None:
        rng = np.random.default_rng([*self._key, *self._sizes[size], simulation])
        x, y = (self._scenario.sample(group, n, rng) for group, n in enumerate(self._sizes[size]))
        try:
            result = compare(x, y, labels=("1", "2"), rng=rng, workers=1, **self._settings)
        except ValueError as error:  # Such as an item that everybody in a small sample denies.
            self._failures[size, simulation] = str(error)
            return
        self.pvalues[size, simulation] = [result.tests[name].pvalue for name in STATISTICS]
        self.similarities[size, simulation] = result.similarity
        if result.corrected:
            self.widths[size, simulation] = result.corrected.high - result.corrected.low
        else:
            self._no_interval[size, simulation] = str(result.corrected_reason)

    def notes(self) -> list[str]:
        """Why some studies have no result, or no interval."""
        notes = []
        if self._failures:
            notes.append(
                f"{len(self._failures):,} studies could not be analysed, and count as not "
                f"significant. The first failed thus: {self._failures[min(self._failures)]}"
            )
        if self._no_interval:
            notes.append(
                f"{len(self._no_interval):,} studies have no corrected sF. The first one's "
                f"reason: {self._no_interval[min(self._no_interval)]}"
            )
        return notes
