"""How well clusters agree with labels: by pairs of glyphs, and by the work left to a person."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

UNLABELLED = -1


class Scores(NamedTuple):
    ari: float
    rand: float


def number_classes(labels: Sequence[str | None]) -> tuple[np.ndarray, list[str]]:
    """Each glyph's class as a number, and the label that each number stands for."""
    names = list(dict.fromkeys(label for label in labels if label is not None))
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(label, UNLABELLED) for label in labels], np.int64), names


def score(classes: np.ndarray, clusters: np.ndarray) -> Scores:
    """The adjusted and the plain Rand index, over the glyphs that have a label."""
    labelled = classes != UNLABELLED
    classes, clusters = classes[labelled], clusters[labelled]
    agreed = pairs_within(classes * (clusters.max(initial=0) + 1) + clusters)
    ari, rand = rand_indices(classes, np.array([pairs_within(clusters)]), np.array([agreed]))
    return Scores(float(ari[0]), float(rand[0]))


def rand_indices(
    classes: np.ndarray, joined: np.ndarray, agreed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Both indices for clusterings that join `joined` pairs, `agreed` of them within a class."""
    pairs = max(len(classes) * (len(classes) - 1) / 2, 1)
    alike = pairs_within(classes)
    wrong = joined + alike - 2.0 * agreed
    wrong_by_chance = joined + alike - 2.0 * joined * alike / pairs
    return 1 - wrong / np.where(wrong > 0, wrong_by_chance, 1), 1 - wrong / pairs


def pairs_within(groups: np.ndarray) -> float:
    sizes = np.unique(groups, return_counts=True)[1]
    return float((sizes * (sizes - 1) // 2).sum())


def misplaced(classes: np.ndarray, clusters: np.ndarray) -> int:
    """How many labelled glyphs lack the commonest label of their cluster."""
    labelled = classes != UNLABELLED
    width = classes.max(initial=0) + 1
    cells, counts = np.unique(clusters[labelled] * width + classes[labelled], return_counts=True)
    commonest = np.maximum.reduceat(counts, np.unique(cells // width, return_index=True)[1])
    return int(labelled.sum() - commonest.sum())


def work(classes: np.ndarray, clusters: np.ndarray) -> int:
    """The steps that a person needs: a name for each cluster, and a click for each misplaced glyph.

    Only glyphs with a label count, and so only the clusters that hold one.
    """
    return len(np.unique(clusters[classes != UNLABELLED])) + misplaced(classes, clusters)
