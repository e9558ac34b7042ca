"""Which letters stand in one row."""

import cv2
import numpy as np

from clustering.pages.layout.blots import GRID, Blots, Letters
from clustering.pages.layout.gutters import painted

TALL = 2.6  # small letters: a taller blot is display type, an initial, or spans two lines


def find_rows(blots: Blots, letters: Letters, gutters: np.ndarray) -> list[np.ndarray]:
    """The indices of each row's letters, from left to right."""
    height = letters.bottom - letters.top
    ordinary = np.flatnonzero(height <= TALL * blots.size)
    runs = _runs(blots, letters, ordinary, gutters, np.minimum(height, 1.3 * blots.size))
    tall = np.flatnonzero(height > TALL * blots.size)
    display = _runs(blots, letters, tall, gutters, height)
    long_runs = [run for run in runs if len(run) >= 4]
    body = letters.take(np.concatenate(long_runs)) if long_runs else letters.take(tall[:0])
    runs += [run for run in display if _is_display(letters.take(run), body)]
    if not runs:
        return []
    rows = _joined(letters, _dominant(letters, runs), gutters)
    return _joined(letters, _dominant(letters, rows), gutters)


def _runs(
    blots: Blots, letters: Letters, chosen: np.ndarray, gutters: np.ndarray, size: np.ndarray
) -> list[np.ndarray]:
    """Groups the letters whose middles nearly touch. Middles stay apart when lines touch."""
    if not len(chosen):
        return []
    some, size = letters.take(chosen), size[chosen]
    half, reach = np.maximum(0.2 * size, 0.51 * GRID), 0.7 * size
    bars = painted(
        blots.labels.shape, some.left - reach, some.y - half, some.right + reach, some.y + half
    )
    cells = (some.y // GRID).astype(int), (some.x // GRID).astype(int)
    bars[gutters > 0] = 0
    bars[cells] = 1
    return groups(chosen, cv2.connectedComponents(bars, connectivity=4)[1][cells])


def groups(items: np.ndarray, keys: np.ndarray) -> list[np.ndarray]:
    """The items of each key, in their order."""
    order = np.argsort(keys, kind="stable")
    return np.split(items[order], np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []


def _is_display(run: Letters, body: Letters) -> bool:
    """Tall blots are letters of a heading unless lines of smaller type run into them."""
    top, bottom = np.median(run.top), np.median(run.bottom)
    height = bottom - top
    beside = (body.y > top) & (body.y < bottom) & (body.bottom - body.top < 0.5 * height)
    beside &= (body.right > run.left.min() - height) & (body.left < run.right.max() + height)
    return bool(beside.sum() < max(2, len(run.x) / 2))


def _measures(letters: Letters, runs: list[np.ndarray]) -> np.ndarray:
    """For each run its left and right end, the y of its middle at these, its size and length."""
    left, right, y = letters.left.tolist(), letters.right.tolist(), letters.y.tolist()
    height = (letters.bottom - letters.top).tolist()
    table = []
    for run in map(np.ndarray.tolist, runs):
        first, last = sorted(y[i] for i in run[:7]), sorted(y[i] for i in run[-7:])
        middle, size = len(first) // 2, sorted(height[i] for i in run)[len(run) // 3]
        table.append((left[run[0]], right[run[-1]], first[middle], last[middle], size, len(run)))
    return np.array(table).T


def _dominant(letters: Letters, runs: list[np.ndarray]) -> list[np.ndarray]:
    """Leaves out runs of accents, commas and broken tails, which lie along a stronger run."""
    left, right, first, last, size, count = _measures(letters, runs)
    strength = count * size
    kept = np.ones(len(runs), bool)
    x, y = (left + right) / 2, (first + last) / 2
    for i in np.argsort(-strength):
        if kept[i] and count[i] > 1:
            along = np.interp(x, letters.x[runs[i]], _smooth(letters.y[runs[i]]))
            off = np.abs(y - along) / size[i]
            within = (x > left[i]) & (x < right[i]) & (off < 0.75)
            near = (left > left[i] - 2 * size[i]) & (right < right[i] + 2 * size[i])
            near &= (
                (off < 1.4)
                & (strength < 0.5 * strength[i])
                & ((off > 0.5) | (size < 0.7 * size[i]))
            )
            kept &= ~((within | near) & (strength < strength[i]))
    return [run for run, keep in zip(runs, kept, strict=True) if keep]


def _smooth(values: np.ndarray) -> np.ndarray:
    return cv2.blur(values[None], (9, 1))[0]


def _joined(letters: Letters, runs: list[np.ndarray], gutters: np.ndarray) -> list[np.ndarray]:
    """Joins each run to the next at its level, however far, unless a gutter lies between."""
    left, right, first, last, size, _ = _measures(letters, runs)
    crossed = np.cumsum(gutters, axis=1, dtype=np.int32)
    links = []
    for i in range(len(runs)):
        gap, step = left - right[i], np.abs(first - last[i])
        larger, smaller = np.maximum(size, size[i]), np.minimum(size, size[i])
        level = step < 0.55 * larger + np.clip(0.02 * gap, 0, 0.3 * smaller)
        level &= (gap > -larger) & (left > left[i]) & (larger < 2.5 * smaller)
        for j in np.flatnonzero(level).tolist():
            counts = crossed[int((last[i] + first[j]) / 2 // GRID)]
            if counts[int(left[j] // GRID)] <= counts[int(right[i] // GRID) - 1]:
                links.append((gap[j] + 3 * step[j], i, j))
    following: dict[int, int] = {}
    led = set()
    for _, i, j in sorted(links):
        if i not in following and j not in led:
            following[i] = j
            led.add(j)
    rows = []
    for start in sorted(set(range(len(runs))) - led):
        chain = [start]
        while chain[-1] in following:
            chain.append(following[chain[-1]])
        rows.append(np.sort(np.concatenate([runs[i] for i in chain])))
    return rows
