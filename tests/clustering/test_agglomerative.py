import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from clustering.errors import InputError
from clustering.points.agglomerative import agglomerate

seeds = st.integers(0, 1000)


def members(labels):
    return [np.flatnonzero(labels == label).tolist() for label in range(labels.max() + 1)]


def by_scipy(points, k):
    # fcluster cuts by height, and centroid linkage's heights can fall: replay the merges.
    clusters = {index: [index] for index in range(len(points))}
    merges = linkage(points, "centroid")[: max(len(points) - k, 0), :2].astype(int)
    for new, (a, b) in enumerate(merges, len(points)):
        clusters[new] = sorted(clusters.pop(a) + clusters.pop(b))
    return sorted(clusters.values())


def by_definition(points, k, batch):
    clusters, waiting = [], [[index] for index in range(len(points))]
    while waiting:
        room = (batch if k < batch else k + batch) - len(clusters)
        clusters, waiting = clusters + waiting[:room], waiting[room:]
        while len(clusters) > k:
            closest = pdist([points[cluster].mean(axis=0) for cluster in clusters]).argmin()
            low, high = np.transpose(np.triu_indices(len(clusters), 1))[closest]
            clusters[low] = sorted(clusters[low] + clusters.pop(high))
    return clusters


@given(seeds, st.integers(2, 150), st.sampled_from([1, 3, 4, 9, 100]), st.integers(1, 20))
def test_one_batch_is_scipys_centroid_linkage(seed, size, dimensions, k):
    points = np.random.default_rng(seed).normal(size=(size, dimensions))
    assert members(agglomerate(points, k, batch=size).labels) == by_scipy(points, k)


@given(seeds, st.integers(1, 90), st.integers(1, 20), st.integers(2, 20))
def test_batches_follow_the_definition_with_k_below_or_above_the_batch(seed, size, k, batch):
    points = np.random.default_rng(seed).normal(size=(size, 3))
    assert members(agglomerate(points, k, batch=batch).labels) == by_definition(points, k, batch)


@given(
    arrays(
        np.uint8, st.tuples(st.integers(1, 80), st.just(2)), elements=st.sampled_from([0, 9, 255])
    ),
    st.integers(1, 12),
    st.integers(2, 30),
)
def test_centroids_are_the_means_of_8_bit_points_with_many_repeats(points, k, batch):
    centroids, labels = agglomerate(points, k, batch=batch)
    assert len(centroids) == min(k, len(np.unique(points, axis=0)))
    means = [points[cluster].mean(axis=0) for cluster in members(labels)]
    np.testing.assert_allclose(centroids, means, atol=1e-9)


def test_identical_points_merge_first():
    assert agglomerate([[0], [1e-9], [7], [7]], 3).labels.tolist() == [0, 1, 2, 2]


def test_8_bit_differences_do_not_wrap_around():
    assert agglomerate(np.array([[0], [255], [200]], np.uint8), 2).labels.tolist() == [0, 1, 1]


@pytest.mark.parametrize("options", [{"k": 0}, {"k": 2, "batch": 1}, {"k": 2, "batch": 2.5}])
def test_bad_input_is_named(options):
    with pytest.raises(InputError, match="whole number"):
        agglomerate([[1], [2]], **options)


def test_real_pixels_match_scipy(shared):
    pixels = np.asarray(Image.open(shared / "data/photos/sample2.jpg")).reshape(-1, 3)[::9]
    points = pixels + np.random.default_rng(0).random(pixels.shape) / 100  # ties have no one order
    assert members(agglomerate(points, 16, batch=len(points)).labels) == by_scipy(points, 16)
