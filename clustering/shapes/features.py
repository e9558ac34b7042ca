"""Describing a redrawn glyph by where its edges lie and which way they face."""

import numpy as np

from clustering.shapes.normalise import SIDE

POOLING = 0.95  # in cells: how far an edge may move at little cost
INK_WEIGHT = 0.7  # of the ink itself, beside its edges
DIMENSIONS = 40
BATCH = 128


def principal_axes(pictures: np.ndarray) -> np.ndarray:
    """At most DIMENSIONS orthonormal columns that nearly span these pictures' descriptions."""
    rows = np.concatenate([_describe(batch) for batch in _batches(pictures)])
    axes = rows.T @ np.random.default_rng(0).standard_normal((len(rows), DIMENSIONS), np.float32)
    for _ in range(2):
        axes = rows.T @ (rows @ np.linalg.qr(axes)[0])
    return np.linalg.qr(axes)[0]


def outlines(pictures: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Unit vectors along `axes`, and last the length they miss, which marks a rare shape."""
    along = np.concatenate([_describe(batch) @ axes for batch in _batches(pictures)])
    return np.column_stack([along, np.sqrt(np.maximum(1 - (along**2).sum(1), 0))])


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
