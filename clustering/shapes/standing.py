"""How glyphs stand on their lines: how high, and in how large a type."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from clustering.shapes.distances import nearest, squared_distances
from clustering.shapes.sizes import LETTER_HEIGHT, log_sizes, sample
from clustering.shapes.threads import row_slices, threaded

ALIKE = 0.1  # the squared distance between outlines that may be one letter in two sizes
FEWEST_ALIKE = 4
REACH = 4  # this many glyphs on each side tell the size of the type
LEAST_HEIGHT = 0.5  # in type sizes: or the place of a dot would count for more than it can tell


def line_scales(places: np.ndarray, outlines: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The logarithm of the size of the type around each glyph, against the usual; 0 off a line.

    Each letter is compared with its look-alikes, so that capitals do not pass for large type.
    """
    scales = np.zeros(len(places), np.float32)
    placed = np.flatnonzero(np.isfinite(places["baseline"]))
    if not len(placed):
        return scales
    lines = places["page"][placed].astype(np.int64) << 32 | places["line"][placed].clip(0)
    order = np.lexsort((places["box"][placed, 0], lines))
    placed, lines = placed[order], lines[order]
    excess = np.pad(_excess_heights(outlines, sizes)[placed], REACH, constant_values=np.nan)
    excess_around, lines_around = (
        sliding_window_view(column, 2 * REACH + 1) for column in (excess, np.pad(lines, REACH))
    )
    for part in row_slices(len(placed)):
        same_line = lines_around[part] == lines[part, None]
        scales[placed[part]] = _medians(np.where(same_line, excess_around[part], np.nan))
    return scales


def lifts(rises: np.ndarray, outlines: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """How high each glyph stands for its size, as an angle: 0.7 for x, 1.3 for an apostrophe.

    `rises` are the heights of the glyphs' centres above their baselines, in type sizes. A glyph
    whose rise is NaN stands as its nearest look-alike does. All are 0 if no rise is known.
    """
    angles = np.arctan2(rises, 2 * np.hypot(sizes[:, 0], LEAST_HEIGHT))
    known, unknown = np.flatnonzero(np.isfinite(rises)), np.flatnonzero(np.isnan(rises))
    if len(unknown) and len(models := known[sample(sizes[known])]):
        for part in row_slices(len(unknown)):
            twins = nearest(outlines[unknown[part]], outlines[models], 1)[0][:, 0]
            angles[unknown[part]] = angles[models[twins]]
    return np.nan_to_num(angles).astype(np.float32)


def _excess_heights(outlines: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each letter's log height less the median one of its look-alikes, or NaN if it has too few."""
    heights, is_letter = log_sizes(sizes[:, 0]), sizes[:, 0] >= LETTER_HEIGHT
    models = np.flatnonzero(is_letter)[sample(sizes[is_letter])]  # from the lowest to the tallest
    excess = np.full(len(sizes), np.nan)

    def compare(part: slice) -> None:
        alike = squared_distances(outlines[part], outlines[models]) < ALIKE
        counts = np.count_nonzero(alike, axis=1)
        rows = np.flatnonzero((counts >= FEWEST_ALIKE) & is_letter[part])
        middles = np.flatnonzero(alike)[(np.cumsum(counts) - counts + counts // 2)[rows]]
        excess[part][rows] = heights[part][rows] - heights[models[middles - rows * len(models)]]

    threaded(compare, row_slices(len(sizes)))
    return excess


def _medians(rows: np.ndarray) -> np.ndarray:
    """Of the numbers in each row, or 0 if it holds only NaN."""
    counts = np.isfinite(rows).sum(1, keepdims=True)
    middles = np.take_along_axis(np.sort(rows), np.hstack([counts - 1, counts]) // 2, axis=1)
    return np.nan_to_num(middles.mean(1))
