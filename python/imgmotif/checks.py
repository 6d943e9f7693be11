"""Argument checks, whose errors name the argument and quote its value."""

import math
import numbers
from collections.abc import Collection
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from imgmotif.arrays import Array, Reals

T = TypeVar("T")


class ArgumentError(ValueError):
    """An option has a value that it cannot take."""


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if low <= number and (high is None or number <= high):
            return number
    span = f"of at least {low}" if high is None else f"from {low} to {high}"
    raise ArgumentError(f"{name} must be a whole number {span}, not {value!r}")


def non_negative(name: str, value: object) -> float:
    if isinstance(value, numbers.Real) and 0 <= float(value) < math.inf:
        return float(value)
    raise ArgumentError(f"{name} must be a finite number of at least 0, not {value!r}")


def one_of(name: str, value: T, choices: Collection[object]) -> T:
    if value not in tuple(choices):
        raise ArgumentError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")
    return value


def flag(name: str, value: object) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise ArgumentError(f"{name} must be True or False, not {value!r}")


def numeric(name: str, values: ArrayLike, axes: Collection[int]) -> Array:
    """The values as a real, non-empty array with one of the given numbers of axes."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    if array.size == 0:
        raise ValueError(f"{name} is empty: its shape is {array.shape}")
    if array.ndim not in axes:
        wanted = " or ".join(map(str, axes))
        raise ValueError(f"{name} must have {wanted} axes, not the shape {array.shape}")
    return array


def peak(name: str, array: Array) -> float:
    """The largest magnitude in an array, which must be finite."""
    low, high = float(array.min()), float(array.max())
    if not (math.isfinite(low) and math.isfinite(high)):
        raise ValueError(f"{name} holds NaN or infinity")
    return max(-low, high)


def working_type(dtype: np.dtype[np.generic], magnitude: float) -> type[np.float32 | np.float64]:
    """Single precision for types that fit it, while squares of the values fit too."""
    comfortable = magnitude == 0 or 1e-9 < magnitude < 1e12
    return np.float32 if comfortable and np.can_cast(dtype, np.float32) else np.float64


def reals(name: str, values: ArrayLike, axes: Collection[int]) -> Reals:
    """The values as finite floating-point numbers, laid out for the core."""
    array = numeric(name, values, axes)
    return np.ascontiguousarray(array, working_type(array.dtype, peak(name, array)))
