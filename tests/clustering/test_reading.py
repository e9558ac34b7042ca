"""The parts of the reader, against plain ways of computing the same."""

import itertools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.distance import cdist

from clustering.naming.reading.context import (
    ORDER,
    START,
    count_sequences,
    followed_by,
    surprise,
)
from clustering.naming.reading.decoding import cheapest_ways
from clustering.naming.reading.direction import reordered
from clustering.naming.reading.settings import ReadingSettings
from clustering.naming.reading.sorts import Sorts
from clustering.naming.typed.passages import match_by_text
from clustering.pages.cutting import cut_pieces
from clustering.pages.pieces import as_runs
from clustering.pages.strips import HEIGHT, INK, Strip
from clustering.shapes.on_line import Projection, describe
from driving import ROOT

seeds = st.integers(0, 2**32 - 1)


def blotted(seed):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).random((HEIGHT, 90)), 2)
    return np.where(noise > 0.53, 255, 0).astype(np.uint8)


def pieces_of(ink, thickest=0.5):
    return cut_pieces([Strip(ink, np.zeros((2, 2)), np.ones(2), 0)], thickest, 0.08)


@given(seeds)
def test_pieces_hold_all_the_ink_once_and_uncut_ones_are_the_components(seed):
    ink = blotted(seed)
    pieces = pieces_of(ink)
    whole = pieces.glyphs(as_runs([0], [len(pieces.table)]))
    left, top, right, bottom = whole.places["box"][0]
    assert np.array_equal(~whole[0], ink[top:bottom, left:right])
    assert pieces.table["ink"].sum() == pytest.approx(ink.sum() / 255)
    assert len(pieces_of(ink, thickest=0).table) == ndimage.label(ink >= INK, np.ones((3, 3)))[1]


@given(seeds, st.integers(1, 30))
def test_a_description_does_not_depend_on_the_place_along_the_line(seed, shift):
    ink = blotted(seed)
    one, other = (pieces_of(each, 0) for each in (ink, np.pad(ink, ((0, 0), (shift, 0)))))
    described = [describe(each.glyphs(as_runs([0], [len(each.table)]))) for each in (one, other)]
    assert np.array_equal(*described)
    assert np.isfinite(describe(one.glyphs(one.runs()))).all()


@given(seeds)
def test_distances_to_sorts_equal_scipys(seed):
    rng = np.random.default_rng(seed)
    points, shapes = (rng.normal(size=(count, 5)).astype("f") for count in (600, 12))
    same = Projection(np.zeros(5, "f"), np.eye(5, dtype="f"))
    sorts = Sorts(same, shapes, np.arange(12) // 3, np.zeros(12, "f"), 4)
    expected = cdist(points, shapes).reshape(600, 4, 3).min(2).clip(0.1)
    assert np.allclose(sorts.distances(points), expected, atol=1e-3)


def test_chances_after_a_history_add_up_and_favour_what_was_seen():
    table = count_sequences(np.array([1, 2, 3, 1, 2, 3, 4, 2, 5] * 3))
    history = followed_by(followed_by(START, 1), 2)
    chances = np.exp([-surprise(table, history, symbol, ORDER) for symbol in range(100)])
    assert chances.sum() == pytest.approx(1, abs=0.02)
    assert chances.argsort()[-2:].tolist() == [5, 3]


@given(seeds)
def test_the_cheapest_way_is_the_best_of_all_ways(seed):
    rng = np.random.default_rng(seed)
    firsts, ends = np.array(
        [(a, b) for a in range(4) for b in range(a + 1, min(a + 3, 5))], "i4"
    ).T.copy()
    costs, skips = rng.uniform(-1, 2, len(firsts)), rng.uniform(0, 2, 4)

    def total(chosen):
        covered = [piece for k in chosen for piece in range(firsts[k], ends[k])]
        is_way = len(covered) == len(set(covered))
        return costs[list(chosen)].sum() + np.delete(skips, covered).sum() if is_way else np.inf

    plain = (
        np.zeros((len(firsts), 2)),
        0 * firsts,
        costs,
        skips,
        np.zeros((2, 2)),
        np.array([50.0]),
        1.0,
    )
    table = count_sequences(np.zeros(0))
    chosen, _ = cheapest_ways(np.array([0, 4]), firsts, ends, *plain, table, 0.0)
    ways = (way for size in range(5) for way in itertools.combinations(range(len(firsts)), size))
    assert total(chosen) == pytest.approx(min(map(total, ways)))


@pytest.mark.parametrize(
    ("logical", "visual"),
    [("ab 12", "ab 12"), ("אב 12 ג.", ".ג 12 בא"), ("abc אב ג def", "abc ג בא def")],
)
def test_reordering_works_both_ways(logical, visual):
    assert "".join(reordered(logical)) == visual
    assert "".join(reordered(visual)) == logical


def test_lines_are_found_in_a_paragraph_despite_misreadings():
    text = "the quick brown fox jumps over the lazy dog and runs far away from the farm"
    readings = {0: "ouer the lazv dog and", 1: "zzzz xxxx", 2: "the qnick brown fox jurnps"}
    expected = {0: "over the lazy dog and", 2: "the quick brown fox jumps"}
    assert match_by_text(readings, text) == expected


def test_a_page_number_is_paired_by_its_place():
    text = "17\nthe quick brown fox\njumps over the dog\nEND"
    readings = {0: "l?", 1: "the quick brown fox", 2: "jumps over the dog", 3: "???", 4: "???"}
    assert match_by_text(readings, text) == {0: "17", 1: readings[1], 2: readings[2]}


def test_the_shipped_settings_are_those_of_the_study():
    tuned = json.loads((ROOT / "studies/reading/params.json").read_text())["reading"]
    assert ReadingSettings()._asdict() == pytest.approx(tuned, rel=0.005)
