"""The linear model behind every group test, and its permutations.

Each outcome is regressed on the group and the covariates. As Freedman and Lane proposed, what
is permuted is the outcome's residual from the covariates alone. Pairs enter as differences,
whose residuals change sign instead.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from netkin._core.arrays import Names
from netkin._core.errors import listing
from netkin._core.parallel import run_chunks
from netkin._core.pvalues import FamilyTally
from netkin.graph.groups.design import Design
from netkin.kernels._buffers import vectors_in
from netkin.kernels._random import Key
from netkin.kernels._simd import LANES64
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.graph._linear_model import BLOCK, draw_rows, t_values

MAX_PERMUTATIONS = 10_000_000

ROUNDING = 1e-10  # What is left of a column, as a share of its length, when nothing is.
_BATCH_ENTRIES = 2**17  # The t values that one thread holds at a time, in its cache.
_SHARED_PASS = 8  # Permutations that share one pass over the outcomes.


class LinearModel:
    """A design in orthonormal form.

    Attributes
    ----------
    nuisance
        `(units, k)`: a basis of the intercept and the covariates.
    contrast, contrast_length
        The part of the group indicator that those do not explain: its direction and length.
    covariates, notes
        The covariates in use, and why others are not.
    """

    def __init__(self, design: Design) -> None:
        self.design = design
        self.flips = design.pairs is not None
        indicator = design.units(design.in_first.astype(np.float64))
        self.n = n = len(indicator)
        self.nuisance = np.empty((n, 0)) if self.flips else np.full((n, 1), n**-0.5)
        self.covariates: Names = tuple(
            name for name, columns in design.covariates.items() if self._include(columns)
        )
        unused = [name for name in design.covariates if name not in self.covariates]
        same = "within each pair" if self.flips else "for everyone"
        self.notes: Names = tuple(
            f"{name!r} is not in the model: it is the same {same}, or other covariates imply it."
            for name in unused
        )
        self.df = n - self.nuisance.shape[1] - 1
        if self.df < 1:
            raise ValueError(
                f"{n:,} {'pairs' if self.flips else 'subjects'} are too few for the covariates "
                f"{listing(self.covariates)}. Use fewer covariates."
            )
        contrast = self.residuals(indicator)
        self.contrast_length = float(np.linalg.norm(contrast))
        if self.contrast_length < 1e-6:
            raise ValueError(
                f"The covariates ({listing(self.covariates)}) tell the groups apart completely, "
                "so no difference is left to test. Leave out the one that does."
            )
        self.contrast = contrast / self.contrast_length
        basis = np.column_stack([self.contrast, self.nuisance])
        weights = self._variance_weights(basis)
        # Row `n + i` is row `i` with its sign changed.
        self.table = np.column_stack([np.vstack([basis, -basis]), np.tile(weights, 2)]).copy()

    def _include(self, columns: Floats) -> bool:
        """Add a covariate's columns to the basis; tell whether any was new."""
        before = self.nuisance.shape[1]
        for column in columns.T:
            rest = self.residuals(self.residuals(self.design.units(column)))  # Twice is exact.
            length = np.linalg.norm(rest)
            if length > ROUNDING * np.linalg.norm(column):
                self.nuisance = np.column_stack([self.nuisance, rest / length])
        return bool(self.nuisance.shape[1] > before)

    def _variance_weights(self, basis: Floats) -> Floats:
        if self.design.equal_var:
            return np.full(self.n, 1.0 / self.df)
        # MacKinnon and White's HC2, which without covariates gives Welch's t.
        free = 1.0 - (basis**2).sum(axis=1)
        shares = np.zeros(self.n)
        np.divide(self.contrast**2, free, out=shares, where=free > ROUNDING)
        return shares

    def residuals(self, values: Floats) -> Floats:
        """What the intercept and covariates leave of values with one row a unit."""
        return np.asarray(values - self.nuisance @ (self.nuisance.T @ values))

    def outcome_residuals(self, values: Floats) -> Floats:
        """The same for `(networks, outcomes)`; exactly 0 where only rounding would be left."""
        residuals = self.residuals(self.design.units(values))
        residuals[:, _lengths(residuals) <= ROUNDING * _lengths(values)] = 0.0
        return residuals

    def differences(self, values: Floats) -> Floats:
        """The first group minus the second, at equal covariates."""
        return np.asarray(self.contrast @ self.outcome_residuals(values) / self.contrast_length)

    def means(self, values: Floats) -> Floats:
        """Both groups' means, `(2, outcomes)`, at the covariates' overall means."""
        share = self.design.in_first.mean()
        return np.asarray(
            values.mean(axis=0) + np.outer([1.0 - share, -share], self.differences(values))
        )

    def draw(self, key: Key, start: int, stop: int) -> Integers:
        """The rows of `table` that the units get in permutations `start` to `stop`."""
        rows = np.empty((stop - start, self.n), np.int64)
        draw_rows(key, start, self.flips, rows)
        return rows


