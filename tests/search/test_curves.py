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
from search.objectives.curves import mean_curve, settle
from search.objectives.problem import Problem
from search.objectives.scores import CAREFUL_WORK, WORK, Score
from search.objectives.walks import curve_of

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
        assert curve.values[curve.step_at(eps)] == pytest.approx(expected)
        assert curve.clusters[curve.step_at(eps)] == tree.cut(eps).max() + 1
        rand = oracle(matrix, classes, eps, rand_score)
        assert score(classes, tree.cut(eps)) == pytest.approx((expected, rand))


@given(st.lists(seeds, min_size=1, max_size=4), st.floats(0, 8))
def test_the_mean_curve_is_the_weighted_mean(seeds, eps):
    cases, weights = list(map(random_case, seeds)), range(1, len(seeds) + 1)
    curves = [curve_of(MergeTree.from_linkage(matrix), classes) for matrix, classes in cases]
    mean, values = mean_curve(curves, weights), [c.values[c.step_at(eps)] for c in curves]
    expected = np.average(values, weights=weights)
    assert mean.values[mean.step_at(eps)] == pytest.approx(expected, abs=1e-9)
    spread = np.average((values - expected) ** 2, weights=weights) ** 0.5
    assert mean.spread[mean.step_at(eps)] == pytest.approx(spread, abs=1e-4)


@given(st.lists(seeds, min_size=1, max_size=3))
def test_a_settled_limit_finds_the_true_optimum(seeds):
    cases = list(map(random_case, seeds))

    def up_to(limit):
        return mean_curve([curve_of(MergeTree.from_linkage(m), c, limit) for m, c in cases])

    best = settle(up_to, [*np.arange(0, 10, 0.7), math.inf]).optimum()
    assert best.value == pytest.approx(up_to(math.inf).values.max())
    assert best.value == pytest.approx(
        np.mean([oracle(*case, best.eps) for case in cases]), abs=1e-9
    )
    assert best.eps == (best.eps_from + best.eps_below) / 2


@pytest.mark.parametrize("q", [0, 0.3, 1])
def test_limits_from_samples_change_no_result(monkeypatch, q):
    monkeypatch.setattr("search.objectives.problem.LIMIT_SAMPLES", ((20, 20), (80, 80)))
    letters, images = zip(*render(300, seed=1), strict=True)
    data = LabelledSet("demo", Glyphs.pack(images), *number_classes(letters), 1)
    problem = Problem.of(find_method("dbscan"), [data])
    assert math.isfinite(problem.limits({"q": q})[0])
    assert problem({"q": q}).value == problem.curve({"q": q}, math.inf).values.max()


def work_saved(classes, clusters):
    groups = [classes[clusters == cluster].tolist() for cluster in set(clusters)]
    steps = sum(1 + len(group) - max(map(group.count, group)) for group in groups)
    return 1 - steps / len(classes)


@given(seeds)
def test_work_is_exact_at_every_height_and_its_limit_is_safe(seed):
    matrix, classes = random_case(seed)
    tree = MergeTree.from_linkage(matrix)
    curve = curve_of(tree, classes, score=WORK)
    for eps in {0, *matrix[:, 2]}:
        expected = oracle(matrix, classes, eps, work_saved)
        assert curve.values[curve.step_at(eps)] == pytest.approx(expected)
        assert WORK(classes, tree.cut(eps)) == pytest.approx(expected)
    limits = [*np.arange(0, 10, 0.7), math.inf]
    settled = settle(lambda limit: curve_of(tree, classes, limit, WORK), limits)
    assert settled.values.max() == curve.values.max()


@given(seeds)
def test_careful_work_is_exact_at_every_height(seed):
    matrix, classes = random_case(seed)
    tree = MergeTree.from_linkage(matrix)
    curve = curve_of(tree, classes, score=CAREFUL_WORK)
    for eps in {0, *matrix[:, 2]}:
        expected = CAREFUL_WORK(classes, tree.cut(eps))
        assert curve.values[curve.step_at(eps)] == pytest.approx(expected)


def test_careful_work_keeps_different_single_letters_apart():
    tree = MergeTree(4, np.array([0, 2]), np.array([1, 3]), np.array([1.0, 5.0]))
    classes = np.array([0, 0, 1, 2])
    assert curve_of(tree, classes, score=WORK).optimum().eps_below > 5
    assert curve_of(tree, classes, score=CAREFUL_WORK).optimum().eps_below == 5


@given(st.lists(seeds, min_size=1, max_size=3))
def test_a_score_of_ones_own_is_what_a_cut_at_the_chosen_eps_gives(seeds):
    cases, own = list(map(random_case, seeds)), Score("tests:work_saved", work_saved)
    curves = [curve_of(MergeTree.from_linkage(m), c, score=own) for m, c in cases]
    best = mean_curve(curves).optimum()
    delivered = [own(c, MergeTree.from_linkage(m).cut(best.eps)) for m, c in cases]
    assert best.value == pytest.approx(np.mean(delivered))


def test_merges_at_an_infinite_height_never_happen():
    tree = MergeTree(4, np.array([0, 2, 0]), np.array([1, 3, 2]), np.array([1, 2, np.inf]))
    best = curve_of(tree, np.array([0, 0, 1, 1])).optimum()
    assert best.value == 1
    assert tree.cut(best.eps).tolist() == [0, 0, 1, 1]
