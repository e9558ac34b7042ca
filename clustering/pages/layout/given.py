"""Lines that a layout file gives, fitted to the ink."""

import cv2
import numpy as np

from clustering.files.layout import PageLayout, TextLine
from clustering.pages.layout.baselines import Line, fit_line
from clustering.pages.layout.blots import Blots, Letters
from clustering.pages.layout.sheet import Sheet


def given_lines(sheet: Sheet, blots: Blots, letters: Letters, layout: PageLayout) -> list[Line]:
    """Files draw baselines too loosely to use, so they only say which letters are whose.

    Blots that lie outside all the lines are marked as drawn, so that no line takes them.
    """
    given = [(region, line) for region, lines in enumerate(layout.regions) for line in lines]
    x, y = sheet.to_scan @ [letters.x, letters.y, np.ones(len(letters.x))]
    best, owner = np.full(len(x), np.inf), np.full(len(x), -1)
    for number, (_, line) in enumerate(given):
        inside, off = _within(line, x, y)
        better = off < best[inside]
        best[inside[better]], owner[inside[better]] = off[better], number
    x, y = sheet.to_scan @ [*blots.centres.T, np.ones(len(blots.area))]
    room = 0.3 * blots.size * sheet.to_scan[0, 0]
    outside = np.ones(len(x), bool)
    for _, line in given:
        left, top, right, bottom = line.box
        outside &= (
            (x < left - room) | (x > right + room) | (y < top - 2 * room) | (y > bottom + room)
        )
    outside[letters.blot[owner >= 0]] = False
    blots.drawn[outside] = True
    return [
        fit_line(letters.take(owner == number))._replace(region=region, text=line.text)
        for number, (region, line) in enumerate(given)
        if (owner == number).any()
    ]


def _within(line: TextLine, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points inside a line, and how far each is from the line's middle."""
    left, top, right, bottom = line.box
    inside = np.flatnonzero((x >= left) & (x < right) & (y >= top) & (y < bottom))
    if len(line.outline) > 2:
        outline = np.array(line.outline, np.float32)
        depth = np.array([cv2.pointPolygonTest(outline, (x[i], y[i]), True) for i in inside])
        return inside[depth >= 0], -depth[depth >= 0]
    return inside, -np.minimum(y[inside] - top, bottom - y[inside])
