import numpy as np
import pytest

from clustering.glyphs import Glyphs
from clustering.methods.params import choose_params
from clustering.naming.labelled import load_labelled
from clustering.naming.matching import match
from scans import CHANGES, PAGES, changed, printed, real, worn

LETTERS = "aekmorstwAB"


@pytest.fixture(scope="module")
def known():
    return printed(LETTERS * 8)


def test_names_seen_letters_and_no_others(known):
    new, classes = printed(LETTERS + "Zg4O", seed=1)
    assert match(*known, new).tolist() == [*classes[:-4], -1, -1, -1, -1]


@pytest.mark.parametrize("text", [LETTERS, "k", "e"])
@pytest.mark.parametrize("change", CHANGES)
def test_another_kind_of_scan(known, change, text):
    new, classes = printed(text, seed=1)
    assert np.array_equal(match(*known, changed(new, change)), classes)


def test_a_slightly_different_resolution(known):
    new, classes = printed(LETTERS, size=39)
    assert np.array_equal(match(*known, new), classes)


def test_one_capital_is_not_a_small_letter_at_another_resolution(known):
    assert match(*known, printed("O")[0]).tolist() == [-1]


def test_one_known_glyph():
    assert match(*printed("a"), printed("ak", seed=1)[0]).tolist() == [ord("a"), -1]


def test_blanks_match_only_blanks(known):
    glyphs, classes = known
    blank = Glyphs.pack([np.full((9, 9), 255, np.uint8)])
    assert match(glyphs, classes, blank).tolist() == [-1]
    assert match(Glyphs.join([glyphs, blank]), np.append(classes, 0), blank).tolist() == [0]
    assert match(blank, np.array([0]), Glyphs.join([blank, printed("a")[0]])).tolist() == [0, -1]


def test_nothing_known_or_nothing_new(known):
    assert match(*printed(""), printed("ab")[0]).tolist() == [-1, -1]
    assert match(*known, Glyphs.pack([])).tolist() == []


def rates(glyphs, classes, known_count, seed):
    """The shares of seen glyphs that are named rightly, and of the others that are not named."""
    old, new = np.split(np.random.default_rng(seed).permutation(len(glyphs)), [known_count])
    found = match(glyphs.take(old), classes[old], glyphs.take(new))
    seen = np.isin(classes[new], classes[old])
    return (found == classes[new])[seen].mean(), (found == -1)[~seen].mean()


def test_sus(shared):
    named, refused = np.mean([rates(*real(shared, "sus"), 5000, seed) for seed in range(6)], 0)
    assert named >= 0.99
    assert refused >= 0.85


def test_fraktur_pages(shared):
    named, refused = np.mean([rates(*real(shared, page), 600, 0) for page in PAGES], 0)
    assert named >= 0.95
    assert refused >= 0.75


def test_a_detail_that_one_glyph_hides_shows_in_many():
    known, names = printed(LETTERS * 8 + "B" * 100, 40)
    new, classes = printed(LETTERS * 4 + "B" * 40, 40, seed=1)
    images = [image.copy() for image in new]
    for image in images[-40:]:
        image[18:23, 8:13] = 0
    known = worn(known)
    assert match(known, names, worn(Glyphs.pack(images[:45])))[-1] == ord("B")
    assert match(known, names, worn(Glyphs.pack(images))).tolist() == [*classes[:-40], *[-1] * 40]


def test_new_glyphs_of_both_polarities(known):
    new, classes = printed(LETTERS * 4, seed=1)
    mixed = [~image if number % 2 else image for number, image in enumerate(new)]
    assert np.array_equal(match(*known, Glyphs.pack(mixed)), classes)


def test_the_reach_follows_the_tuned_eps(known):
    new, classes = printed(LETTERS)
    new = worn(new, 170)
    usual, strict = (match(worn(known[0]), known[1], new, choose_params(eps=e)) for e in (None, 0))
    assert (strict == classes).sum() < (usual == classes).sum()


def test_another_book_in_a_similar_type(shared):
    known, new = (
        load_labelled(shared / f"data/fraktur/{name}.tif")
        for name in ("paakierkegaardske", "enteneller")
    )
    texts, classes = np.unique(known.labels, return_inverse=True)
    found = match(known.glyphs, classes, new.glyphs)
    right = (texts[found] == new.labels)[found >= 0]
    assert right.sum() > 9500
    assert (~right).sum() < 39
