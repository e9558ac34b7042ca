"""What keeps `average` from hiding one letter inside another."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

from clustering.glyphs import Glyphs, unplaced
from clustering.methods.average import DEFAULT_EPS, METHOD, halves, shape_vectors
from clustering.methods.average.chain import Chain
from clustering.methods.params import choose_params
from clustering.scores import misplaced, score
from clustering.tree import MergeTree
from scans import PAGES, printed, real, worn

TEXT = "aekmrstwxAB" * 8
VERSION_1 = METHOD.at_version(1)
BOXED = ["greek-sheet", "kant-1784", "polish-dictionary", "polish-photographed", "till-receipt"]


def clusters(glyphs):
    return choose_params().cluster(glyphs)


def with_dotted_b(count):
    """TEXT, `count` more B, and half as many with a dot in the lower bowl."""
    glyphs, classes = printed(TEXT + "B" * count + "B" * (count // 2), 40)
    images = [image.copy() for image in glyphs]
    for image in images[-(count // 2) :]:
        image[18:23, 8:13] = 0
    classes[-(count // 2) :] = 0
    return worn(Glyphs.pack(images)), classes


def set_in_lines(lines):
    """From (character, size, raised by) for each glyph of each line."""
    images, places = [], unplaced(sum(map(len, lines)))
    for line, glyphs in enumerate(lines):
        for x, (character, size, raised) in enumerate(glyphs):
            image = printed(character, size, seed=len(images))[0][0]
            places[len(images)] = 0, line, (50 * x, 0, 0, 0), len(image) + raised, False
            images.append(image)
    return Glyphs.pack(images, places=places)


def test_a_small_detail_parts_a_cluster():
    glyphs, classes = with_dotted_b(40)
    assert misplaced(classes, VERSION_1.cluster(glyphs, DEFAULT_EPS, {})) == 20
    assert adjusted_rand_score(classes, clusters(glyphs)) == 1


def test_halves_found_on_a_sample_hold_for_the_whole_cluster(monkeypatch):
    glyphs, classes = with_dotted_b(120)
    monkeypatch.setattr(halves, "EXAMINED", 50)
    assert adjusted_rand_score(classes, clusters(glyphs)) == 1


def test_halves_that_never_share_a_page_are_taken_for_two_scans():
    glyphs, classes = with_dotted_b(40)
    for pages, count in ((np.arange(len(glyphs)) % 2, 12), (classes == 0, 11)):
        places = unplaced(len(glyphs))
        places["page"] = pages
        assert clusters(replace(glyphs, places=places)).max() + 1 == count


def test_two_weights_of_a_letter_stay_together():
    glyphs, classes = printed(TEXT * 2, 60)
    both = Glyphs.join([worn(glyphs, threshold) for threshold in (110, 150)])
    assert adjusted_rand_score(np.tile(classes, 2), clusters(both)) == 1


def test_a_larger_eps_joins_the_halves_again():
    glyphs, classes = with_dotted_b(40)
    counts = [METHOD.cluster(glyphs, eps, {}).max() + 1 for eps in np.geomspace(0.09, 9, 20)]
    assert counts[0] == len(set(classes))
    assert counts == sorted(counts, reverse=True)
    assert counts[-1] == 1


def test_the_place_on_the_line_parts_a_comma_from_an_apostrophe():
    line = [(letter, 30, 0) for letter in "aekmrstw"] + [(",", 30, -3), (",", 30, 15)]
    glyphs, classes = set_in_lines([line] * 8), np.tile(np.arange(10), 8)
    assert adjusted_rand_score(classes, clusters(glyphs)) == 1
    assert misplaced(classes, clusters(Glyphs.pack(list(glyphs)))) == 8


def test_size_counts_against_the_type_of_the_line():
    """A large w among small letters is a capital. Large letters in a line of their own are not."""
    small = [(letter, 30, 0) for letter in "aekmrstw"] + [("w", 42, 0)]
    large = [(letter, 42, 0) for letter in "aekmrst"]
    classes = np.array([*range(9)] * 8 + [*range(7)] * 4)
    assert adjusted_rand_score(classes, clusters(set_in_lines([small] * 8 + [large] * 4))) == 1


def test_the_cut_drops_for_hundreds_of_similar_shapes():
    random = np.random.default_rng(0)
    shapes = np.full((200, 44, 44), 255, np.uint8)
    shapes[:, 2:42:9] = shapes[:, 3:42:9] = shapes[:, :, 2:42:9] = shapes[:, :, 3:42:9] = 0
    for shape in shapes:
        for y, x in 4 + 9 * np.transpose(np.divmod(random.choice(16, 6, replace=False), 4)):
            shape[y : y + 7, x : x + 7] = 0
    classes = np.unique(shapes, axis=0, return_inverse=True)[1].repeat(4)
    glyphs = worn(Glyphs.pack(list(shapes.repeat(4, axis=0))))
    assert score(classes, METHOD.cluster(glyphs, DEFAULT_EPS, {"growth": 1})).ari < 0.8
    assert score(classes, clusters(glyphs)).ari > 0.97


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_folder_of_both_polarities(share):
    glyphs, classes = printed(TEXT + ".l" * 8)
    inverted = np.random.default_rng(0).random(len(glyphs)) < share
    mixed = [~image if flip else image for image, flip in zip(glyphs, inverted, strict=True)]
    assert adjusted_rand_score(classes, clusters(Glyphs.pack(mixed))) == 1


def test_version_1_is_plain_average_linkage():
    glyphs, _ = with_dotted_b(40)
    tree = VERSION_1.tree_of(METHOD.prepared(glyphs), len(glyphs), np.inf, {})
    expected = linkage(shape_vectors(glyphs, line_weight=0), "average", "sqeuclidean")
    assert np.allclose(np.sort(tree.heights), expected[:, 2], atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_a_chain_keeps_the_height_at_which_any_two_glyphs_merge(seed):
    random = np.random.default_rng(seed)
    merges = linkage(random.integers(9, size=(40, 2)), "average")
    chain = Chain.of(MergeTree.from_linkage(merges))
    assert sorted(chain.glyphs) == list(range(40))
    left, right, heights = chain.among(np.sort(random.choice(40, 15, replace=False)))
    assert np.array_equal(heights, squareform(cophenet(merges))[left, right])


@pytest.mark.parametrize("case", ["accents-merge", "many-shapes"])
def test_clean_print_of_similar_shapes(shared, case):
    glyphs, classes = real(shared, f"../cases/{case}")
    assert score(classes, clusters(glyphs)).ari >= 0.98


def test_few_glyphs_are_misplaced_in_real_print(shared):
    sets = [real(shared, name) for name in [*PAGES, *(f"boxed/{name}" for name in BOXED)]]
    found = [(classes, clusters(glyphs)) for glyphs, classes in sets]
    assert np.mean([misplaced(*pair) / len(pair[0]) for pair in found]) < 0.013
    assert np.mean([each.max() + 1 for _, each in found]) <= 125


def test_version_1_scores_as_it_did_when_it_was_released(shared):
    released = {
        "size_weight": 0.31529147943381575,
        "likeness": 0.10803559615711925,
        "variation": 0.004046234676397316,
        "adaptation": 0.41401675949301964,
        "speck_detail": 0.25606660006944315,
    }
    glyphs, classes = real(shared, "p1020096")
    assert round(score(classes, VERSION_1.cluster(glyphs, 0.073483, released)).ari, 6) == 0.951524
