import json
import sys
from pathlib import Path

import numpy as np
import pytest

from clustering import GlyphClusterer, Glyphs, InputError, MergeTree, Method, Params, Range
from clustering.methods import load_method
from clustering.methods.params import choose_params

IMAGES = [np.zeros((side, side), np.uint8) for side in (3, 3, 5, 9)]
SOURCE = """
from pathlib import Path
from clustering import Method
Path("imported").touch()
by_height = Method(clusters=lambda glyphs: glyphs.shapes[:, 0])
"""


def test_a_received_file_imports_nothing_until_the_user_names_it(glyphsort, scans, tmp_path):
    name = f"from_{tmp_path.name}:by_height"
    module = name.partition(":")[0]
    Path(f"{module}.py").write_text(SOURCE)
    Path("params.json").write_text(json.dumps({"method": name}))
    glyphsort(scans, "--params", "params.json", fails=name)
    with pytest.raises(InputError, match="method="):
        GlyphClusterer("params.json").fit(IMAGES)
    assert not Path("imported").exists() and module not in sys.modules
    assert name in glyphsort(scans, "--params", "params.json", "--method", name).output


def test_noise_of_a_flat_method_stays_apart():
    method = Method(clusters=lambda heights: np.where(heights < 5, 7, -1), prepare=heights_of)
    first, second, *noise = GlyphClusterer(method=method).fit_predict(IMAGES)
    assert first == second and {first, *noise} == {0, 1, 2}
    with pytest.raises(InputError, match="takes no --eps"):
        GlyphClusterer(method=method, eps=1).fit(IMAGES)


def heights_of(glyphs):
    return glyphs.shapes[:, 0]


def chain(glyphs, limit, scale, offset):
    steps = np.arange(len(glyphs) - 1)
    return MergeTree(len(glyphs), steps, steps + 1, np.diff(heights_of(glyphs)) * scale + offset)


SPACE = {"scale": Range(1, 2, 1, valid=(0, 10)), "offset": Range(0, 5, 2)}
CHAIN = Method(chain, SPACE, version=2, earlier={1: {"offset": 0}})


def test_stored_parameters_outlive_a_new_parameter_and_a_narrower_range():
    def clusters(version, **parameters):
        stored = Params(method=load_method(CHAIN), version=version, eps=2, parameters=parameters)
        return choose_params(stored).cluster(Glyphs.pack(IMAGES)).tolist()

    assert clusters(1, scale=1) == [0, 0, 0, 1]
    assert clusters(2, scale=1) == [0, 0, 1, 2]
    assert clusters(1, scale=0.1) == [0, 0, 0, 0]
    with pytest.raises(InputError, match="scale must lie from 0 to 10"):
        clusters(2, scale=11)
    with pytest.raises(InputError, match="newer version"):
        clusters(3)


def test_heights_may_be_infinite_but_not_nan():
    assert CHAIN.cluster(Glyphs.pack(IMAGES), 9, {"offset": np.inf}).tolist() == [0, 1, 2, 3]
    with pytest.raises(InputError, match="NaN"):
        CHAIN.cluster(Glyphs.pack(IMAGES), 9, {"offset": np.nan})
