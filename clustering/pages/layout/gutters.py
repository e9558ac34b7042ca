"""The white channels between columns, which no line crosses."""

import cv2
import numpy as np

from clustering.pages.layout.blots import GRID, Blots, Letters

# In a map of gutters, WALL is a channel along the lines that showed it. 1 is where it runs on
# above and below them, which may be through a space in a heading.
WALL = 2


def painted(shape: tuple[int, ...], *sides: np.ndarray) -> np.ndarray:
    """A coarse map of the boxes whose left, top, right and bottom sides are given in pixels."""
    cells = np.zeros((shape[0] // GRID + 1, shape[1] // GRID + 1), np.uint8)
    boxes = np.maximum(np.column_stack(sides) / GRID + 0.5, 0).astype(int)
    for left, top, right, bottom in boxes.tolist():
        cells[top:bottom, left:right] = 1
    return cells


def find_gutters(blots: Blots, letters: Letters, lines: int) -> np.ndarray:
    """A coarse map of the white channels along which `lines` lines begin or end evenly.

    Spaces between words form channels by chance, but those have no even edge. A channel much
    wider than a space needs fewer lines.
    """
    unit = blots.size / GRID
    shape = blots.labels.shape
    filled = painted(shape, *letters[:4])
    middles = painted(shape, letters.left, letters.y - GRID, letters.right, letters.y + GRID)
    gutters = np.zeros_like(filled)

    def clear(cells: np.ndarray, width: float) -> np.ndarray:
        """Where a cell and those to its left, over `width` letters, are empty."""
        count = round(width * unit)
        return 1 - cv2.dilate(cells, np.ones((1, count)), anchor=(count - 1, 0))

    for side in (1, -1):  # text to the right, and then its mirror image
        near = cv2.dilate(middles[:, ::side], np.ones((1, round(0.7 * unit) + 1)), anchor=(0, 0))
        beside = _beginnings(near)
        for width, space, needed in ((0.4, 0.8, lines), (2.6, 2.6, lines // 2 + 1)):
            spaced = np.pad(clear(filled[:, ::side], space).T, ((0, 0), (1, 1))).ravel()[beside] > 0
            white = clear(filled[:, ::side], width)
            channels = _channels(white, beside, spaced, needed, round(3.5 * unit))
            gutters = np.maximum(gutters, channels[:, ::side])
    return gutters


def _beginnings(cells: np.ndarray) -> np.ndarray:
    """Where runs begin down the columns, counted along the columns with a cell added at each end."""
    columns = cv2.transpose(cells)
    return np.flatnonzero(np.pad(columns[:, 1:] > columns[:, :-1], ((0, 0), (2, 1))))


def _channels(
    white: np.ndarray, beside: np.ndarray, spaced: np.ndarray, needed: int, overrun: int
) -> np.ndarray:
    """The vertical runs of `white` that have `needed` lines beside them, most after a space.

    A typewriter leaves a channel between any two letters, but there few lines have a space.
    """
    white = np.pad(cv2.transpose(white), ((0, 0), (1, 1)))
    flat, marks = white.ravel(), beside[spaced]
    edges = np.flatnonzero(flat[1:] != flat[:-1]).reshape(-1, 2) + 1
    first, last = np.searchsorted(marks, edges).T
    lines = np.diff(np.searchsorted(beside, edges))[:, 0]
    channels = np.zeros_like(flat)
    for i in np.flatnonzero(last - first >= np.maximum(needed, 0.7 * lines)):
        start, end = edges[i]
        top, bottom = marks[first[i]] - overrun, marks[last[i] - 1] + overrun
        channels[start:end] = 1
        channels[max(start, top) : min(end, bottom)] = WALL
    return channels.reshape(white.shape)[:, 1:-1].T
