"""Where words begin: how wide a gap is, once the letters beside it are allowed for."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clustering.pages.pieces import Pieces
from clustering.pages.strips import X_HEIGHT

USUAL_THRESHOLD = 0.42 * X_HEIGHT
USUAL_SLOPE = 1.0  # of the log odds of a space, for each column
SLOPES = (0.5, 0.8, 1.2)
WIDEST_SPACING = 1.5 * X_HEIGHT  # letters that stand further apart are the cells of a table
FEW = 4  # this many gaps count as much as the guess that a symbol is like the others


class Spacing(NamedTuple):
    # The blank columns that each symbol brings on its left and right. The last row is for unknowns.
    bearings: np.ndarray
    threshold: float
    slope: float

    def thresholds(self, pieces: Pieces) -> np.ndarray:
        """For each line that has ink. That of a letter-spaced heading is wider."""
        firsts, starts = pieces.stacks()["first"], pieces.line_starts()
        gaps, found = pieces.gaps()[1][firsts], np.full(len(starts) - 1, self.threshold)
        for line, (start, end) in enumerate(pairwise(np.searchsorted(firsts, starts).tolist())):
            if end - start > FEW:
                narrow = sorted(gaps[start + 1 : end].tolist())[(end - start) // 3]
                if 0.8 * self.threshold < narrow < WIDEST_SPACING:
                    found[line] = 1.5 * narrow + 3
        return found


def guess_spacing(gaps: np.ndarray, count: int) -> Spacing:
    """From gaps alone, which fall into a narrow and a wide kind."""
    gaps, threshold = gaps[gaps < 3 * X_HEIGHT].clip(0, 1.2 * X_HEIGHT), USUAL_THRESHOLD
    for _ in range(10):
        wide = gaps > threshold
        if min(wide.sum(), (~wide).sum()) < 2 * FEW:
            break
        threshold = 0.55 * np.median(gaps[~wide]) + 0.45 * np.median(gaps[wide])
    return Spacing(np.zeros((count + 1, 2)), float(threshold), USUAL_SLOPE)


def learn_spacing(
    gaps: np.ndarray, before: np.ndarray, after: np.ndarray, is_space: np.ndarray, count: int
) -> Spacing:
    """From gaps, the symbols `before` and `after` each, and whether a word ends there."""
    if min(is_space.sum(), (~is_space).sum()) < 2 * FEW:
        return guess_spacing(gaps, count)
    bearings = np.zeros((count + 1, 2))
    sides = np.array([after, before])[:, ~is_space] % len(bearings)
    narrow = gaps[~is_space] - np.median(gaps[~is_space])
    for side in (0, 1) * 3:
        rest = narrow.clip(-X_HEIGHT / 2, X_HEIGHT / 2) - bearings[sides[1 - side], 1 - side]
        counts = np.bincount(sides[side], minlength=len(bearings))
        bearings[:, side] = np.bincount(sides[side], rest, len(bearings)) / (counts + FEW)
    net = gaps - bearings[after, 0] - bearings[before, 1]
    thresholds = np.arange(0, 2 * X_HEIGHT, 0.25)
    losses = [
        [
            np.logaddexp(0, (slope * (net - at)).clip(-5, 5) * (1 - 2.0 * is_space)).sum()
            for at in thresholds
        ]
        for slope in SLOPES
    ]
    slope, at = np.unravel_index(np.argmin(losses), np.shape(losses))
    return Spacing(bearings, float(thresholds[at]), SLOPES[slope])


def stack_spacing(pages: Sequence[Pieces], count: int) -> Spacing:
    """Guessed from the gaps between connected ink, before anything is read."""
    gaps = [pieces.gaps()[1][pieces.stacks()["first"]] for pieces in pages]
    return guess_spacing(np.concatenate(gaps), count)
