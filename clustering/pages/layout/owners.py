"""Which line each pixel of ink belongs to."""

from itertools import pairwise

import numpy as np

from clustering.pages.layout.baselines import Line
from clustering.pages.layout.blots import Blots
from clustering.pages.layout.settings import LayoutSettings

STOP_REACH = 1.6  # x-heights from a line's end, within which a stop or quotation mark stands
DASH_REACH = 4.5


def find_owners(blots: Blots, lines: list[Line], settings: LayoutSettings) -> np.ndarray:
    """An image of the sheet's size: 0 for no line, and else 1 plus the line's index."""
    chosen = np.flatnonzero(~blots.drawn & (blots.area > (0.6 * settings.speck * blots.size) ** 2))
    best, of_blot = np.ones(len(blots.area)), np.zeros(len(blots.area), np.uint16)
    tops, bottoms = blots.boxes[chosen, 1], blots.boxes[chosen, 3]
    crossing: dict[int, list[int]] = {}
    letter_of = np.zeros_like(of_blot)
    for number, line in enumerate(lines, 1):
        letter_of[line.letters.blot] = number
    for number, line in enumerate(lines, 1):
        highest, lowest = line.knots[1].min() - 2.3 * line.size, line.knots[1].max() + line.size
        near = chosen[(bottoms > highest) & (tops < lowest)]
        cost, through = _costs(
            blots, near, (letter_of[near] > 0) & (letter_of[near] != number), line, settings
        )
        better = cost < best[near]
        best[near[better]], of_blot[near[better]] = cost[better], number
        for blot in near[through].tolist():
            crossing.setdefault(blot, []).append(number)
    for number, line in enumerate(lines, 1):
        if len(line.letters.blot) == 1:  # an initial is not shared out among the lines beside it
            of_blot[line.letters.blot] = number
            crossing.pop(line.letters.blot[0], None)
    owners = of_blot.take(blots.labels)
    for blot, numbers in crossing.items():
        if len(numbers) > 1:
            _part(blots, blot, {number: lines[number - 1] for number in numbers}, owners)
    return owners


def _costs(
    blots: Blots, near: np.ndarray, foreign: np.ndarray, line: Line, settings: LayoutSettings
) -> tuple[np.ndarray, np.ndarray]:
    """How badly each blot suits the line, where 1 is too badly, and which tall ones cross it.

    `foreign` tells the letters of other lines.
    """
    left, top, right, bottom = blots.boxes[near].T
    x, y = blots.centres[near].T
    size, base, firm = line.size, line.baseline(x), blots.firm[near]
    rise = (base - y) / size
    cost = np.maximum((rise - 1) / settings.reach_above, -rise / settings.reach_below).clip(0)
    through = (top < base - 0.7 * size) & (bottom > base - 0.3 * size)
    cost[through] = 0
    if len(line.letters.x) == 1:
        cost += 0.5  # so that an initial takes nothing from the lines beside it
    dash = (right - left > 0.8 * size) & (bottom - top < 0.5 * size) & (np.abs(rise - 0.6) < 0.5)
    firm = firm | dash  # a hairline is pale
    solid = firm & (blots.area[near] > 0.04 * size**2) & (rise > -0.3) & (rise < 1.5)
    # The line cannot reach past a letter of the next column.
    walls = x[foreign & (rise > -0.4) & (rise < 1.4)]
    solid &= (x > walls[walls < line.left].max(initial=0)) & ~foreign
    solid &= x < walls[walls > line.right].min(initial=np.inf)
    reach = np.where(dash, DASH_REACH, STOP_REACH) * size
    reach[bottom - top > 2.4 * size] = 0.7 * size
    start = -_reached(
        -line.left, -right[solid], -left[solid], np.where(dash, reach, 0.7 * reach)[solid]
    )
    end = _reached(line.right, left[solid], right[solid], reach[solid])
    within = np.maximum(start - right, left - end) < 0.3 * size
    within &= ~foreign | ((right > line.left) & (left < line.right))
    within &= (right - left < 1.8 * size) | (bottom - top > 0.4 * size) | (rise > 0.1)  # underlines
    # Beyond the line's own letters, a line that has letters there has the better claim.
    cost += np.clip(np.maximum(line.left - x, x - line.right) / size, 0, 2) * 0.2
    # A faint or tiny blot is kept only as a dot or accent, or as a part of a letter.
    pale = np.flatnonzero(~firm & within & (cost < 1))
    over = np.abs(x[pale, None] - line.letters.x) < (line.letters.right - line.letters.left) / 2 + 3
    within[pale] = over.any(1) & (rise[pale] > -0.2) & (rise[pale] < 1.7)
    return np.where(within, cost, 1), through & within & (bottom - top > 1.8 * size)


def _reached(end: float, starts: np.ndarray, ends: np.ndarray, reach: np.ndarray) -> float:
    """Where a line ends, with the punctuation that follows its last letter."""
    while (more := (ends > end) & (starts < end + reach)).any():
        end = ends[more].max()
    return end


def _part(blots: Blots, blot: int, lines: dict[int, Line], owners: np.ndarray) -> None:
    """Parts a blot that joins lines, at its thinnest row between each two."""
    left, top, right, bottom = blots.boxes[blot]
    mask, x = blots.mask(blot), blots.centres[blot, 0]
    stack = sorted((float(line.baseline(x)), line.size, n) for n, line in lines.items())
    rows, thickness = np.arange(top, bottom), mask.sum(1)
    of_row = np.full(len(rows), stack[0][2], np.uint16)
    for (upper, size, _), (lower, lower_size, number) in pairwise(stack):
        if lower - upper > size:
            gap = max(lower - lower_size - upper, 2)
            cost = thickness / size + 1.3 * ((rows - upper) / gap - 0.45) ** 2
            of_row[np.argmin(cost) :] = number
    np.copyto(owners[top:bottom, left:right], of_row[:, None], where=mask)
