"""Checks of single options."""

import math
import numbers
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from netkin._core.errors import listing

if TYPE_CHECKING:  # It would load Numba, which a grid's worker may not need.
    from netkin.kernels._random import Key

# Abstract classes are slow to test, so they come last.
_WHOLE = (int, numbers.Integral)
_REAL = (float, int, numbers.Real)
_FLAG = (bool, np.bool_)


def as_count(name: str, value: object, low: int, high: float = math.inf) -> int:
    """A whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, _WHOLE):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if int(value) < low:
        raise ValueError(f"{name} must be at least {low:,}, not {value}.")
    if int(value) > high:
        raise ValueError(f"{name} is {int(value):,}; the limit is {high:,}.")
    return int(value)


def as_number(name: str, value: object, low: float, high: float) -> float:
    """A number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, _REAL):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    if not low <= float(value) <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value}.")
    return float(value)


def as_flag(name: str, value: object) -> bool:
    """True or False, and nothing that merely converts: the text "False" would be true."""
    if not isinstance(value, _FLAG):
        raise TypeError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def as_choice(name: str, value: object, choices: Sequence[str]) -> str:
    """One of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {listing(choices)}, not {value!r}.")
    return value


def as_generator(rng: Any) -> np.random.Generator:
    """Anything that `numpy.random.default_rng` takes."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise type(error)(f"rng must be a seed or a NumPy Generator ({error}).") from None


def as_key(rng: Any) -> Key:
    """The key from which kernels derive one random stream for each replicate."""
    key: Key = as_generator(rng).bit_generator.random_raw(4)
    return key
