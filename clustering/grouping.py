"""Parting an array by a key."""

import numpy as np


def groups(items: np.ndarray, keys: np.ndarray) -> list[np.ndarray]:
    """The items of each key that occurs, lowest key first, and in their order."""
    order = np.argsort(keys, kind="stable")
    return np.split(items[order], np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []


def indices_by_number(numbers: np.ndarray, count: int) -> list[np.ndarray]:
    """The indices that have each number from 0 up to `count`, also where there are none."""
    order = np.argsort(numbers, kind="stable")
    return np.split(order, np.searchsorted(numbers[order], np.arange(count + 1)))[1:-1]
