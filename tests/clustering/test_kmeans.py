import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from clustering.errors import InputError
from clustering.points import assignment
from clustering.points.kmeans import STARTS, kmeans
from clustering.points.starts import normal

few_levels = arrays(
    np.uint8,
    st.tuples(st.integers(1, 40), st.integers(1, 5)),
    elements=st.sampled_from([0, 1, 2, 128, 255]),
)


def error(points, found):
    return np.square(points - found.centroids[found.labels]).mean()


@pytest.mark.parametrize("dimensions", [1, 3, 4, 5, 100])
@pytest.mark.parametrize("iterations", [1, 3, 300])
def test_follows_scikit_learns_lloyd_from_the_same_start(dimensions, iterations):
    points = np.random.default_rng(dimensions).normal(size=(700, dimensions))
    theirs = KMeans(7, init=points[:7], n_init=1, tol=0, max_iter=iterations).fit(points)
    ours = kmeans(points, 7, start=points[:7], tolerance=0, max_iterations=iterations)
    np.testing.assert_array_equal(ours.labels, theirs.labels_)
    np.testing.assert_allclose(ours.centroids, theirs.cluster_centers_, atol=1e-9)


@given(few_levels, st.integers(1, 12), st.sampled_from(list(STARTS)), st.integers(0, 9))
def test_ends_where_no_centroid_moves(points, k, start, seed):
    centroids, labels = kmeans(points, k, start=start, seed=seed, tolerance=0)
    assert len(centroids) == len(set(labels)) == min(k, len(np.unique(points, axis=0)))
    distances = cdist(points, centroids)
    np.testing.assert_allclose(distances[range(len(points)), labels], distances.min(1), atol=1e-3)
    means = [points[labels == label].mean(axis=0) for label in range(len(centroids))]
    np.testing.assert_allclose(centroids, means, atol=1e-4)


def test_empty_clusters_are_reseeded_even_if_iterations_run_out():
    points = np.arange(20.0)[:, None]
    found = kmeans(points, 5, start=np.full((5, 1), 1e6), max_iterations=1)
    assert set(found.labels) == set(range(5))


def test_single_odd_pixels_among_a_million_get_their_clusters():
    points = np.zeros((1_000_000, 3), np.uint8)
    points[[5, 500_000, 999_999]] = [[1, 0, 0], [0, 255, 0], [0, 0, 9]]
    found = kmeans(points, 8)
    assert len(found.centroids) == 4
    assert error(points, found) == 0


@pytest.mark.parametrize("seed", range(3))
def test_sampling_does_not_miss_a_small_distant_group(seed):
    points = np.random.default_rng(seed).normal(size=(100_000, 2))
    points[:10] += 1000
    assert kmeans(points, 4, seed=seed).centroids.max() > 990


def test_tells_near_points_apart_far_from_the_origin():
    points = 1e9 + np.array([[0], [0.001], [0.1], [0.101]])
    a, b, c, d = kmeans(points, 2).labels
    assert a == b != c == d


def test_the_normal_start_is_mean_plus_r_times_std():
    points = np.random.default_rng(0).integers(256, size=(50, 3), dtype=np.uint8)
    r = np.random.default_rng(1).standard_normal((4, 3))
    start = normal(points, np.ones(50), 4, np.random.default_rng(1))
    np.testing.assert_allclose(start, points.mean(axis=0) + r * points.std(axis=0))


def test_the_seed_decides_the_result_and_the_threads_do_not(monkeypatch):
    points = np.random.default_rng(0).random((20_000, 40), np.float32)
    monkeypatch.setattr(assignment, "THREADS", 3)
    first = kmeans(points, 30, seed=1, max_iterations=3)
    monkeypatch.setattr(assignment, "THREADS", 1)
    assert np.array_equal(first.centroids, kmeans(points, 30, seed=1, max_iterations=3).centroids)
    assert not np.array_equal(first.labels, kmeans(points, 30, seed=2, max_iterations=3).labels)


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        ([1, 2], {}, "rows of numbers"),
        (np.empty((0, 3)), {}, "rows of numbers"),
        ([["a"]], {}, "rows of numbers"),
        ([[np.nan]], {}, "NaN"),
        ([[1e200]], {}, "too large"),
        ([[1]], {"k": 0}, "k must"),
        ([[1]], {"k": 1.5}, "k must"),
        ([[1]], {"seed": -1}, "seed must"),
        ([[1]], {"start": "random"}, "one of k-means"),
        ([[1]], {"start": [[1, 2]]}, "shape"),
        ([[1]], {"tolerance": -1}, "tolerance"),
        ([[1]], {"max_iterations": 0}, "max_iterations"),
    ],
)
def test_bad_input_is_named(points, options, message):
    with pytest.raises(InputError, match=message):
        kmeans(points, **{"k": 1} | options)


def test_neither_algorithm_imports_scikit_learn():
    code = (
        "import sys, clustering.points.kmeans, clustering.points.agglomerative;"
        "sys.exit('sklearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("k", "best_known"), [(2, 2132.4), (4, 1244.3), (8, 634.8), (16, 361.1)])
def test_error_on_the_sample_photo(shared, k, best_known):
    pixels = np.asarray(Image.open(shared / "data/photos/sample.jpg")).reshape(-1, 3)
    assert error(pixels, kmeans(pixels, k)) <= best_known * 1.002
