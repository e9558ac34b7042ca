"""The ARI of other methods on a labelled set, for quality.py."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from alternatives import padded, thumbnails
from PIL import Image
from sklearn.cluster import HDBSCAN, AgglomerativeClustering

from clustering.methods import find_method
from clustering.methods.params import PUBLISHED, choose_params
from clustering.scores import score
from clustering.tree import MergeTree
from search.data.datasets import LabelledSet
from search.objectives.problem import Problem
from search.objectives.walks import curve_of


def ari(data: LabelledSet, clusters: np.ndarray) -> float:
    return score(data.classes, clusters).ari


def tuned_dbscan(data: LabelledSet) -> float:
    problem = Problem.of(find_method("dbscan"), [data])
    return max(problem({"q": q}).value for q in (0, 0.05, 0.1, 0.2, 0.28, 0.4, 0.5, 0.75, 1))


def pixel_spaces(data: LabelledSet) -> Iterator[np.ndarray]:
    """Thumbnails, and Boruń's centred pixels on their 50 principal axes."""
    from sklearn.decomposition import PCA

    images = list(map(Image.fromarray, data.glyphs))
    yield thumbnails(images)
    points = padded(images).astype(np.float32)
    yield PCA(50, random_state=0).fit_transform(points[:, points.any(axis=0)])


def best_hdbscan(data: LabelledSet) -> float:
    scores = []
    for points in pixel_spaces(data):
        for size, samples in ((2, 1), (5, 2), (5, 5), (15, 3), (40, 3)):
            found = HDBSCAN(size, samples, copy=True).fit_predict(points)
            scores.append(ari(data, np.where(found < 0, len(data) + np.arange(len(data)), found)))
    return max(scores)


def best_agglomerative(data: LabelledSet) -> float:
    scores = []
    for points in pixel_spaces(data):
        for linkage in ("ward", "average", "complete", "single"):
            fit = AgglomerativeClustering(1, linkage=linkage, compute_distances=True).fit(points)
            tree = MergeTree.from_linkage(np.column_stack([fit.children_, fit.distances_]))
            scores.append(curve_of(tree, data.classes, math.inf).values.max())
    return max(scores)


def best_k(method: str) -> Callable[[LabelledSet], float]:
    counts = (20, 25, 30, 40, 50, 70, 100, 150, 200, 300)
    return lambda data: max(
        ari(data, choose_params(method=method, k=k).cluster(data.glyphs)) for k in counts
    )


RIVALS = {
    "`dbscan`, published": lambda data: ari(data, PUBLISHED.cluster(data.glyphs)),
    "`dbscan`, tuned *": tuned_dbscan,
    "`kmeans` *": best_k("kmeans"),
    "`agglomerative` *": best_k("agglomerative"),
    "scikit-learn HDBSCAN *": best_hdbscan,
    "scikit-learn agglomerative *": best_agglomerative,
}
