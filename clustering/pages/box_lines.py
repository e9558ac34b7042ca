"""Finding lines, baselines and words from the boxes of glyphs alone."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from clustering.glyphs import NOWHERE, Glyphs
from clustering.grouping import groups
from clustering.tree import MergeTree

# Lengths are in usual heights: the median height of the boxes on a page.
MARK = 0.55  # a lower box is punctuation, which says nothing about its line
WIDEST_GAP = 4  # within a line
LEVEL = 0.35  # in their own heights: the middles of neighbours in a line differ by less
WORD_GAP = 0.22  # a space is at least this much wider than the usual gap
ON_BASELINE = 0.1
FEWEST_LETTERS = 3  # that make a line, or give it a baseline
WINDOW = 21  # this many letters decide the baseline in their middle, so it may bend
STANDING = 0.4  # on a page of text, at least this share of the letters stands on the baseline
HANGING = 4


def on_lines(glyphs: Glyphs) -> Glyphs:
    """The glyphs with the line, word start and baseline that their boxes suggest.

    Lines and baselines that are known already stay. Lines are numbered in the order of their
    glyphs. On a sheet where glyphs are packed rather than set in lines, baselines stay unknown.
    """
    places = glyphs.places.copy()
    unknown = np.flatnonzero((places["page"] != NOWHERE) & np.isnan(places["baseline"]))
    for members in groups(unknown, places["page"][unknown]):
        page = places[members]
        boxes = page["box"].astype(float)
        heights = (boxes[:, 3] - boxes[:, 1]).clip(1)
        boxes /= np.median(heights)
        if (page["line"] == NOWHERE).any():
            page["line"] = _lines(boxes)
            page["starts_word"] = _word_starts(boxes, page["line"])
        # A picture may have been resampled since it was cut from its box.
        own_pixels = np.median(heights) * glyphs.shapes[members, 0] / heights
        page["baseline"] = (_baselines(boxes, page["line"]) - boxes[:, 1]) * own_pixels
        places[members] = page
    return replace(glyphs, places=places)


def _lines(boxes: np.ndarray) -> np.ndarray:
    """Letters side by side form a line. Every other box joins the nearest line, if one is near."""
    heights, middles = boxes[:, 3] - boxes[:, 1], (boxes[:, 1] + boxes[:, 3]) / 2
    letters = np.flatnonzero(heights >= MARK)
    one, other, gaps = _neighbours(boxes, letters, letters)
    level = abs(middles[one] - middles[other]) < LEVEL * np.minimum(heights[one], heights[other])
    lines = MergeTree(len(boxes), one[level], other[level], gaps[level]).cut(WIDEST_GAP)

    loose = np.bincount(lines)[lines] < FEWEST_LETTERS
    one, other, gaps = _neighbours(boxes, np.flatnonzero(loose), np.flatnonzero(~loose))
    distances = gaps + WIDEST_GAP * abs(middles[one] - middles[other]) / heights[other].clip(1)
    order = np.argsort(distances)
    nearest = order[np.unique(one[order], return_index=True)[1]]
    nearest = nearest[distances[nearest] < 1.5 * WIDEST_GAP]
    lines[one[nearest]] = lines[other[nearest]]

    _, lines, counts = np.unique(lines, return_inverse=True, return_counts=True)
    mean_positions = np.bincount(lines, np.arange(len(lines))) / counts
    return mean_positions.argsort().argsort()[lines]


def _neighbours(
    boxes: np.ndarray, askers: np.ndarray, among: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of boxes and their horizontal gaps: the next on each side, in nearby rows of a grid."""
    if not len(among):
        return among, among, np.zeros(0)
    row_length = np.ptp(boxes[:, 0]) + 1
    keys = np.floor(boxes[:, 1] + boxes[:, 3]) * row_length + boxes[:, 0]  # two rows to a height
    among = among[np.argsort(keys[among])]
    slots = np.searchsorted(keys[among], keys[askers, None] + row_length * np.arange(-2, 3))
    other = among[(slots[..., None] + [-1, 0]).clip(0, len(among) - 1)].ravel()
    one = askers.repeat(10)
    gaps = np.maximum(boxes[one, 0] - boxes[other, 2], boxes[other, 0] - boxes[one, 2])
    return one, other, gaps.clip(0)


def _word_starts(boxes: np.ndarray, lines: np.ndarray) -> np.ndarray:
    order = np.lexsort((boxes[:, 0], lines))
    gaps = boxes[order[1:], 0] - boxes[order[:-1], 2]
    same_line = np.diff(lines[order]) == 0
    starts = np.ones(len(boxes), bool)
    if same_line.any():
        starts[order[1:]] = ~same_line | (gaps > np.median(gaps[same_line]) + WORD_GAP)
    return starts


def _baselines(boxes: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """The y of the baseline under each box, or NaN."""
    xs, baselines = (boxes[:, 0] + boxes[:, 2]) / 2, np.full(len(boxes), np.nan)
    is_letter = boxes[:, 3] - boxes[:, 1] >= MARK
    order = np.argsort(xs)
    for line in groups(order, lines[order]):
        letters = line[is_letter[line]]
        if len(letters) >= FEWEST_LETTERS:
            baselines[line] = _baseline(xs[letters], boxes[letters, 3], xs[line])
    standing = np.mean(abs(boxes[:, 3] - baselines)[is_letter] <= ON_BASELINE)
    # Packed glyphs hang from the top of their row, so they have far fewer tops than bottoms.
    hanging = HANGING * len(np.unique(boxes[:, 1])) < len(np.unique(boxes[:, 3]))
    return baselines if standing >= STANDING and not hanging else baselines * np.nan


def _baseline(xs: np.ndarray, bottoms: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """At each of `wanted`, from the letters of one line, left to right."""
    half = len(xs) // 2
    slope = 0.0
    if len(xs) >= WINDOW / 2:
        rises = bottoms[half:, None] - bottoms[:half]
        slope = float(np.median(rises / (xs[half:, None] - xs[:half]).clip(1)))
    width = min(WINDOW, len(xs))
    windows = np.sort(sliding_window_view(bottoms - slope * xs, width))
    # Descenders only ever lie lower, so the baseline is above the median.
    levels = windows[:, int(0.4 * width)]
    return np.interp(wanted, xs[width // 2 :][: len(levels)], levels) + slope * wanted
