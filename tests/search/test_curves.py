import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score, rand_score

from clustering.glyphs import Glyphs
from clustering.methods import find_method
from clustering.scores import UNLABELLED, number_classes, score
from clustering.tree import MergeTree
from search.data.datasets import LabelledSet
from search.data.demo import render
from search.objectives.curves import curve_of, mean_curve, settle
from search.objectives.problem import Problem

seeds = st.integers(0, 2**32 - 1)


def random_case(seed):
    """Points on a grid, for ties, with noisy classes of which some are unknown."""
    rng = np.random.default_rng(seed)
    points = rng.integers(12, size=(rng.integers(2, 30), 2))
    classes = np.where(rng.random(len(points)) < 0.2, rng.integers(-1, 4), points[:, 0] // 4)
    classes[:2] = 0
    return linkage(points, rng.choice(["single", "average"])), classes


def oracle(matrix, classes, eps, index=adjusted_rand_score):
    known = classes != UNLABELLED
    return index(classes[known], fcluster(matrix, eps + 1e-9, "distance")[known])


@given(seeds)
def test_scores_and_curves_equal_scikit_learns_at_every_height(seed):
    matrix, classes = random_case(seed)
    tree = MergeTree.from_linkage(matrix)
    curve = curve_of(tree, classes)
    for eps in {0, *matrix[:, 2]}:
        expected = oracle(matrix, classes, eps)
        assert curve.ari[curve.step_at(eps)] == pytest.approx(expected)
        assert curve.clusters[curve.step_at(eps)] == tree.cut(eps).max() + 1
        rand = oracle(matrix, classes, eps, rand_score)
        assert score(classes, tree.cut(eps)) == pytest.approx((expected, rand))


@given(st.lists(seeds, min_size=1, max_size=4), st.floats(0, 8))
def test_the_mean_curve_is_the_weighted_mean(seeds, eps):
    cases, weights = list(map(random_case, seeds)), range(1, len(seeds) + 1)
    curves = [curve_of(MergeTree.from_linkage(matrix), classes) for matrix, classes in cases]
    mean, values = mean_curve(curves, weights), [c.ari[c.step_at(eps)] for c in curves]
    expected = np.average(values, weights=weights)
    assert mean.ari[mean.step_at(eps)] == pytest.approx(expected, abs=1e-9)
    spread = np.average((values - expected) ** 2, weights=weights) ** 0.5
    assert mean.spread[mean.step_at(eps)] == pytest.approx(spread, abs=1e-4)


@given(st.lists(seeds, min_size=1, max_size=3))
def test_a_settled_limit_finds_the_true_optimum(seeds):
    cases = list(map(random_case, seeds))

    def up_to(limit):
        return mean_curve([curve_of(MergeTree.from_linkage(m), c, limit) for m, c in cases])

    best = settle(up_to, [*np.arange(0, 10, 0.7), math.inf]).optimum()
    assert best.ari == pytest.approx(up_to(math.inf).ari.max())
    assert best.ari == pytest.approx(np.mean([oracle(*case, best.eps) for case in cases]), abs=1e-9)
    assert best.eps == (best.eps_from + best.eps_below) / 2


@pytest.mark.parametrize("q", [0, 0.3, 1])
def test_limits_from_samples_change_no_result(monkeypatch, q):
    monkeypatch.setattr("search.objectives.problem.SAMPLES", ((20, 20), (80, 80)))
    letters, images = zip(*render(300, seed=1), strict=True)
    data = LabelledSet("demo", Glyphs.pack(images), *number_classes(letters), 1)
    problem = Problem("dbscan", find_method("dbscan"), [data])
    assert math.isfinite(problem.limits({"q": q})[0])
    assert problem({"q": q}).value == problem.curve({"q": q}, math.inf).ari.max()
