import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from clustering.glyphs import Glyphs
from clustering.methods.average import DEFAULT_EPS, METHOD, shape_vectors
from clustering.methods.params import choose_params
from clustering.scores import misplaced
from clustering.shapes.polarity import in_one_polarity
from scans import CHANGES, PAGES, changed, printed, real

TEXT = "aekmrstwxAB" * 8


def clusters(glyphs):
    return METHOD.cluster(glyphs, DEFAULT_EPS, {})


def ari(glyphs, classes):
    return adjusted_rand_score(classes, clusters(glyphs))


def flat(height, width, tone):
    return np.full((height, width), tone, np.uint8)


@pytest.mark.parametrize("size", [30, 90])
def test_groups_letters(size):
    assert ari(*printed(TEXT, size)) == 1


def test_tiny_letters_stay_pure_though_the_pixel_grid_may_part_one():
    glyphs, classes = printed(TEXT, 16)
    assert misplaced(classes, clusters(glyphs)) == 0
    assert ari(glyphs, classes) > 0.95


@pytest.mark.parametrize("change", CHANGES)
def test_the_kind_of_scan_does_not_matter(change):
    glyphs, classes = printed(TEXT)
    assert ari(changed(glyphs, change), classes) == 1


def test_size_parts_capitals_in_one_type_size_but_not_letters_in_several():
    assert ari(*printed(TEXT + "oO")) == 1
    (small, classes), (large, _) = printed(TEXT, 30), printed(TEXT, 42)
    assert ari(Glyphs.join([small, large]), np.tile(classes, 2)) == 1


@pytest.mark.parametrize("text", ["", "a", "aa", "ak", "e" * 60])
def test_few_images_or_one_letter(text):
    assert len(set(clusters(printed(text)[0]))) == len(set(text))


def test_blanks_form_one_cluster():
    grainy = np.random.default_rng(0).integers(240, 250, (20, 20), np.uint8)
    blanks = Glyphs.pack([flat(1, 1, 255), flat(30, 9, 255), flat(15, 15, 128), flat(20, 40, 0)])
    assert not clusters(blanks).any()
    glyphs, classes = printed(TEXT)
    assert ari(Glyphs.pack([*glyphs, *blanks, grainy]), [*classes, *[0] * 5]) == 1


def test_solid_strokes_are_not_blanks():
    marks = Glyphs.pack([flat(22, 3, 0), flat(3, 3, 0), flat(22, 3, 255)])
    glyphs, classes = printed(TEXT)
    assert ari(Glyphs.join([glyphs, marks]), [*classes, 0, 1, 2]) == 1


def test_a_page_and_a_pixel_leave_the_rest_alone():
    glyphs, classes = printed(TEXT)
    page = np.tile(glyphs[0], (220, 220))
    assert page.size > 10**7
    assert ari(Glyphs.pack([*glyphs, page, flat(1, 1, 0)]), [*classes, 0, 1]) == 1


def test_letters_among_mostly_specks():
    glyphs, classes = printed(TEXT + "." * 200)
    assert ari(glyphs, classes) == 1


@pytest.mark.parametrize("text", ["HEMNBK", "aemns"])
def test_polarity_of_tight_crops_that_are_mostly_ink(text):
    bold = [np.where(image < 250, 0, 255).astype(np.uint8) for image in printed(text, 14)[0]]
    assert np.mean([(image == 0).mean() for image in bold]) > 0.5
    assert not in_one_polarity(Glyphs.pack(bold))[1]
    assert in_one_polarity(Glyphs.pack([~image for image in bold]))[1]


@given(
    st.lists(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=20)), min_size=1),
    st.fixed_dictionaries(
        {name: st.floats(span.low, span.high) for name, span in METHOD.space.items()}
    ),
)
@pytest.mark.filterwarnings("error")
def test_any_images_give_one_complete_tree_that_joins_copies(images, parameters):
    tree, again = (
        METHOD.tree_of(METHOD.prepare(Glyphs.pack(images * 2)), 2 * len(images), np.inf, parameters)
        for _ in range(2)
    )
    assert np.array_equal(tree[1:], again[1:])
    assert len(tree.heights) == tree.size - 1
    assert np.isfinite(tree.heights).all()
    assert not tree.cut(np.inf).any()
    assert np.array_equal(*np.split(tree.cut(1e-4), 2))


def test_shape_vectors_put_each_glyph_beside_its_like():
    glyphs, classes = printed(TEXT)
    vectors = shape_vectors(glyphs)
    assert vectors.dtype == np.float32
    distances = np.linalg.norm(vectors[:, None] - vectors, axis=2)
    same = classes[:, None] == classes
    assert distances[same].max() < distances[~same].min()


def test_the_clusters_do_not_depend_on_the_number_of_threads(monkeypatch):
    monkeypatch.setattr("clustering.shapes.threads.FEW", 0)
    found = []
    for threads in (1, 3):
        with threadpool_limits(threads):
            found.append(choose_params().cluster(printed(TEXT)[0]))
    assert np.array_equal(*found)


def test_imports_nothing_slow():
    code = "import sys, clustering.like; print(*{'numba', 'scipy', 'sklearn'} & set(sys.modules))"
    assert not subprocess.check_output([sys.executable, "-c", code]).strip()


@pytest.mark.parametrize(("size", "repeats", "least"), [(5000, 3, 0.985), (200, 30, 0.975)])
def test_subsets_of_sus(shared, size, repeats, least):
    glyphs, classes = real(shared, "sus")
    random = np.random.default_rng(0)
    subsets = [random.permutation(len(glyphs))[:size] for _ in range(repeats)]
    assert np.mean([ari(glyphs.take(subset), classes[subset]) for subset in subsets]) >= least


@pytest.fixture(scope="module")
def plain_ari(shared):
    return ari(*real(shared, "sus"))


@pytest.mark.parametrize("change", CHANGES)
def test_another_kind_of_scan_costs_little_on_sus(shared, plain_ari, change):
    glyphs, classes = real(shared, "sus")
    assert ari(changed(glyphs, change), classes) > plain_ari - 0.01


def test_fraktur_pages(shared):
    assert np.mean([ari(*real(shared, page)) for page in PAGES]) >= 0.9
