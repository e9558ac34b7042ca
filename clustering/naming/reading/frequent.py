"""A reader for a book of which nothing is named: its sorts are the shapes that recur.

Reading with them joins a broken letter and parts touching ones. Fragments and pairs of letters
recur too, so a shape is struck out if commoner shapes explain many of its prints.
"""

from collections.abc import Sequence

import numpy as np

from clustering.naming.reading.candidates import Candidates
from clustering.naming.reading.context import count_sequences
from clustering.naming.reading.fragments import RunTable, explained, with_bound_shapes_joined
from clustering.naming.reading.reader import Reader
from clustering.naming.reading.settings import ReadingSettings
from clustering.naming.reading.sorts import learn_sorts
from clustering.naming.reading.spacing import stack_spacing
from clustering.pages.pieces import Pieces
from clustering.shapes.distances import nearest, squared_distances
from clustering.shapes.on_line import principal_axes, whitening

SAMPLE = 5000  # glyphs among which shapes are sought
ROUNDS = 3
FEWEST = 4  # prints of a shape
REACH = 1.6  # of a shape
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
    runs = RunTable(candidates.runs, len(pieces.table))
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
        struck = explained(pieces, distances, runs, cut, chosen[shapes >= 0], shapes[shapes >= 0])
        distances[:, struck] = np.inf
        sequences = count_sequences(shapes[shapes >= 0], order=0)
        spacing, projection = stack_spacing(pages, count), sorts.projection
        reader = Reader([""] * count, sorts.keeping(~struck), spacing, sequences, WARY)
        cut = reader.read_among(pieces, candidates, distances)
        if not len(cut):
            break
        cut = with_bound_shapes_joined(pieces, cut)
    return reader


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
