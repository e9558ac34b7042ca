"""The white channels between columns, which no line crosses."""

import cv2
import numpy as np

from clustering.pages.layout.blots import GRID, Blots, Letters

# In a map of gutters, WALL is a channel along the lines that showed it. 1 is where it runs on
# above and below them, which may be through a space in a heading.
WALL = 2
LEANS = np.linspace(-0.08, 0.08, 21)  # steps to the right for each step down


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
    unit, shape = blots.size / GRID, blots.labels.shape
    filled = painted(shape, *letters[:4])
    middles = painted(shape, letters.left, letters.y - GRID, letters.right, letters.y + GRID)
    gutters = _upright_gutters(filled, middles, unit, lines)
    for lean in _leans(letters, filled, unit):
        sheared = _upright_gutters(_shear(filled, -lean), _shear(middles, -lean), unit, lines)
        gutters = np.maximum(gutters, _shear(sheared, lean))
    return gutters


def _leans(letters: Letters, filled: np.ndarray, unit: float) -> set[float]:
    """How the left edges of text lean, if they do, in each half of a photograph or open book."""
    x, y = letters.left / GRID, letters.y / GRID
    first = _clear(filled, round(0.8 * unit))[y.astype(int), np.maximum(x - 1, 0).astype(int)] > 0
    leans = set()
    for half in (x < filled.shape[1] / 2, x >= filled.shape[1] / 2):
        upright = x[first & half] - LEANS[:, None] * y[first & half] + 0.1 * len(filled)
        counts = [np.convolve(np.bincount(row, minlength=1), [1, 1]) for row in upright.astype(int)]
        evenness = np.array([(some**3).sum() for some in counts])
        if evenness.max() > 1.5 * evenness[len(LEANS) // 2]:
            leans.add(float(LEANS[evenness.argmax()]))
    return {lean for lean in leans if abs(lean) > 0.01}


def _shear(cells: np.ndarray, lean: float) -> np.ndarray:
    matrix = np.array([[1, lean, -lean * len(cells) / 2], [0, 1, 0]])
    return cv2.warpAffine(cells, matrix, cells.shape[::-1], flags=cv2.INTER_NEAREST)


def _clear(cells: np.ndarray, count: int) -> np.ndarray:
    """Where a cell and those to its left, `count` in all, are empty."""
    return 1 - cv2.dilate(cells, np.ones((1, count)), anchor=(count - 1, 0))


def _upright_gutters(
    filled: np.ndarray, middles: np.ndarray, unit: float, lines: int
) -> np.ndarray:
    gutters = np.zeros_like(filled)
    for _ in range(2):  # text to the right, and then its mirror image
        near = _columns(cv2.dilate(middles, np.ones((1, round(0.7 * unit) + 1)), anchor=(0, 0)))
        beside = np.flatnonzero(near[1:] > near[:-1]) + 1
        for width, space, needed in ((0.4, 0.8, lines), (2.6, 2.6, lines // 2 + 1)):
            spaced = _columns(_clear(filled, round(space * unit)))[beside] > 0
            white = _clear(filled, max(1, round(width * unit)))
            gutters = cv2.max(gutters, _channels(white, beside, spaced, needed, round(3.5 * unit)))
        filled, middles, gutters = (cv2.flip(cells, 1) for cells in (filled, middles, gutters))
    return gutters


def _columns(cells: np.ndarray) -> np.ndarray:
    """The columns laid end to end, each between two empty cells."""
    return cv2.copyMakeBorder(cv2.transpose(cells), 0, 0, 1, 1, cv2.BORDER_CONSTANT).ravel()


def _channels(
    white: np.ndarray, beside: np.ndarray, spaced: np.ndarray, needed: int, overrun: int
) -> np.ndarray:
    """The vertical runs of `white` that have `needed` lines beside them, most after a space.

    A typewriter leaves a channel between any two letters, but there few lines have a space.
    """
    flat, marks = _columns(white), beside[spaced]
    edges = np.flatnonzero(flat[1:] != flat[:-1]).reshape(-1, 2) + 1
    first, last = np.searchsorted(marks, edges).T
    lines = np.diff(np.searchsorted(beside, edges))[:, 0]
    channels = np.zeros_like(flat)
    for i in np.flatnonzero(last - first >= np.maximum(needed, 0.7 * lines)):
        start, end = edges[i]
        top, bottom = marks[first[i]] - overrun, marks[last[i] - 1] + overrun
        channels[start:end] = 1
        channels[max(start, top) : min(end, bottom)] = WALL
    return cv2.transpose(channels.reshape(white.shape[1], -1)[:, 1:-1])
