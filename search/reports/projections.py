"""The first labelled set in two dimensions."""

from typing import Any

import numpy as np

from clustering.methods.average import shape_vectors
from search.objectives.problem import Point, Problem, Subsets


def project(problem: Problem, subsets: Subsets, point: Point, eps: float) -> dict[str, Any]:
    """Each glyph's place and class, and an example subset with its clusters."""
    whole = problem.sets[0]
    example = np.sort(whole.shuffled(subsets.seed, subsets.draw, 0)[: subsets.sizes[0]])
    vectors = shape_vectors(whole.glyphs).astype(float)
    vectors -= vectors.mean(axis=0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1]
    places = np.pad(vectors @ axes[:, :2], ((0, 0), (0, 1)))[:, :2]
    return {
        "name": whole.name,
        "places": places.astype(np.float32),
        "classes": whole.classes,
        "class_names": np.array(whole.class_names),
        "example": example,
        "clusters": problem.method.cluster(whole.glyphs.take(example), eps, point),
    }
