"""Cuts a line out of the sheet as a strip."""

import cv2
import numpy as np

from clustering.pages.layout.baselines import Line
from clustering.pages.layout.sheet import Sheet
from clustering.pages.strips import BASELINE, HEIGHT, INK, X_HEIGHT, Strip

PADDING = 6  # columns of paper at each end of a strip
HALO = np.ones((5, 5), np.uint8)  # soft edges and hairlines are kept this near to a line's ink


def straighten(sheet: Sheet, owners: np.ndarray, number: int, line: Line) -> Strip:
    """`number` is the line's value in `owners`."""
    step = line.size / X_HEIGHT
    top = max(0, int(line.knots[1].min() - BASELINE * step) - 2)
    bottom = max(top + 1, int(line.knots[1].max() + (HEIGHT - BASELINE) * step) + 2)
    own = (owners[top:bottom] == number).view(np.uint8)
    start, _, length, _ = cv2.boundingRect(own)
    if not length:
        start, length = int(line.left), int(line.right - line.left)
    left = max(0, start - len(HALO))
    window = np.s_[top:bottom, left : start + length + len(HALO)]
    own = own[:, window[1]]
    soft = (sheet.ink[window] < INK).view(np.uint8)
    ink = sheet.ink[window] * (own | cv2.bitwise_and(cv2.dilate(own, HALO), soft))
    width = int(length / step) + 2 * PADDING
    first = start - PADDING * step
    x = first + (np.arange(width) + 0.5) * step
    if step > 1.3:  # or else the samples would miss thin strokes
        ink = cv2.GaussianBlur(ink, (0, 0), 0.35 * step)
    drop = ((np.arange(HEIGHT) + 0.5 - BASELINE) * step).astype(np.float32)
    rows = (line.baseline(x) - top - 0.5).astype(np.float32) + drop[:, None]
    columns = np.tile((x - left - 0.5).astype(np.float32), (HEIGHT, 1))
    along = np.linspace(first, first + width * step, 2 + width // 80)
    spine = np.column_stack([along, line.baseline(along), np.ones(len(along))]) @ sheet.to_scan.T
    strip = cv2.remap(ink, columns, rows, cv2.INTER_LINEAR)
    return Strip(strip, spine, sheet.to_scan[:, 1] * step, line.region, line.text)
