"""K-means: many starts on a small sample, and the best of them finished on all the points."""

from collections.abc import Iterator
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clustering.errors import InputError
from clustering.points.assignment import UNWEIGHTED, assign
from clustering.points.lloyd import lloyd
from clustering.points.partition import Partition, as_points, check_count, read_only
from clustering.points.starts import normal, plus_plus

STARTS = {"best": (plus_plus, normal), "k-means++": (plus_plus,), "normal": (normal,)}
MAX_STARTS = 16
START_WORK = 2**24  # coordinates compared in one iteration of all the starts together
SAMPLE_PER_CLUSTER = 128
MIN_SAMPLE = 2048
GROWTH = 8  # from one sample to the next
ROUNDS = ((10, 8), (1, 2), (0.5, 1))  # for each sample: times the tolerance, and starts that go on


class Sample(NamedTuple):
    points: np.ndarray
    weights: np.ndarray


def kmeans(
    points: ArrayLike,
    k: int,
    *,
    seed: int | None = 0,
    start: str | ArrayLike = "best",
    tolerance: float = 1e-4,
    max_iterations: int = 300,
) -> Partition:
    """Split the rows of `points` into k clusters, or as many as there are distinct rows.

    `start` is "k-means++", "normal" (mean + r * std), "best" (whichever of the two ends with the
    lower error) or an array of k centroids. A run ends when moving the centroids to their means
    would gain at most `tolerance` of the error: with 0, when none moves. Every label is the
    nearest centroid.
    """
    points = as_points(points)
    check_count("k", k)
    check_count("max_iterations", max_iterations)
    if not tolerance >= 0:
        raise InputError(f"tolerance must be 0 or more; got {tolerance!r}")
    if isinstance(start, str):
        if start not in STARTS:
            raise InputError(f"start must be one of {', '.join(STARTS)}; got {start!r}")
        rng = np.random.default_rng(seed)
        centroids = _best_start(points, min(k, len(points)), start, rng, tolerance, max_iterations)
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
    tolerance: float,
    max_iterations: int,
) -> np.ndarray:
    """Race the starts on ever larger samples, and drop the worst after each."""
    samples = list(_samples(points, k, rng))
    count = min(max(START_WORK // (samples[0].points.size * k), 1), MAX_STARTS)
    runners = [method(*samples[0], k, rng) for method in islice(cycle(STARTS[start]), count)]
    for sample, (slack, survivors) in zip(samples, ROUNDS[-len(samples) :], strict=True):
        fits = [lloyd(*sample, runner, slack * tolerance, max_iterations) for runner in runners]
        fits.sort(key=lambda fit: fit.assignment.error)
        runners = [fit.centroids for fit in fits[: min(survivors, (len(fits) + 1) // 2)]]
    return runners[0]


def _samples(points: np.ndarray, k: int, rng: np.random.Generator) -> Iterator[Sample]:
    """Up to three weighted samples that stand for the points, smallest first."""
    smallest = max(SAMPLE_PER_CLUSTER * k, MIN_SAMPLE)
    pool = points
    if len(points) > (size := smallest * GROWTH**2):
        pool = read_only(points.take(_spread(size, len(points), rng).astype(np.intp), axis=0))
    if len(pool) > 2 * smallest:
        # Half of the draws favour badly served points, or a small, distant group would be missed.
        rough = assign(pool, pool[rng.integers(len(pool), size=k)])
        odds = 1 + rough.distances / np.float64(rough.error / len(pool) or 1)
        cumulative = np.cumsum(odds)
        for size in (smallest, smallest * GROWTH):
            if len(pool) > 2 * size:
                drawn = np.searchsorted(cumulative[:-1], _spread(size, cumulative[-1], rng))
                yield Sample(read_only(pool.take(drawn, axis=0)), 1 / odds[drawn])
    yield Sample(pool, np.ones(len(pool)))


def _spread(count: int, end: float, rng: np.random.Generator) -> np.ndarray:
    """A random number from each of `count` equal parts of [0, end)."""
    return (np.arange(count) + rng.random(count, np.float32)) * (end / count)
