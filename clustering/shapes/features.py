"""Describing a redrawn glyph by where its edges lie and which way they face."""

import numpy as np

from clustering.shapes.normalise import SIDE

POOLING = 0.95  # in cells: how far an edge may move at little cost
INK_WEIGHT = 0.7  # of the ink itself, beside its edges
COARSE, FINE = 40, 120  # principal axes: for the outline, and for details such as a crossbar
BATCH = 128


def principal_axes(pictures: np.ndarray) -> np.ndarray:
    """COARSE and then FINE orthonormal columns that nearly span these pictures' descriptions."""
    rows = np.concatenate([_describe(batch) for batch in _batches(pictures)])
    random = np.random.default_rng(0)
    coarse = rows.T @ random.standard_normal((len(rows), COARSE), np.float32)
    for _ in range(2):
        coarse = rows.T @ (rows @ np.linalg.qr(coarse)[0])
    coarse = np.linalg.qr(coarse)[0]
    rows -= rows @ coarse @ coarse.T
    fine = rows.T @ (rows @ (rows.T @ random.standard_normal((len(rows), FINE), np.float32)))
    return np.linalg.qr(np.column_stack([coarse, fine]))[0]


def project(pictures: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """A row for each picture: its description, a unit vector, along `axes`."""
    return np.concatenate([_describe(batch) @ axes for batch in _batches(pictures)])


def by_cell(projections: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """How the squared length of each projection is spread over the cells of the grid."""
    squares = (projections @ axes.T) ** 2
    return squares.reshape(len(projections), -1, (SIDE // 2) ** 2).sum(1)


def _batches(pictures: np.ndarray) -> list[np.ndarray]:
    return np.split(pictures, range(BATCH, len(pictures), BATCH))


def _describe(pictures: np.ndarray) -> np.ndarray:
    """A unit row for each picture: the ink and its edges in eight directions, on a coarser grid."""
    ink = np.ascontiguousarray(pictures.transpose(1, 2, 0))
    down, right = np.zeros((2, *ink.shape), np.float32)
    down[1:-1], right[:, 1:-1] = ink[2:] - ink[:-2], ink[:, 2:] - ink[:, :-2]
    # A gradient is split between the nearest axis and the nearest diagonal.
    vertical = np.maximum(down, 0), np.maximum(-down, 0)
    horizontal = np.maximum(right, 0), np.maximum(-right, 0)
    maps = [INK_WEIGHT * ink]
    maps += [np.maximum(edge - abs(right), 0) for edge in vertical]
    maps += [np.maximum(edge - abs(down), 0) for edge in horizontal]
    maps += [2**0.5 * np.minimum(one, other) for one in vertical for other in horizontal]

    offsets = np.arange(SIDE) - np.arange(0.5, SIDE, 2)[:, None]
    pool = np.exp(-0.5 * np.minimum((offsets / POOLING) ** 2, 24)).astype(np.float32)
    pooled = np.array([pool @ np.tensordot(pool, one, 1) for one in maps])
    rows = pooled.reshape(len(maps) * len(pool) ** 2, -1).T
    rows = np.sqrt(rows * np.sqrt(rows))  # the power 3/4 lets hairlines count beside stems
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
