"""A reader for a book of which nothing is named: its sorts are the shapes that recur.

Reading with them joins a broken letter and parts touching ones. Fragments and pairs of letters
recur too, so a shape is struck out if commoner shapes explain many of its prints.
"""

from collections.abc import Sequence

import numpy as np

from clustering.naming.reading.candidates import Candidates
from clustering.naming.reading.context import count_sequences
from clustering.naming.reading.reader import Reader
from clustering.naming.reading.settings import ReadingSettings
from clustering.naming.reading.sorts import learn_sorts
from clustering.naming.reading.spacing import stack_spacing
from clustering.pages.pieces import MOST_PIECES, Pieces, as_runs
from clustering.pages.strips import X_HEIGHT
from clustering.shapes.distances import nearest, squared_distances
from clustering.shapes.on_line import principal_axes, whitening

SAMPLE = 5000  # glyphs among which shapes are sought
ROUNDS = 3
FEWEST = 4  # prints of a shape
REACH = 1.6  # of a shape
JOINED, PARTED = 1.4, 1.0  # the distances at which a whole, or both halves, explain a print
EXPLAINED = 0.25  # the share of its prints at which a shape is struck out
MOSTLY = 0.6  # and the share at which rarer shapes will do,
NARROW = 0.7 * X_HEIGHT  # if it is no wider than this
BOUND = 0.8  # of its prints
# With no names to go by, ink is seldom cut, joined or passed over.
WARY = ReadingSettings(
    caution=0.3,
    shape_weight=18.0,
    least_size=0.6,
    strangeness=2.0,
    cut_cost=0.45,
    join_cost=0.25,
    overlap_cost=4.0,
    noise_cost=60.0,
    speck_cost=1.5,
    context_weight=1.0,
    space_weight=1.0,
    glyph_bonus=0.0,
)


def learn_frequent_shapes(pages: Sequence[Pieces]) -> Reader:
    """The pages must hold some ink."""
    pieces = Pieces.join(pages)
    candidates, cut = Candidates.of(pieces, pieces.runs(), WARY), pieces.stacks()
    runs = _RunTable(candidates.runs, len(pieces.table))
    axes = projection = None
    for _ in range(ROUNDS):
        # Ink too wide for a glyph, such as a rule, is stood in for by its first piece.
        own = runs.at(cut["first"], cut["end"])
        own = np.where(own >= 0, own, runs.at(cut["first"], cut["first"] + 1))
        chosen = np.linspace(0, len(cut) - 1, min(SAMPLE, len(cut)), dtype=int)
        described = candidates.descriptions[own[chosen]]
        axes = axes or principal_axes(described)
        points = axes.points(described)
        shapes = _crowds(projection.points(described) if projection else _by_twins(points))
        count = shapes.max() + 1
        sorts = learn_sorts(axes, points, shapes, count, WARY.caution, most_shapes=1)
        distances = sorts.distances(candidates.descriptions)
        struck = _explained(pieces, distances, runs, cut, chosen[shapes >= 0], shapes[shapes >= 0])
        distances[:, struck] = np.inf
        sequences = count_sequences(shapes[shapes >= 0], order=0)
        spacing, projection = stack_spacing(pages, count), sorts.projection
        reader = Reader([""] * count, sorts.keeping(~struck), spacing, sequences, WARY)
        cut = reader.read_among(pieces, candidates, distances)
        if not len(cut):
            break
        cut = _with_bound_shapes_joined(pieces, cut)
    return reader


def _with_bound_shapes_joined(pieces: Pieces, cut: np.ndarray) -> np.ndarray:
    """A narrow shape that nearly always touches the same other is part of an ever broken letter."""
    shapes = cut["symbol"].astype(np.int64)
    pairs = shapes[:-1] << 32 | shapes[1:]
    touch = (pieces.gaps()[0][cut["first"][1:]] <= 0) & (pairs >= 0)
    _, kinds, counts = np.unique(
        np.where(touch, pairs, -1), return_inverse=True, return_counts=True
    )
    # The pair must account for most prints of either of its shapes, if that one is narrow.
    prints = np.where(_is_narrow(pieces, cut), np.bincount(shapes + 1)[shapes + 1], np.inf)
    needed = np.maximum(BOUND * np.minimum(prints[:-1], prints[1:]), FEWEST)
    is_first = np.append(True, ~(touch & (counts[kinds] >= needed)))
    return as_runs(cut["first"][is_first], cut["end"][np.roll(is_first, -1)])


def _is_narrow(pieces: Pieces, runs: np.ndarray) -> np.ndarray:
    return np.diff(pieces.boxes(runs)[:, ::2])[:, 0] <= NARROW


class _RunTable:
    def __init__(self, runs: np.ndarray, pieces: int) -> None:
        self.table = np.full((pieces + 1, MOST_PIECES + 2), -1)
        self.table[runs["first"], runs["end"] - runs["first"]] = np.arange(len(runs))

    def at(self, first: np.ndarray, end: np.ndarray) -> np.ndarray:
        """The index of each such run, or -1."""
        return self.table[first, (end - first).clip(0, MOST_PIECES + 1)]


def _explained(
    pieces: Pieces,
    distances: np.ndarray,
    runs: _RunTable,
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
    is_narrow = _is_narrow(pieces, cut[prints])
    whole = explaining(wholes, JOINED, sizes < 0).max(0)
    is_fragment = (share(whole > sizes[shapes]) > EXPLAINED) | (
        share((whole > 0) & is_narrow) > MOSTLY
    )
    middles = np.minimum(first + np.arange(1, MOST_PIECES)[:, None], end)
    halves = np.array([runs.at(first, middles), runs.at(middles, end)])
    rarer_half = explaining(halves, PARTED, is_fragment).min(0).max(0)
    return is_fragment | (share(rarer_half > sizes[shapes]) > EXPLAINED)


def _by_twins(points: np.ndarray) -> np.ndarray:
    """The points under a first metric, which takes near neighbours for prints of one letter."""
    twins = nearest(points[::3], points, 4)[0][:, -1]
    residuals = 0.85 * (points[::3] - points[twins])
    lengths = (residuals**2).sum(1)
    return points @ whitening(residuals[lengths <= np.quantile(lengths, 0.8)], WARY.caution)


def _crowds(points: np.ndarray) -> np.ndarray:
    """Each point's crowd, most crowded first, or -1 for a point that is in none."""
    blocks = np.array_split(points, len(points) // 200 + 1)
    crowding = np.concatenate(
        [(squared_distances(block, points) < REACH**2).sum(1) for block in blocks]
    )
    crowds, count, free = np.full(len(points), -1), 0, np.arange(len(points))
    for seed in np.argsort(-crowding, kind="stable")[: np.count_nonzero(crowding >= FEWEST)]:
        if crowds[seed] >= 0:
            continue
        centre, others = points[seed : seed + 1], points[free]
        for _ in range(2):
            inside = squared_distances(centre, others)[0] < REACH**2
            centre = others[inside].mean(0, keepdims=True)
        if inside.sum() >= FEWEST:
            crowds[free[inside]], free, count = count, free[~inside], count + 1
    return crowds
