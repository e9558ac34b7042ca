import pickle

import numpy as np
import pytest
from PIL import Image
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score

from clustering import GlyphClusterer, InputError
from search.data.demo import render


def test_paths_images_and_arrays_give_glyphsorts_clusters(scans, glyphsort):
    paths = sorted(scans.glob("*.png"))
    arrays = [np.asarray(Image.open(path)) for path in paths]
    by_command = glyphsort(scans).clusters
    for form in (
        paths,
        map(str, paths),
        [Image.fromarray(array).convert("RGB") for array in arrays],
        arrays,
        [array / 255 for array in arrays],
        [array.astype(np.uint16) * 257 for array in arrays],
        [np.dstack([array] * 3).astype(int) for array in arrays],
    ):
        labels = GlyphClusterer().fit_predict(form)
        assert adjusted_rand_score([by_command[path.name] for path in paths], labels) == 1


def test_predict_after_clone_and_pickle():
    letters, images = zip(*render(300, seed=1), strict=True)
    model = clone(GlyphClusterer(method="average"))
    with pytest.raises(NotFittedError):
        model.predict(images)
    model = pickle.loads(pickle.dumps(model.fit(images[:200])))
    cross = np.where(np.eye(15) + np.eye(15)[::-1], 0, 255)
    *found, unseen = model.predict([*images[200:], cross])
    assert adjusted_rand_score(letters, [*model.labels_, *found]) > 0.97
    assert unseen > model.labels_.max()


@pytest.mark.parametrize("X", [[], "a.png", np.zeros((3, 9)), [np.full((3, 3), 200.0)]])
def test_bad_input_is_named(X):
    with pytest.raises(InputError):
        GlyphClusterer().fit(X)
