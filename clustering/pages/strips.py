"""A line of print, cut from its page, straightened and brought to one size."""

from typing import NamedTuple

import numpy as np

X_HEIGHT = 20  # of the line's small letters, in the strip's pixels
BASELINE = 42  # rows above the baseline
HEIGHT = 62
INK = 128  # a pixel at least this dark is ink


class Strip(NamedTuple):
    # (HEIGHT, width) uint8, from 0 for paper to 255 for full ink. Soft edges are kept. Stains,
    # show-through and the letters of other lines are 0.
    ink: np.ndarray
    spine: np.ndarray  # (k, 2): the baseline's (x, y) on the scan, evenly from edge to edge
    down: np.ndarray  # (2,): the (x, y) step on the scan for one row of the strip
    region: int  # the page's blocks of text are numbered in reading order
    text: str = ""  # if a layout file gave this line with its text

    def on_scan(self, boxes: np.ndarray) -> np.ndarray:
        """(n, 4) boxes of the strip as the upright boxes around them on the scan."""
        columns, rows = boxes[:, [0, 2, 0, 2]], boxes[:, [1, 1, 3, 3]]
        knots = np.linspace(0, self.ink.shape[1], len(self.spine))
        x, y = (
            np.interp(columns, knots, along) + (rows - BASELINE) * step
            for along, step in zip(self.spine.T, self.down, strict=True)
        )
        return np.column_stack([x.min(1), y.min(1), x.max(1), y.max(1)]).round().astype(np.int32)
