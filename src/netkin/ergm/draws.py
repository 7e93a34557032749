"""What correlated draws of the statistics say about the likelihood."""

import numpy as np

from netkin.kernels._types import Floats

_NEWTON_STEPS = 40
_SINGULAR = 1e-10


def effective_sizes(series: Floats) -> Floats:
    """How many independent draws each column of (chains, draws, columns) is worth.

    Autocorrelations are summed while their pairs are positive, as Geyer (1992) does. They are
    taken about the mean of all chains, so chains that disagree count for about one draw each.
    """
    n_chains, length, _ = series.shape
    padded = 1 << (2 * length - 1).bit_length()
    spectrum = np.fft.rfft(series - series.mean(axis=(0, 1)), padded, axis=1)
    power = (spectrum.real**2 + spectrum.imag**2).sum(axis=0)
    covariances = np.fft.irfft(power, padded, axis=0)[: length - length % 2]
    correlations = covariances / np.maximum(covariances[0], np.finfo(float).tiny)
    pairs = correlations[::2] + correlations[1::2]
    times = 2 * (pairs * np.logical_and.accumulate(pairs > 0)).sum(axis=0) - 1
    sizes: Floats = n_chains * length / np.maximum(times, 1)
    return sizes


def whitening(covariance: Floats) -> Floats | None:
    """A matrix that turns rows into uncorrelated ones of variance 1; None if there is none."""
    scale = np.sqrt(np.diag(covariance))
    if not scale.min() > 0:
        return None
    values, vectors = np.linalg.eigh(covariance / np.outer(scale, scale))
    return vectors / np.sqrt(values) / scale[:, None] if values[0] > _SINGULAR else None


def tilt(offsets: Floats) -> tuple[Floats, Floats] | None:
    """Reweight rows by `exp(row @ shift)` so that their mean is 0; give the shift and covariance.

    With draws less the observed statistics as rows, the shift takes the coefficients to the
    maximum of Geyer and Thompson's (1992) likelihood. None if 0 is not strictly inside the rows'
    convex hull: then there is no maximum.
    """
    white = whitening(offsets.T @ offsets / len(offsets))
    if white is None:
        return None
    rows, shift = offsets @ white, np.zeros(len(white))
    for _ in range(_NEWTON_STEPS):
        scores = rows @ shift
        weights = np.exp(scores - scores.max())
        weights /= weights.sum()
        mean = weights @ rows
        covariance = (rows.T * weights) @ rows - np.outer(mean, mean)
        if np.linalg.eigvalsh(covariance)[0] < _SINGULAR:
            return None
        step = -np.linalg.solve(covariance, mean)
        # On the hull the gradient fades too, but the steps do not.
        if np.abs(step).max() < 1e-7:
            return white @ (shift + step), (offsets.T * weights) @ offsets
        shift += step / max(1, np.ptp(rows @ step) / 4)
    return None
