"""The sorts of a book: a few typical shapes for each symbol, and how far a glyph is from them."""

from typing import NamedTuple

import numpy as np

from clustering.grouping import indices_by_number
from clustering.jit import kernel
from clustering.shapes.on_line import Projection, whitening

BLOCK = 512  # rows of products held at once, which then stay in the processor's cache
MOST_EXAMPLES = 600  # of one symbol
ALLOWANCE = 0.2  # of squared distance, for a shape that is a single print
WORTH_PARTING = 1.8  # the sum of squared distances from their mean, for prints to form two shapes


class Sorts(NamedTuple):
    projection: Projection
    shapes: np.ndarray  # (m, d) points, ordered by symbol
    symbols: np.ndarray  # (m,)
    allowances: np.ndarray  # (m,) what the noise of a shape from few prints adds to a distance
    symbol_count: int  # symbols may have no shape

    def keeping(self, shapes: np.ndarray) -> "Sorts":
        return Sorts(
            self.projection,
            self.shapes[shapes],
            self.symbols[shapes],
            self.allowances[shapes],
            self.symbol_count,
        )

    def distances(self, descriptions: np.ndarray) -> np.ndarray:
        """(n, count): from each glyph to each symbol's nearest shape."""
        points = self.projection.points(descriptions)
        found = np.full((self.symbol_count, len(points)), 1e4, np.float32)
        offsets = (self.shapes**2).sum(1) - self.allowances
        for start in range(0, len(points), BLOCK):
            products = self.shapes @ points[start : start + BLOCK].T
            _keep_nearest(products, offsets, self.symbols, found, start)
        found += np.einsum("ij,ij->i", points, points)
        return np.sqrt(np.maximum(found, 0.01, out=found), out=found).T


def learn_sorts(
    axes: Projection,
    points: np.ndarray,
    symbols: np.ndarray,
    count: int,
    caution: float,
    most_shapes: int = 24,
    least_prints: int = 1,
) -> Sorts:
    """From examples, as `points` along `axes`. A shape stands for at least `least_prints`."""
    examples = [
        points[members[:: len(members) // MOST_EXAMPLES + 1]]
        for members in indices_by_number(symbols, count)
    ]
    matrix = whitening(_residuals(examples, points), caution)
    parts = [
        (symbol, prints[members])
        for symbol, prints in enumerate(examples)
        for members in _variants(prints @ matrix, most_shapes, least_prints)
    ]
    means = np.array([prints.mean(0) for _, prints in parts], np.float32).reshape(-1, len(matrix))
    return Sorts(
        Projection(axes.centre, axes.matrix @ matrix),
        means @ matrix,
        np.array([symbol for symbol, _ in parts], np.int64),
        np.array([ALLOWANCE / len(prints) for _, prints in parts], np.float32),
        count,
    )


def _residuals(examples: list[np.ndarray], points: np.ndarray) -> np.ndarray:
    several = [prints - prints.mean(0) for prints in examples if len(prints) > 1]
    return np.concatenate([points[:0], *several])


def _variants(prints: np.ndarray, most: int, least: int) -> list[np.ndarray]:
    """Part one symbol's prints, such as roman, italic and broken ones, by splitting the widest."""
    if len(prints) < least:
        return []
    parts, errors = [np.arange(len(prints))], [_error(prints)]
    while len(parts) < most and max(errors) > WORTH_PARTING:
        widest = int(np.argmax(errors))
        members = parts[widest]
        side = _halve(prints[members])
        if min(side.sum(), (~side).sum()) < least:
            errors[widest] = 0
            continue
        parts[widest : widest + 1] = members[side], members[~side]
        errors[widest : widest + 1] = _error(prints[members[side]]), _error(prints[members[~side]])
    return parts


def _error(prints: np.ndarray) -> float:
    return float(((prints - prints.mean(0)) ** 2).sum())


def _halve(prints: np.ndarray) -> np.ndarray:
    """Two-means, started across the direction of widest spread."""
    prints = prints - prints.mean(0)
    direction = prints[np.einsum("ij,ij->i", prints, prints).argmax()]
    side = prints @ (prints.T @ (prints @ direction)) > 0
    for _ in range(2):
        one, other = prints[side].mean(0), prints[~side].mean(0)
        side = prints @ (one - other) > (one @ one - other @ other) / 2
    return side


@kernel
def _keep_nearest(
    products: np.ndarray, offsets: np.ndarray, symbols: np.ndarray, found: np.ndarray, start: int
) -> None:
    for shape, symbol in enumerate(symbols):
        nearest, row, offset = found[symbol, start:], products[shape], offsets[shape]
        for point in range(len(row)):
            distance = offset - row[point] - row[point]
            nearest[point] = distance if distance < nearest[point] else nearest[point]
