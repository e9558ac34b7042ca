"""Telling the recurring shapes that are whole letters from fragments and from touching pairs."""

import numpy as np

from clustering.pages.pieces import MOST_PIECES, Pieces, as_runs
from clustering.pages.strips import BASELINE, X_HEIGHT

JOINED, PARTED = 1.4, 1.0  # the distances at which a whole, or both halves, explain a print
EXPLAINED = 0.25  # the share of its prints that commoner shapes must explain to strike a shape out
MOSTLY = 0.6  # rarer shapes will do for this share, if it is narrow
NARROW = 0.7 * X_HEIGHT
BOUND, FEWEST_BOUND = 0.93, 4  # the share and the number of prints that bind two shapes together


def with_bound_shapes_joined(pieces: Pieces, cut: np.ndarray) -> np.ndarray:
    """A narrow shape that nearly always touches the same other is part of an ever broken letter."""
    shapes = cut["symbol"].astype(np.int64)
    pairs = shapes[:-1] << 32 | shapes[1:]
    touch = (pieces.gaps()[0][cut["first"][1:]] <= 0) & (pairs >= 0)
    touch &= pieces.table["severed"][cut["first"][1:]] == 0
    _, kinds, counts = np.unique(
        np.where(touch, pairs, -1), return_inverse=True, return_counts=True
    )
    # The pair must account for most prints of either of its shapes, if that one is narrow.
    prints = np.where(is_narrow(pieces, cut), np.bincount(shapes + 1)[shapes + 1], np.inf)
    needed = np.maximum(BOUND * np.minimum(prints[:-1], prints[1:]), FEWEST_BOUND)
    is_first = np.append(True, ~(touch & (counts[kinds] >= needed) | _are_twin_marks(pieces, cut)))
    return as_runs(cut["first"][is_first], cut["end"][np.roll(is_first, -1)])


def _are_twin_marks(pieces: Pieces, cut: np.ndarray) -> np.ndarray:
    """For each two neighbours, whether they are the two strokes of a quotation mark."""
    boxes = pieces.solid_boxes(cut)
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    middles = BASELINE - boxes[:, 1::2].mean(1)
    is_mark = (
        (heights > 1.2 * widths) & (heights < X_HEIGHT) & (abs(middles / X_HEIGHT - 0.5) > 0.3)
    )
    is_close = pieces.gaps()[0][cut["first"][1:]] < X_HEIGHT / 4
    return is_mark[:-1] & is_mark[1:] & is_close & (abs(np.diff(middles)) < X_HEIGHT / 8)


def is_narrow(pieces: Pieces, runs: np.ndarray) -> np.ndarray:
    return np.diff(pieces.boxes(runs)[:, ::2])[:, 0] <= NARROW


class RunTable:
    """Finds runs by their pieces."""

    def __init__(self, runs: np.ndarray, pieces: int) -> None:
        self.table = np.full((pieces + 1, MOST_PIECES + 2), -1)
        self.table[runs["first"], runs["end"] - runs["first"]] = np.arange(len(runs))

    def at(self, first: np.ndarray, end: np.ndarray) -> np.ndarray:
        """The index of each such run, or -1."""
        return self.table[first, (end - first).clip(0, MOST_PIECES + 1)]


def explained(
    pieces: Pieces,
    distances: np.ndarray,
    runs: RunTable,
    cut: np.ndarray,
    prints: np.ndarray,
    shapes: np.ndarray,
) -> np.ndarray:
    """Whether each shape is a fragment or a pair. `cut[prints]` have the shapes `shapes`."""
    sizes = np.bincount(shapes, minlength=distances.shape[1])
    if not len(sizes):
        return np.zeros(0, bool)

    def explaining(found: np.ndarray, limit: float, struck: np.ndarray) -> np.ndarray:
        """The number of prints of the other shape that each run has, or 0."""
        allowed = distances + np.where(struck, np.inf, 0).astype(np.float32)
        others = allowed.argmin(1)[found]
        return sizes[others] * ((allowed.min(1)[found] < limit) & (found >= 0) & (others != shapes))

    def share(prints: np.ndarray) -> np.ndarray:
        return np.bincount(shapes, prints) / sizes

    first, end = cut["first"][prints], cut["end"][prints]
    before, after = np.roll(cut["first"], 1)[prints], np.roll(cut["end"], -1)[prints]
    wholes = np.array([runs.at(before, end), runs.at(first, after), runs.at(before, after)])
    narrow = is_narrow(pieces, cut[prints])
    whole = explaining(wholes, JOINED, sizes < 0).max(0)
    is_fragment = (share(whole > sizes[shapes]) > EXPLAINED) | (
        share((whole > 0) & narrow) > MOSTLY
    )
    middles = np.minimum(first + np.arange(1, MOST_PIECES)[:, None], end)
    halves = np.array([runs.at(first, middles), runs.at(middles, end)])
    rarer_half = explaining(halves, PARTED, is_fragment).min(0).max(0)
    return is_fragment | (share(rarer_half > sizes[shapes]) > EXPLAINED)
