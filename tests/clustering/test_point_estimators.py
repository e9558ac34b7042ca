import doctest
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

from clustering.points import estimators
from clustering.points.estimators import CentroidAgglomerative, KMeans

both = pytest.mark.parametrize("kind", [KMeans, CentroidAgglomerative])


@both
def test_passes_scikit_learns_checks(kind):
    check_estimator(kind(3), on_skip=None)


@both
def test_finds_blobs_and_predicts_after_cloning_and_pickling(kind):
    points, truth = make_blobs(400, n_features=10, centers=5, random_state=0)
    model = clone(kind(5))
    assert adjusted_rand_score(truth, model.fit_predict(points)) == 1
    assert model.cluster_centers_.shape == (5, 10)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(points), model.labels_)


@pytest.mark.parametrize("state", [None, np.int64(1), np.random.RandomState(1)])
def test_takes_every_kind_of_random_state(state):
    assert len(KMeans(2, random_state=state).fit([[0], [1], [5]]).cluster_centers_) == 2


def test_the_docstrings_run():
    assert not doctest.testmod(estimators).failed