def _lengths(columns: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->j", columns, columns)))


class Outcomes:
    """Outcomes, `(networks, count)`, packed for the kernel. `t` holds the observed t values."""

    def __init__(self, model: LinearModel, values: Floats) -> None:
        self._model, self._count = model, values.shape[1]
        residuals = model.outcome_residuals(values)
        lengths = _lengths(residuals)
        residuals /= np.where(lengths > 0.0, lengths, 1.0)
        n_blocks = -(-self._count // BLOCK)
        size = n_blocks * model.n * BLOCK
        self._blocks = vectors_in(np.zeros(size + LANES64), size // LANES64).reshape(
            n_blocks, model.n, BLOCK
        )
        for block, start in zip(self._blocks, range(0, self._count, BLOCK), strict=True):
            block[:, : self._count - start] = residuals[:, start : start + BLOCK]
        self.t = self._t_values(np.arange(model.n)[None])[0, : self._count]

    def _t_values(self, rows: Integers) -> Floats:
        out = np.empty((len(rows), len(self._blocks) * BLOCK))
        t_values(self._blocks, self._model.table, rows, out)
        return out

    def permute(
        self,
        use: Callable[[slice, Floats], None],
        key: Key,
        n_resamples: int,
        workers: int | None,
        progress: bool = False,
    ) -> None:
        """Give `use` each batch's place among the permutations, and its t values.

        The calls come from several threads. Columns past the outcomes' count are 0.
        """
        batch = max(_SHARED_PASS, _BATCH_ENTRIES // (len(self._blocks) * BLOCK))

        def task(start: int, stop: int, flag: Flags) -> None:
            for at in range(start, stop, batch):
                end = min(at + batch, stop)
                use(slice(at, end), self._t_values(self._model.draw(key, at, end)))

        seconds = 2e-11 * self._blocks.size * self._model.table.shape[1] + 2e-9 * self._model.n
        run_chunks(
            task,
            n_resamples,
            seconds_each=seconds,
            multiple=_SHARED_PASS,
            workers=workers,
            progress=progress,
        )


@dataclass(frozen=True)
class Effect:
    """The difference between two groups in one number per subject.

    Attributes
    ----------
    means, difference
        Both groups' means at equal covariates, and the first minus the second.
    statistic
        The difference over its standard error, t.
    pvalue
        Two-sided: (count + 1) / (permutations + 1).
    adjusted_pvalue
        With the chance of any false finding in the test's family controlled.
    """

    means: tuple[float, float]
    difference: float
    statistic: float
    pvalue: float
    adjusted_pvalue: float


def effects(
    model: LinearModel, values: Floats, key: Key, n_resamples: int, workers: int | None
) -> list[Effect]:
    """Test each column of `values`, and control errors over all by the step-down maximum |t|."""
    outcomes, count = Outcomes(model, values), values.shape[1]
    # A t of 0 is so only to rounding, which no relative tolerance covers.
    tally = FamilyTally(np.abs(outcomes.t), ROUNDING)
    outcomes.permute(lambda _, t: tally.add(np.abs(t[:, :count])), key, n_resamples, workers)
    columns = model.differences(values), outcomes.t, tally.pvalues(), tally.pvalues("max")
    return [
        Effect((first, second), *rest)
        for first, second, *rest in np.vstack([model.means(values), *columns]).T.tolist()
    ]
