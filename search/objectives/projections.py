"""The first labelled set in two dimensions."""

from typing import Any

import numpy as np

from clustering.methods.average import shape_vectors
from clustering.methods.method import Parameters
from search.objectives.problem import Problem
from search.objectives.subsets import Subsets

MOST_POINTS = 10_000  # a plot shows no more


def project(
    problem: Problem, subsets: Subsets, parameters: Parameters, eps: float | None
) -> dict[str, Any]:
    """Each glyph's place and class, and an example subset with its clusters."""
    whole = problem.sets[0]
    order = whole.data.shuffled(subsets.seed, subsets.draw, 0)
    shown, example = np.sort(order[: max(MOST_POINTS, subsets.sizes[0])]), order[: subsets.sizes[0]]
    vectors = shape_vectors(whole.data.glyphs.take(shown)).astype(float)
    vectors -= vectors.mean(axis=0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1]
    places = np.pad(vectors @ axes[:, :2], ((0, 0), (0, 1)))[:, :2]
    return {
        "name": whole.data.name,
        "places": places.astype(np.float32),
        "classes": whole.data.classes[shown],
        "class_names": np.array(whole.data.class_names),
        "example": np.searchsorted(shown, np.sort(example)),
        "clusters": whole.take(example).cluster(eps, parameters),
    }
