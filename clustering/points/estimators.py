"""Both algorithms as scikit-learn estimators."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from clustering.points.agglomerative import agglomerate
from clustering.points.assignment import assign
from clustering.points.kmeans import kmeans
from clustering.points.partition import Partition, as_points


class _CentroidClusterer(ClusterMixin, BaseEstimator, ABC):
    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster the rows of X, and set `cluster_centers_` and `labels_`."""
        self.cluster_centers_, self.labels_ = self._partition(validate_data(self, X))
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The nearest centre to each row of X."""
        check_is_fitted(self)
        points = as_points(validate_data(self, X, reset=False))
        return assign(points, self.cluster_centers_).labels

    @abstractmethod
    def _partition(self, points: np.ndarray) -> Partition: ...


class KMeans(_CentroidClusterer):
    """K-means. The parameters are those of `kmeans`, with `random_state` as its seed.

    >>> KMeans(2).fit([[0], [2], [10]]).cluster_centers_.max().item()
    10.0
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        start: str | ArrayLike = "k-means++",
        tolerance: float = 3e-4,
        max_iterations: int = 300,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.start = start
        self.tolerance = tolerance
        self.max_iterations = max_iterations
        self.random_state = random_state

    def _partition(self, points: np.ndarray) -> Partition:
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31 - 1)
        return kmeans(
            points,
            self.n_clusters,
            seed=seed,
            start=self.start,
            tolerance=self.tolerance,
            max_iterations=self.max_iterations,
        )


class CentroidAgglomerative(_CentroidClusterer):
    """Centroid-linked agglomerative clustering in batches, as in `agglomerate`.

    `labels_` follows the merges and `predict` takes the nearest centre, so they can differ.

    >>> CentroidAgglomerative(2).fit_predict([[0], [2], [10]]).tolist()
    [0, 0, 1]
    """

    def __init__(self, n_clusters: int = 8, *, batch: int = 100) -> None:
        self.n_clusters = n_clusters
        self.batch = batch

    def _partition(self, points: np.ndarray) -> Partition:
        return agglomerate(points, self.n_clusters, batch=self.batch)
