"""The white channels between columns, which no line crosses."""

import cv2
import numpy as np

from clustering.pages.layout.blots import GRID, Blots, Letters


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
    for width, needed in ((0.4, lines), (2.6, lines // 2 + 1)):
        cells, slack = round(width * unit), round(0.7 * unit)
        for side in (1, -1):  # text to the right, and then its mirror image
            white = 1 - cv2.dilate(filled[:, ::side], np.ones((1, cells)), anchor=(cells - 1, 0))
            near = cv2.dilate(middles[:, ::side], np.ones((1, slack + 1)), anchor=(0, 0))
            gutters[:, ::side] |= _channels(white, near, needed)
    return gutters


def _channels(white: np.ndarray, near: np.ndarray, needed: int) -> np.ndarray:
    """The vertical runs of `white` along which `near` begins `needed` times."""
    white, near = np.pad(cv2.transpose(white), ((0, 0), (1, 1))), cv2.transpose(near)
    begins = np.pad(near[:, 1:] > near[:, :-1], ((0, 0), (2, 1)))
    flat, marks = white.ravel(), np.flatnonzero(begins)
    edges = np.flatnonzero(flat[1:] != flat[:-1]).reshape(-1, 2) + 1
    counts = np.diff(np.searchsorted(marks, edges))[:, 0]
    channels = np.zeros_like(flat)
    for start, end in edges[counts >= needed].tolist():
        channels[start:end] = 1
    return channels.reshape(white.shape)[:, 1:-1].T
