"""Checks on users' arguments. Each error gives the name, the value and what is allowed."""

import reprlib
from collections.abc import Callable, Collection
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]
Floats: TypeAlias = NDArray[np.floating[Any]]  # float32 or float64
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.int64]
# A float for scalar arguments and an array otherwise, which no static type can express.
Broadcast: TypeAlias = Any


def real_array(
    name: str,
    value: ArrayLike,
    allowed: str = "finite",
    accept: Callable[[Array], Mask] = np.isfinite,
) -> Array:
    """Convert to float64, refusing any entry that is not finite or that `accept` rejects."""
    try:
        if np.asarray(value).dtype.kind not in "biufO" or np.ma.is_masked(value):
            raise TypeError
        array = np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        shown = " ".join(reprlib.repr(value).split())
        raise ValueError(f"{name} must hold real numbers, got {shown}") from None
    good = np.isfinite(array) & accept(array)
    if not good.all():
        index = np.argwhere(~good)[0].tolist()
        place = f" at index {index}" if array.size > 1 else ""
        raise ValueError(f"{name} must be {allowed}, got {array[tuple(index)]}{place}")
    return array


def positive(name: str, value: ArrayLike) -> Array:
    return real_array(name, value, "positive and finite", lambda v: v > 0)


def non_negative(name: str, value: ArrayLike) -> Array:
    return real_array(name, value, "non-negative and finite", lambda v: v >= 0)


def between(name: str, value: ArrayLike, low: float, high: float) -> Array:
    return real_array(name, value, f"in [{low:g}, {high:g}]", lambda v: (v >= low) & (v <= high))


def single(name: str, array: NDArray[Any]) -> float:
    if array.ndim:
        raise ValueError(f"{name} must be a single number, got shape {array.shape}")
    return float(array)


def number(name: str, value: ArrayLike, low: float, high: float) -> float:
    """A single number from `low` to `high`."""
    return single(name, between(name, value, low, high))


def axis(name: str, array: Array) -> Array:
    """One axis of a grid: a number, or a flat sequence of distinct numbers."""
    if array.ndim > 1 or array.size == 0:
        raise ValueError(f"{name} must be a flat, non-empty sequence, got shape {array.shape}")
    values, repeats = np.unique(array, return_counts=True)
    if repeats.max() > 1:
        raise ValueError(f"{name} must not repeat a value, got {values[repeats.argmax()]} again")
    return np.atleast_1d(array)


def integer(name: str, value: object, low: int, high: int = 2**63 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name} must be an integer from {low} to {high}, got {value!r}")
    return int(value)


def counts(name: str, value: ArrayLike) -> Array:
    return real_array(name, value, "a whole number from 1", lambda v: (v >= 1) & (v == v.round()))


def one_of(name: str, value: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}")
    return value


def broadcast(**arrays: Array) -> tuple[Array, ...]:
    try:
        return np.broadcast_arrays(*arrays.values())
    except ValueError:
        shapes = ", ".join(f"{name} has shape {array.shape}" for name, array in arrays.items())
        raise ValueError(f"the shapes must broadcast together, but {shapes}") from None


def shaped(values: NDArray[Any], shape: tuple[int, ...]) -> Broadcast:
    """Give flat results the arguments' shape: a Python scalar when they were scalars."""
    return values.reshape(shape) if shape else values.item()
