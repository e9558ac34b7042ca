import csv
import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage
from scipy.ndimage import center_of_mass
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN

from clustering.glyphs import Glyphs
from clustering.methods.dbscan import METHOD, PUBLISHED_EPS, PUBLISHED_P
from clustering.naming.labelled import load_labelled
from clustering.scores import score
from search.data.datasets import LabelledSet
from search.objectives.problem import Problem

ORDERS = [1, 1.01, 1.5, 2, PUBLISHED_P, 20, 100.5, 1000, math.inf]


def padded(images):
    """The published preprocessing, written plainly."""
    inks = [255 - image.astype(int) for image in images]
    centres = [[round(x) for x in center_of_mass(ink)] if ink.any() else [0, 0] for ink in inks]
    half = max(max(ink.shape) for ink in inks)
    canvas = np.zeros((len(inks), 2 * half + 1, 2 * half + 1))
    for sheet, ink, (y, x) in zip(canvas, inks, centres, strict=True):
        sheet[half - y :, half - x :][: ink.shape[0], : ink.shape[1]] = ink / 255
    canvas = canvas.reshape(len(inks), -1)
    return canvas[:, canvas.any(axis=0) | (np.arange(canvas.shape[1]) == 0)]


def distances(points, p):
    """Scaled by the largest difference, where scipy would underflow."""
    gaps = np.abs(points[:, None] - points)
    largest = gaps.max(axis=2)
    return largest * np.linalg.norm(gaps / np.maximum(largest, 1e-9)[..., None], p, axis=2)


@st.composite
def image_sets(draw):
    """Variants of a few shapes, with duplicates, blanks and, from few grey levels, ties."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    levels = draw(st.sampled_from([[0, 255], [0, 128, 255], [252, 253, 255], range(256)]))
    shapes = [rng.choice(levels, rng.integers(1, 15, 2)) for _ in range(draw(st.integers(1, 6)))]
    images = []
    for _ in range(draw(st.integers(2, 80))):
        image = shapes[rng.integers(len(shapes))].astype(np.uint8)
        changed = rng.random(image.shape) < rng.choice([0, 0.02, 0.2])
        image[changed] = rng.choice(levels, changed.sum())
        images.append(image)
    return images


@pytest.mark.parametrize("p", ORDERS)
@given(images=image_sets())
@example(images=[np.full((2, 3), 255, np.uint8), np.full((1, 1), 255, np.uint8)])
def test_the_tree_has_scipys_heights(images, p):
    expected = linkage(squareform(distances(padded(images), p)), "single")[:, 2]
    tree = METHOD.tree(METHOD.prepare(Glyphs.pack(images)), math.inf, q=1 / p)
    assert np.sort(tree.heights) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("p", ORDERS)
@given(images=image_sets(), quantile=st.floats(0, 1))
def test_clusters_equal_scikit_learns_at_an_eps_that_is_a_distance(images, quantile, p):
    points, glyphs = padded(images), Glyphs.pack(images)
    matrix = distances(points, p)
    eps = float(np.quantile(matrix, quantile**3, method="lower"))
    oracle = DBSCAN(eps * (1 + 1e-11) + 1e-30, min_samples=1, metric="precomputed").fit(matrix)
    assert METHOD.cluster(glyphs, eps, {"q": 1 / p}).tolist() == oracle.labels_.tolist()
    assert (
        METHOD.tree(METHOD.prepare(glyphs), eps, q=1 / p).cut(eps).tolist()
        == oracle.labels_.tolist()
    )


@pytest.mark.parametrize("p", [1, 2, PUBLISHED_P, math.inf])
@given(images=image_sets(), eps=st.sampled_from([0.013, 0.7501, 1.2345, 3.4567]))
def test_clusters_equal_scikit_learns_own_minkowski(images, eps, p):
    metric = {"metric": "chebyshev"} if p == math.inf else {"metric": "minkowski", "p": p}
    oracle = DBSCAN(eps, min_samples=1, **metric).fit(padded(images))
    assert (
        METHOD.cluster(Glyphs.pack(images), eps, {"q": 1 / p}).tolist() == oracle.labels_.tolist()
    )


def test_a_centre_on_a_half_rounds_to_even():
    pair = np.zeros((1, 2), np.uint8)
    images = [np.pad(pair, ((0, 0), (left, 0)), constant_values=255) for left in (0, 1, 2)]
    assert METHOD.cluster(Glyphs.pack(images), 0, {"q": 1}).tolist() == [0, 1, 0]


@pytest.fixture(scope="module")
def sus(shared):
    return LabelledSet.of("sus", load_labelled(shared / "data/sus"))


def test_the_published_constants_on_all_images(sus):
    clusters = METHOD.cluster(sus.glyphs, PUBLISHED_EPS, {"q": 1 / PUBLISHED_P})
    assert clusters.max() + 1 == 674
    assert round(score(sus.classes, clusters).ari, 6) == 0.956631


def test_the_exact_maxima_over_eps(sus, shared):
    rows = list(csv.DictReader((shared / "reference/exact_f.csv").read_text().splitlines()))
    assert len(rows) == 5
    for row in rows:
        value, found = Problem.of(METHOD, [sus])({"q": float(row.pop("q"))})
        for key, expected in row.items():
            assert round((found | {"best_ari": value})[key], 6) == float(expected)
