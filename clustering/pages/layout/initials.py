"""Drop capitals, which stand beside several lines and belong to the first."""

import numpy as np

from clustering.pages.layout.baselines import Line
from clustering.pages.layout.blots import Blots, Letters
from clustering.pages.layout.rows import TALL
from clustering.pages.layout.sizes import CAPITAL


def take_initials(blots: Blots, letters: Letters) -> tuple[list[Line], Letters]:
    """The plain initials, each as a line, and the other letters. Ornate ones are marked drawn."""
    height = letters.bottom - letters.top
    taken, initials = np.zeros(len(height), bool), []
    for i in np.flatnonzero(height > TALL * blots.size).tolist():
        if taken[i] or not _is_initial(blots, letters, i):
            continue
        box = left, _, right, bottom = blots.boxes[letters.blot[i]]
        inside = (blots.centres > box[:2]).all(1) & (blots.centres < box[2:]).all(1)
        inked = blots.area[inside].sum() / np.prod(box[2:] - box[:2])
        if height[i] > 3.5 * blots.size and (inside.sum() > 6 or inked > 0.55):
            blots.drawn[inside] = True
            taken |= inside[letters.blot]
        else:
            knots = np.array([[left, right], [bottom, bottom]], float)
            initials.append(Line(letters.take(np.array([i])), knots, height[i] / CAPITAL))
            taken[i] = True
    return initials, letters.take(~taken)


def _is_initial(blots: Blots, letters: Letters, i: int) -> bool:
    """It has two lines to its right, and no thin neck like letters of two lines that touch."""
    left, top, right, bottom = blots.boxes[letters.blot[i]]
    size, height = blots.size, bottom - top
    level = (letters.y > top) & (letters.y < bottom) & (letters.blot != letters.blot[i])
    after = level & (letters.x > right) & (letters.left < right + 3 * size)
    if after.sum() < 2 or np.ptp(letters.y[after]) < 1.4 * size or right - left > 1.6 * height:
        return False
    before = level & (letters.x < left) & (letters.right > left - 1.5 * size)
    neck = blots.mask(letters.blot[i])[height // 5 : -height // 5].sum(1).min()
    return bool(neck > (1.0 if before.any() else 0.4) * size)


def with_initials(lines: list[Line], initials: list[Line]) -> list[Line]:
    """Puts each initial before the first line beside it."""
    lines = list(lines)
    for initial in initials:
        _, top, right, bottom = initial.box
        for i, line in enumerate(lines):
            if top < line.level < bottom + line.size and abs(line.left - right) < 4 * line.size:
                lines.insert(i, initial._replace(region=line.region))
                break
    return lines
