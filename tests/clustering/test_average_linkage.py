import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import adjusted_rand_score

from clustering.methods.average.linkage import EXACT, average_linkage
from clustering.shapes import threads
from clustering.shapes.distances import squared_distances


def scipy_tree(points):
    return linkage(pdist(points, "sqeuclidean"), "average")


@given(st.integers(0, 2**32), st.integers(2, 80), st.integers(1, 6))
def test_equals_scipy(seed, count, dimensions):
    points = np.random.default_rng(seed).normal(size=(count, dimensions))
    tree, expected = average_linkage(points), scipy_tree(points)
    assert np.sort(tree.heights) == pytest.approx(expected[:, 2], rel=1e-5, abs=1e-12)
    eps = expected[count // 2 - 1, 2] * 1.001
    assert adjusted_rand_score(tree.cut(eps), fcluster(expected, eps, "distance")) == 1


@given(arrays(float, st.tuples(st.integers(1, 40), st.just(2)), elements=st.integers(0, 3)))
def test_ties_merge_at_the_mean_distance_of_their_clusters(points):
    tree = average_linkage(points)
    clusters = np.arange(len(points))
    for left, right, height in zip(tree.left, tree.right, tree.heights, strict=True):
        one, other = clusters == clusters[left], clusters == clusters[right]
        assert not (one & other).any()
        assert height == pytest.approx(cdist(points[one], points[other], "sqeuclidean").mean())
        clusters[other] = clusters[left]
    assert len(set(clusters)) == 1


def test_thinning_in_blocks_leaves_the_upper_tree_exact():
    random = np.random.default_rng(0)
    classes = random.zipf(1.5, 2 * EXACT) % 200
    points = random.normal(size=(200, 20))[classes] + random.normal(0, 0.1, (len(classes), 20))
    tree, expected = average_linkage(points), scipy_tree(points)
    assert len(tree.heights) == len(points) - 1
    assert np.sort(tree.heights)[-100:] == pytest.approx(expected[-100:, 2], rel=1e-4)
    assert adjusted_rand_score(tree.cut(2), fcluster(expected, 2, "distance")) == 1


def test_thousands_of_copies():
    points = np.repeat([[0.0], [1.0]], [3 * EXACT, 5], axis=0)
    assert np.bincount(average_linkage(points).cut(0)).tolist() == [3 * EXACT, 5]


def test_squared_distances():
    rows, columns = np.split(np.random.default_rng(0).normal(size=(12, 4)), [5])
    assert squared_distances(rows, columns) == pytest.approx(cdist(rows, columns, "sqeuclidean"))


def test_compiled_and_on_threads_it_builds_the_same_tree(monkeypatch):
    points = np.random.default_rng(0).normal(size=(2 * EXACT, 5)).astype(np.float32)
    plain = average_linkage(points)
    monkeypatch.setattr("clustering.methods.average.linkage.COMPILED", 0)
    monkeypatch.setattr(threads, "FEW", 0)
    assert np.array_equal(average_linkage(points)[1:], plain[1:])
