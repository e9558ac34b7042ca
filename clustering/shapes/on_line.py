"""Describing glyphs that stand on a line, quickly enough to try every way of cutting it.

All glyphs have one scale and tone here, so size and height above the baseline are part of a shape.
"""

from typing import NamedTuple

import numpy as np

from clustering.glyphs import Glyphs
from clustering.jit import kernel

ROWS, COLUMNS, DIRECTIONS = 8, 6, 8
OUTLINE = ROWS * COLUMNS * DIRECTIONS
MEASURES = 4  # height above the baseline, and the logarithms of height, width and ink
SPAN = 2.1  # the grid reaches this many standard deviations of the ink each way
LEAST_SPREAD = 2.5  # in pixels: a dot is not enlarged to the size of a letter
COMPONENTS = 64
SAMPLE = 4000


class Projection(NamedTuple):
    """Maps descriptions to points. Two prints of one letter lie about 1 apart."""

    centre: np.ndarray
    matrix: np.ndarray

    def points(self, descriptions: np.ndarray) -> np.ndarray:
        return descriptions @ self.matrix - self.centre @ self.matrix


def describe(glyphs: Glyphs) -> np.ndarray:
    """(n, OUTLINE + MEASURES) float32: where each glyph's edges lie and face, and its measures."""
    rows = np.zeros((len(glyphs), OUTLINE + MEASURES), np.float32)
    _describe(glyphs.pixels, glyphs.starts, glyphs.shapes, glyphs.places["baseline"].copy(), rows)
    return rows


