"""The connected patches of ink on a sheet, and which of them can be print."""

from typing import NamedTuple

import cv2
import numpy as np

from clustering.pages.layout.components import components, letter_size
from clustering.pages.layout.settings import LayoutSettings
from clustering.pages.strips import INK, X_HEIGHT

GRID = 4  # pixels of the sheet to a cell of the coarse maps


class Blots(NamedTuple):
    labels: np.ndarray  # for each pixel its blot, or 0 for paper
    boxes: np.ndarray  # (n, 4): left, top, right and bottom
    centres: np.ndarray  # (n, 2): (x, y) of the centre of mass
    area: np.ndarray
    firm: np.ndarray  # dark and large enough to be print
    drawn: np.ndarray  # part of a picture, rule or border
    frames: np.ndarray  # (k, 4): the boxes of blots too large for letters that touch
    size: float  # the height of a small letter, roughly

    def mask(self, blot: int) -> np.ndarray:
        left, top, right, bottom = self.boxes[blot]
        return self.labels[top:bottom, left:right] == blot


class Letters(NamedTuple):
    """Blots of a letter's size, with wide ones sliced, so that each has a letter's top and foot."""

    left: np.ndarray
    top: np.ndarray
    right: np.ndarray
    bottom: np.ndarray
    x: np.ndarray
    y: np.ndarray  # of the centre of mass
    blot: np.ndarray

    def take(self, chosen: np.ndarray) -> "Letters":
        return Letters(*(column[chosen] for column in self))


def find_blots(ink: np.ndarray, settings: LayoutSettings) -> Blots:
    labels, boxes, centres, area = components(ink >= INK)
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    dark = np.interp(settings.faintest, [settings.threshold, 0.95], [INK, 255])
    firm = np.zeros(len(area), bool)
    firm[labels[ink >= dark]] = True
    firm &= area > (settings.speck * X_HEIGHT) ** 2
    likely = firm & (height > X_HEIGHT / 2) & (height < 3 * X_HEIGHT)
    size = letter_size(width[likely], height[likely]) if likely.any() else X_HEIGHT
    huge = (height > 9 * size) | ((height > 4.5 * size) & (width > 14 * size))
    blots = Blots(labels, boxes, centres, area, firm, huge, boxes[huge], size)
    return blots._replace(drawn=_drawn(blots, huge))


def _drawn(blots: Blots, huge: np.ndarray) -> np.ndarray:
    """Rules, and huge blots with all that their strokes enclose closely. A frame encloses none."""
    width, height = ((blots.boxes[:, 2:] - blots.boxes[:, :2]) / blots.size).T
    mass = blots.area / blots.size**2
    rule = (width > 6) & (mass < 0.3 * width) & (mass > 0.04 * width) & (height < 0.7 + width / 30)
    rule |= (width > 14) & (height < 1 + width / 30)
    rule |= (height > 3.5) & (mass < 0.3 * height) & (width < 0.4 + height / 20)
    if not huge.any():
        return rule
    covered = np.zeros([side // GRID + 1 for side in blots.labels.shape], np.uint8)
    sample = huge[blots.labels[::2, ::2]]
    rows, columns = np.nonzero(sample)
    covered[rows * 2 // GRID, columns * 2 // GRID] = 1
    side = int(2.6 * blots.size / GRID) | 1
    closed = cv2.morphologyEx(covered, cv2.MORPH_CLOSE, np.ones((side, side)), borderValue=0)
    x, y = (blots.centres // GRID).astype(int).T
    return rule | huge | (closed[y, x] > 0)


def find_letters(blots: Blots) -> Letters:
    width, height = (blots.boxes[:, 2:] - blots.boxes[:, :2]).T
    chosen = blots.firm & ~blots.drawn & (height >= 0.55 * blots.size)
    wide = chosen & (width > 2.2 * blots.size) & (width > 1.3 * height)
    single = np.flatnonzero(chosen & ~wide)
    tables = [np.column_stack([blots.boxes[single], blots.centres[single], single])]
    tables += [_slices(blots, blot) for blot in np.flatnonzero(wide).tolist()]
    table = np.vstack(tables)
    table = table[table[:, 3] - table[:, 1] >= 0.55 * blots.size]
    table = table[np.argsort(table[:, 4], kind="stable")]
    return Letters(*table.T[:6], table[:, 6].astype(int))  # type: ignore[call-arg]


def _slices(blots: Blots, blot: int) -> np.ndarray:
    left, top, right, bottom = blots.boxes[blot].tolist()
    count = round((right - left) / max(blots.size, 0.45 * (bottom - top)))
    edges = np.arange(count + 1) * (right - left) // count
    rows = np.add.reduceat(blots.mask(blot), edges[:-1], axis=1, dtype=np.int32)
    table = np.empty((count, 7))
    table[:, 0], table[:, 2] = left + edges[:-1], left + edges[1:]
    table[:, 1], table[:, 3] = top + (rows > 0).argmax(0), bottom - (rows[::-1] > 0).argmax(0)
    table[:, 4] = (table[:, 0] + table[:, 2]) / 2
    table[:, 5] = np.arange(top + 0.5, bottom) @ rows / rows.sum(0)
    table[:, 6] = blot
    return table
