"""Newton's method for a correlation, kept within a bracket so that it always ends."""

from netkin.kernels._jit import step

LARGEST = 0.999  # As in lavaan.
MAX_STEPS = 70
_NEWTON_STEPS = 30  # The remaining steps bisect, which takes any bracket below `_NARROW`.
_SETTLED = 1e-6  # After a Newton step this small, the error is about its square.
_NARROW = 1e-10
OPEN = (-1.0, 1.0)


@step
def next_guess(
    rho: float, slope: float, curvature: float, bracket: tuple[float, float], steps: int
) -> tuple[float, tuple[float, float], bool]:
    """From the log-likelihood's derivatives at `rho`: where to look next, and if that is final."""
    low, high = (rho, bracket[1]) if slope > 0.0 else (bracket[0], rho)
    guess = rho - slope / curvature
    if curvature < 0.0 and low <= guess <= high and steps < _NEWTON_STEPS:
        settled = abs(guess - rho) < _SETTLED * (1.0 - abs(rho))
    else:
        guess, settled = 0.5 * (low + high), high - low < _NARROW
    guess = max(-LARGEST, min(guess, LARGEST))
    return guess, (low, high), settled or guess == rho
