from dataclasses import replace

import numpy as np
import pytest

from clustering.glyphs import NOWHERE, Glyphs, unplaced
from clustering.pages.box_lines import on_lines

# How far each character reaches above and below the baseline.
REACH = {"a": (20, 0), "d": (29, 0), "p": (20, 9), ",": (4, 6), ".": (4, 0), "'": (29, -19)}
TEXT = "dada pad, add a 'pa' daap. adda pada, dad"


def boxed(boxes):
    places = unplaced(len(boxes))
    places["page"], places["box"] = 0, boxes
    images = [
        np.zeros((bottom - top, right - left), np.uint8) for left, top, right, bottom in boxes
    ]
    return Glyphs.pack(images, places=places)


def typeset(slope=0.0, columns=1):
    """Six lines to a column, and each glyph's true line, baseline and word start."""
    boxes, truth = [], []
    for line in range(6 * columns):
        for position, character in enumerate(TEXT):
            if character != " ":
                left = 18 * position + 900 * (line // 6)
                y = 100 + 42 * (line % 6) + round(slope * left)
                above, below = REACH[character]
                boxes.append((left, y - above, left + 15, y + below))
                truth.append((line, above, f" {TEXT}"[position] == " "))
    return boxed(boxes), *np.transpose(truth)


@pytest.mark.parametrize("slope", [0, 0.03, -0.03])
@pytest.mark.parametrize("columns", [1, 2])
def test_finds_lines_baselines_and_words(slope, columns):
    glyphs, lines, baselines, word_starts = typeset(slope, columns)
    places = on_lines(glyphs).places
    assert np.array_equal(places["line"], lines)
    assert np.allclose(places["baseline"], baselines, atol=1.5)
    assert np.array_equal(places["starts_word"], word_starts)


def test_the_order_of_the_boxes_does_not_move_a_baseline():
    glyphs, _, baselines, _ = typeset()
    order = np.random.default_rng(0).permutation(len(glyphs))
    assert np.allclose(on_lines(glyphs.take(order)).places["baseline"], baselines[order])


def test_known_lines_stay_and_get_baselines():
    glyphs, lines, baselines, _ = typeset()
    glyphs.places["line"] = 9 - lines
    places = on_lines(glyphs).places
    assert np.array_equal(places["line"], 9 - lines)
    assert np.allclose(places["baseline"], baselines)


def test_a_baseline_is_in_the_pixels_of_its_picture():
    glyphs, _, baselines, _ = typeset()
    doubled = Glyphs.pack([image.repeat(2, 0) for image in glyphs], places=glyphs.places)
    assert np.allclose(on_lines(doubled).places["baseline"], 2 * baselines)


def test_a_packed_sheet_has_no_baselines():
    heights = np.random.default_rng(0).integers(20, 40, (5, 30))
    boxes = [(20 * x, 50 * y, 20 * x + 15, 50 * y + h) for (y, x), h in np.ndenumerate(heights)]
    assert np.isnan(on_lines(boxed(boxes)).places["baseline"]).all()


@pytest.mark.filterwarnings("error")
def test_one_box_and_glyphs_from_no_page():
    one = boxed([(5, 5, 20, 30)])
    places = on_lines(Glyphs.join([one, replace(one, places=unplaced(1))])).places
    assert places["line"].tolist() == [0, NOWHERE]
    assert np.isnan(places["baseline"]).all()
