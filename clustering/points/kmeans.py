"""K-means: many starts on a small sample, and the best of them finished on all the points."""

import numpy as np
from numpy.typing import ArrayLike

from clustering.errors import InputError
from clustering.points.assignment import UNWEIGHTED
from clustering.points.lloyd import lloyd
from clustering.points.partition import Partition, as_points, check_count
from clustering.points.samples import samples
from clustering.points.starts import normal, plus_plus

STARTS = {"k-means++": plus_plus, "normal": normal}
MAX_STARTS = 48  # at k = 16, as few as one in ten ends near the lowest error
START_WORK = 2**24  # coordinates compared in one iteration of all the starts together
ROUNDS = ((1e-3, 12), (5e-5, 2), (5e-5, 1))  # for each sample: tolerance, and starts that go on
OVERSHOOT = 0.7  # saves a quarter of the iterations on photos


def kmeans(
    points: ArrayLike,
    k: int,
    *,
    seed: int | None = 0,
    start: str | ArrayLike = "k-means++",
    tolerance: float = 3e-4,
    max_iterations: int = 300,
) -> Partition:
    """Split the rows of `points` into k clusters, or as many as there are distinct rows.

    `start` is "k-means++", "normal" (mean + r * std) or an array of k centroids. The run on all
    the points ends when moving the centroids to their means would gain at most `tolerance` of the
    error: with 0, when none moves. Every label is the nearest centroid.
    """
    points = as_points(points)
    check_count("k", k)
    check_count("max_iterations", max_iterations)
    if seed is not None:
        check_count("seed", seed, least=0)
    if not tolerance >= 0:
        raise InputError(f"tolerance must be 0 or more; got {tolerance!r}")
    if isinstance(start, str):
        if start not in STARTS:
            raise InputError(f"start must be one of {', '.join(STARTS)}; got {start!r}")
        rng = np.random.default_rng(seed)
        centroids = _best_start(points, min(k, len(points)), start, rng, max_iterations)
    else:
        centroids = as_points(start).astype(np.float64)
        if centroids.shape != (k, points.shape[1]):
            raise InputError(f"start must have shape {k, points.shape[1]}; got {centroids.shape}")
    centroids, found = lloyd(points, UNWEIGHTED, centroids, tolerance, max_iterations)
    if (used := found.weights > 0).all():
        return Partition(centroids, found.labels)
    return Partition(centroids[used], (np.cumsum(used, dtype=np.int32) - 1)[found.labels])


def _best_start(
    points: np.ndarray,
    k: int,
    start: str,
    rng: np.random.Generator,
    max_iterations: int,
) -> np.ndarray:
    """Race the starts on ever larger samples, and drop the worst after each."""
    ladder = samples(points, k, rng)
    count = min(max(START_WORK // (ladder[0].points.size * k), 1), MAX_STARTS)
    runners = [STARTS[start](*ladder[0], k, rng) for _ in range(count)]
    for sample, (tolerance, survivors) in zip(ladder, ROUNDS[-len(ladder) :], strict=True):
        fits = [lloyd(*sample, runner, tolerance, max_iterations, OVERSHOOT) for runner in runners]
        fits.sort(key=lambda fit: fit.assignment.error)
        runners = [fit.centroids for fit in fits[: min(survivors, (len(fits) + 1) // 2)]]
    return runners[0]