def principal_axes(descriptions: np.ndarray) -> Projection:
    """The directions in which outlines vary most, and the measures as they are."""
    sample = descriptions[:: len(descriptions) // SAMPLE + 1]
    centre = sample.mean(0)
    outlines = (sample - centre)[:, :OUTLINE]
    matrix = np.zeros((OUTLINE + MEASURES, COMPONENTS + MEASURES), np.float32)
    matrix[:OUTLINE, :COMPONENTS] = np.linalg.eigh(outlines.T @ outlines)[1][:, -COMPONENTS:]
    matrix[OUTLINE:, COMPONENTS:] = np.eye(MEASURES)
    return Projection(centre, matrix)


def whitening(residuals: np.ndarray, caution: float) -> np.ndarray:
    """A matrix that shrinks the directions in which prints of one letter differ.

    `residuals` are the differences of points from the means of their letters. `caution` is the
    variance, as a share of the mean one, that every direction is assumed to have besides.
    """
    usual_variance = 2e-4  # counts as much as a few residuals, and keeps exact copies finite
    scatter = residuals.T @ residuals + 20 * usual_variance * np.eye(residuals.shape[1])
    variances, directions = np.linalg.eigh(scatter / (len(residuals) + 20))
    variances += usual_variance / 2
    scales = 1 / (variances + caution * variances.mean())
    return (directions * np.sqrt(scales / (variances @ scales))).astype(np.float32)


@kernel
def _describe(
    pixels: np.ndarray,
    starts: np.ndarray,
    shapes: np.ndarray,
    baselines: np.ndarray,
    rows: np.ndarray,
) -> None:
    if not len(shapes):
        return
    ink = np.zeros((shapes[:, 1].max() + 4, shapes[:, 0].max() + 4), np.float32)  # by x, then y
    grid = np.zeros((COLUMNS + 1, (ROWS + 1) * DIRECTIONS), np.float32)
    column = np.zeros((ROWS + 1) * DIRECTIONS, np.float32)
    cells, shares = np.zeros(ink.shape[1], np.uint32), np.zeros(ink.shape[1], np.float32)
    for glyph in range(len(shapes)):
        height, width = shapes[glyph]
        total, x_mean, y_mean, x_spread, y_spread = _load(pixels, starts[glyph], height, width, ink)
        for y in range(1, height + 3):
            cells[y], shares[y] = _cell(y, y_mean, y_spread, ROWS)
        grid[:] = 0
        for x in range(1, width + 3):
            _pool_edges(ink, x, height, cells, shares, column)
            cell, share = _cell(x, x_mean, x_spread, COLUMNS)
            for at in range(len(column)):
                grid[cell, at] += column[at] - share * column[at]
                grid[cell + 1, at] += share * column[at]
        ink[: width + 4, : height + 4] = 0

        scale = np.float32(1 / (grid.sum() + 1e-6))
        for x in range(COLUMNS):
            for at in range(ROWS * DIRECTIONS):
                rows[glyph, x * ROWS * DIRECTIONS + at] = np.sqrt(scale * grid[x, at])
        rows[glyph, OUTLINE] = 0.04 * (baselines[glyph] + 2 - y_mean)
        rows[glyph, OUTLINE + 1] = 0.7 * np.log(y_spread)
        rows[glyph, OUTLINE + 2] = 0.7 * np.log(x_spread)
        rows[glyph, OUTLINE + 3] = 0.2 * np.log(total + 10)


@kernel
def _load(
    pixels: np.ndarray, start: int, height: int, width: int, ink: np.ndarray
) -> tuple[float, float, float, float, float]:
    """Copy a picture into `ink`, inside a margin of 2. Returns its sum, centre and spreads."""
    total = x_sum = y_sum = xx_sum = yy_sum = np.int64(0)
    for y in range(2, height + 2):
        row = np.int64(0)
        for x in range(2, width + 2):
            darkness = 255 - np.int64(pixels[np.uint64(start + x - 2)])
            ink[np.uint64(x), np.uint64(y)] = darkness
            row += darkness
            x_sum += darkness * x
            xx_sum += darkness * x * x
        start += width
        total, y_sum, yy_sum = total + row, y_sum + row * y, yy_sum + row * y * y
    total = max(total, np.int64(1))
    x_mean, y_mean = x_sum / total, y_sum / total
    x_spread = np.sqrt(xx_sum / total - x_mean**2 + LEAST_SPREAD**2)
    y_spread = np.sqrt(yy_sum / total - y_mean**2 + LEAST_SPREAD**2)
    return total / 255, x_mean, y_mean, x_spread, y_spread


@kernel
def _cell(position: int, mean: float, spread: float, count: int) -> tuple[int, np.float32]:
    """The cell of the grid at or before a position, and the share that goes to the next one."""
    place = min(max(((position - mean) / (2 * SPAN * spread) + 0.5) * count - 0.5, 0), count - 1)
    return int(place), np.float32(place - int(place))


@kernel
def _pool_edges(
    ink: np.ndarray, x: int, height: int, cells: np.ndarray, shares: np.ndarray, pooled: np.ndarray
) -> None:
    """One column's Sobel gradients, each split between the nearest axis and diagonal."""
    pooled[:] = 0
    before, here, after = ink[x - 1], ink[x], ink[x + 1]
    one, two, three, four = np.uint32(1), np.uint32(2), np.uint32(3), np.uint32(4)
    for y in range(one, np.uint32(height) + three):
        up, down = np.uint32(y - one), np.uint32(y + one)
        rising, falling = after[up] - before[down], after[down] - before[up]
        across, along = after[y] - before[y], here[down] - here[up]
        dx, dy = across + across + rising + falling, along + along + falling - rising
        if dx == 0 and dy == 0:
            continue
        left, upward = np.uint32(dx < 0), np.uint32(dy < 0)
        axis = left if abs(dx) > abs(dy) else two + upward
        diagonal = four + left + two * upward
        straight, slanted = abs(abs(dx) - abs(dy)), np.float32(1.414) * min(abs(dx), abs(dy))
        first, share = cells[y] * np.uint32(DIRECTIONS), shares[y]
        second = first + np.uint32(DIRECTIONS)
        pooled[first + axis] += straight - share * straight
        pooled[first + diagonal] += slanted - share * slanted
        pooled[second + axis] += share * straight
        pooled[second + diagonal] += share * slanted
