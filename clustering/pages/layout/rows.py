"""Which letters stand in one row."""

import cv2
import numpy as np

from clustering.grouping import groups
from clustering.pages.layout.blots import GRID, Blots, Letters
from clustering.pages.layout.gutters import WALL, painted

TALL = 2.6  # small letters: a taller blot is display type, an initial, or spans two lines
WIDEST_SPACE = 3.0  # letters


def find_rows(blots: Blots, letters: Letters, gutters: np.ndarray) -> list[np.ndarray]:
    """The indices of each row's letters, from left to right."""
    height = letters.bottom - letters.top
    if not len(height):
        return []
    # Where all letters are of one height, as on a till roll, lines are closer too.
    tallest = np.clip(1.5 * np.quantile(height, 0.85), 1.5 * blots.size, TALL * blots.size)
    ordinary, tall = np.flatnonzero(height <= tallest), np.flatnonzero(height > tallest)
    runs = _runs(blots, letters, ordinary, gutters, np.minimum(height, 1.3 * blots.size))
    display = _runs(blots, letters, tall, gutters, height)
    long_runs = [run for run in runs if len(run) >= 4]
    body = letters.take(np.concatenate(long_runs)) if long_runs else letters.take(tall[:0])
    runs += [run for run in display if _is_display(letters.take(run), body)]
    if not runs:
        return []
    for _ in range(2):
        runs = joined(letters, _dominant(letters, runs, tallest), gutters, WIDEST_SPACE)
    return runs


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
    bars[gutters == WALL] = 0
    bars[cells] = 1
    return groups(chosen, cv2.connectedComponents(bars, connectivity=4)[1][cells])


def _is_display(run: Letters, body: Letters) -> bool:
    """Tall blots are letters of a heading unless lines of smaller type run into them."""
    top, bottom = np.median(run.top), np.median(run.bottom)
    height = bottom - top
    beside = (body.y > top) & (body.y < bottom) & (body.bottom - body.top < 0.6 * height)
    beside &= (body.right > run.left.min() - height) & (body.left < run.right.max() + height)
    return bool(beside.sum() < max(2, len(run.x) / 2))


def _measures(letters: Letters, runs: list[np.ndarray]) -> np.ndarray:
    """For each run its left and right end, the y of its middle at these, its size and length."""
    members, count = np.concatenate(runs), np.array([len(run) for run in runs])
    end = np.cumsum(count)
    start, each = end - count, np.arange(len(runs))
    height = (letters.bottom - letters.top)[members]
    size = height[np.lexsort([height, np.repeat(each, count)])][start + count // 3]
    few, offsets = np.minimum(count, 7), np.arange(7)
    levels = []
    for begin in (start, end - few):
        y = letters.y[members.take(begin[:, None] + offsets, mode="clip")]
        levels.append(np.sort(np.where(offsets < few[:, None], y, np.inf))[each, few // 2])
    left, right = letters.left[members[start]], letters.right[members[end - 1]]
    return np.array([left, right, *levels, size, count])


def _dominant(letters: Letters, runs: list[np.ndarray], tallest: float) -> list[np.ndarray]:
    """Leaves out runs of accents, commas and broken tails, which lie along a stronger run."""
    left, right, first, last, size, count = _measures(letters, runs)
    strength = count * size
    kept = np.ones(len(runs), bool)
    x, y = (left + right) / 2, (first + last) / 2
    for i in np.argsort(-strength):
        if kept[i] and count[i] > 1:
            along = np.interp(x, letters.x[runs[i]], _smooth(letters.y[runs[i]]))
            off = np.abs(y - along)
            within = (x > left[i]) & (x < right[i]) & (off < 0.75 * size[i])
            marks = (left > left[i] - 2 * size[i]) & (right < right[i] + 2 * size[i])
            small = (size < 0.8 * size[i]) & (
                off < 0.5 * size[i] + np.minimum(1.4 * size, 0.45 * tallest)
            )
            marks &= small | ((count <= 2) & (off < 0.6 * tallest))
            marks &= (off > 0.5 * size[i]) & (strength < 0.5 * strength[i])
            stops = (count <= 2) & (size < 0.5 * size[i]) & (off < 0.9 * size[i])
            marks |= stops & (left < right[i] + size[i]) & (right > left[i] - size[i])
            kept &= ~((within | marks) & (strength < strength[i]))
    return [run for run, keep in zip(runs, kept, strict=True) if keep]


def _smooth(values: np.ndarray) -> np.ndarray:
    return cv2.blur(values[None], (9, 1))[0]


def joined(
    letters: Letters, runs: list[np.ndarray], gutters: np.ndarray, reach: float
) -> list[np.ndarray]:
    """Joins each run to the next at its level within `reach` letters, but not over a gutter."""
    left, right, first, last, size, _ = _measures(letters, runs)
    by_level = np.argsort(first)
    lowest, highest = np.searchsorted(first[by_level], [last - 2 * size, last + 2 * size])
    i = np.repeat(np.arange(len(runs)), highest - lowest)
    j = np.concatenate([by_level[a:b] for a, b in zip(lowest, highest, strict=True)])
    gap, step = left[j] - right[i], np.abs(first[j] - last[i])
    larger, smaller = np.maximum(size[i], size[j]), np.minimum(size[i], size[j])
    level = step < 0.55 * larger + np.clip(0.02 * gap, 0, 0.3 * smaller)
    level &= (gap > -larger) & (gap < reach * larger) & (left[j] > left[i])
    level &= larger < 2.5 * smaller
    row = ((last[i] + first[j]) / 2 // GRID).astype(int)
    start, end = (right[i] // GRID - 1).astype(int), (left[j] // GRID + 1).astype(int)
    barring = np.where(gap < 1.3 * smaller, WALL, 1)
    links = [
        (gap[k] + 3 * step[k], int(i[k]), int(j[k]))
        for k in np.flatnonzero(level)
        if gutters[row[k], max(0, start[k]) : end[k]].max(initial=0) < barring[k]
    ]
    return _chained(runs, sorted(links))


def _chained(runs: list[np.ndarray], links: list[tuple[float, int, int]]) -> list[np.ndarray]:
    """Follows the links (cost, from, to), the cheapest first, with one in and one out of a run."""
    following: dict[int, int] = {}
    led = set()
    for _, i, j in links:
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
