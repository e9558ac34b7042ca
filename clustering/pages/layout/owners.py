"""Which line each pixel of ink belongs to."""

import numpy as np

from clustering.pages.layout.baselines import Line
from clustering.pages.layout.blots import Blots
from clustering.pages.layout.settings import LayoutSettings

BESIDE = 1.6  # x-heights beyond a line's outer letters, within which punctuation stands


def find_owners(blots: Blots, lines: list[Line], settings: LayoutSettings) -> np.ndarray:
    """An image of the sheet's size: 0 for no line, and else 1 plus the line's index."""
    chosen = np.flatnonzero(blots.firm & ~blots.drawn)
    left, top, right, bottom = blots.boxes[chosen].T
    x, y = blots.centres[chosen].T
    best, owner = np.ones(len(chosen)), np.zeros(len(chosen), np.uint16)
    crossing: dict[int, list[int]] = {}
    for number, line in enumerate(lines, 1):
        size, start, end = line.size, line.left, line.right
        near = (bottom > line.knots[1].min() - 2.3 * size) & (top < line.knots[1].max() + size)
        near = np.flatnonzero(near & (right > start - 4 * size) & (left < end + 4 * size))
        base = line.baseline(x[near])
        rise = (base - y[near]) / size
        cost = np.maximum((rise - 1) / settings.reach_above, -rise / settings.reach_below)
        outside = np.maximum(start - right[near], left[near] - end) / size
        # A dash or a stop on the line may stand further out than a speck over it.
        cost = np.maximum(cost, 0) + np.maximum(outside, 0) / BESIDE
        through = (top[near] < base - 0.7 * size) & (bottom[near] > base - 0.3 * size)
        through &= outside < BESIDE
        cost[through] = np.minimum(cost[through], outside[through].clip(0) / BESIDE)
        better = cost < best[near]
        best[near[better]], owner[near[better]] = cost[better], number
        for blot in chosen[near[through & (bottom[near] - top[near] > 1.8 * size)]].tolist():
            crossing.setdefault(blot, []).append(number)
    of_blot = np.zeros(len(blots.area), np.uint16)
    of_blot[chosen] = owner
    owners = of_blot.take(blots.labels)
    for blot, numbers in crossing.items():
        if len(numbers) > 1:
            _part(blots, blot, {number: lines[number - 1] for number in numbers}, owners)
    return owners


def _part(blots: Blots, blot: int, lines: dict[int, Line], owners: np.ndarray) -> None:
    """Parts a blot that joins lines, at its thinnest row between each two."""
    left, top, right, bottom = blots.boxes[blot]
    mask, x = blots.mask(blot), blots.centres[blot, 0]
    stack = sorted((float(line.baseline(x)), line.size, n) for n, line in lines.items())
    rows, thickness = np.arange(top, bottom), mask.sum(1)
    of_row = np.full(len(rows), stack[0][2], np.uint16)
    for (upper, size, _), (lower, lower_size, number) in zip(stack, stack[1:], strict=False):
        if lower - upper > size:
            gap = max(lower - lower_size - upper, 2)
            cost = thickness / size + 0.8 * ((rows - upper - 0.45 * gap) / (0.5 * gap)) ** 2 * 0.4
            of_row[np.argmin(cost) :] = number
    np.copyto(owners[top:bottom, left:right], of_row[:, None], where=mask)
