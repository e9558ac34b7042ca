"""The page's tools for a book: lines, marks, splitting, and runs too large to show whole."""

from pathlib import Path

import numpy as np
import pytest

from browser import ResultPage, files_in
from clustering.files.sources import Source
from clustering.glyphs import Glyphs
from clustering.methods.params import choose_params
from clustering.naming.given import read_names
from clustering.naming.names import Mark, Origin
from clustering.results.page import sample
from clustering.results.page.render import render_page
from clustering.results.reading import read_run
from clustering.results.sort import sort
from scans import printed
from sortings import make_sorting


def text_of(line):
    words = line.locator(".word").evaluate_all(
        "words => words.map(word => [...word.children].map(tile => tile.dataset.caption).join(''))"
    )
    return " ".join(words)


def test_the_chosen_glyph_is_shown_in_its_line_under_the_current_names(show, page):
    result, context = show(line=6), page.locator("#context")
    result.rename(0, "a")
    result.glyph("5.png").click()
    assert "page.png, line 1" in context.inner_text()
    assert text_of(context) == "aa aa ??"
    assert context.locator(".letter").nth(5).evaluate("tile => tile.matches('.current')")
    assert context.locator("canvas").count() == 6


def test_proofreading_corrects_a_glyph_or_its_cluster_doubtful_lines_first(show, page):
    result = show([4, 4], labels=[*"aaaa", *[None] * 4], suggested=list("xxxxcccc"), line=4)
    result.view("lines")
    lines = page.locator("section.line")
    result.glyph("5.png").click()
    assert [text_of(line) for line in lines.all()] == ["cc cc", "aa aa"]
    result.press("o Enter e Control+Enter")
    assert text_of(lines.first) == "eo ee"
    result.press("ArrowDown Shift+Delete Control+ArrowRight Control+ArrowLeft")
    assert result.names() == "(noise) (right) (left) a e o e e"


def test_one_key_splits_a_cluster(show):
    text = "c" * 40 + "e" * 12
    result = show([len(text)], images=list(printed(text)[0]))
    result.press("F2 c Enter e Enter")
    assert result.names() == " ".join(text)


def test_more_like_these_gathers_look_alikes_from_all_clusters(show, page):
    text = "n" * 40 + "u" * 10 + "oouk"
    result = show([50, 3, 1], images=list(printed(text)[0]))
    result.glyph("45.png").click()
    result.press("F4")
    assert page.locator("[aria-selected=true]").count() == 10
    assert files_in(page.locator("section"))[10] == "52.png"
    result.press("u Enter")
    assert result.names().split()[39:51] == ["#1", *"u" * 10, "#2"]


def test_copies_cannot_be_split(show):
    result = show([5], images=[np.eye(5, dtype=np.uint8) * 255] * 5)
    result.press("F2")
    assert "nothing to split" in result.status


@pytest.fixture
def large(tmp_path, monkeypatch):
    """Sorts 400 letters with a page that shows 40. Returns the letters."""
    monkeypatch.setattr(sample, "WHOLE", 100)
    monkeypatch.setattr(sample, "AS_EXAMPLES", 40)
    text = "k" * 150 + "o" * 150 + "w" * 60 + "." * 40
    glyphs = Glyphs.pack(list(printed(text)[0]), [f"{n}.png" for n in range(len(text))])

    def run(*options, k=None, **more):
        source = Source(glyphs, Path(), [None] * len(text))
        return sort(source, choose_params(*options, k=k), tmp_path, **more)

    return text, run


def test_a_name_reaches_the_glyphs_that_a_large_page_does_not_show(large, page, tmp_path):
    text, run = large
    run()
    result = ResultPage(page, tmp_path / "result.html")
    assert page.get_by_text("This page shows 40 of 400 glyphs").is_visible()
    result.press("k Enter o Enter w Enter ArrowDown Control+a Shift+Delete")
    assert page.get_by_text("360 of 360 named").is_visible()
    assert len(result.rows()) < 70
    names = read_run(tmp_path, result.download()).names
    assert names.labels() == [*text[:360], *[None] * 40]
    assert set(names.origins[:360]) == {Origin.CLUSTER}
    assert set(names.marks[360:]) == {Mark.NOISE}

    again = run(None, None, None, 0.001, labels=result.download()).run.names
    assert (again.labels(), again.marks.tolist()) == (names.labels(), names.marks.tolist())


def test_a_split_takes_along_the_look_alikes_that_are_not_shown(large, page, tmp_path):
    text, run = large
    run(None, "kmeans", k=1)
    result = ResultPage(page, tmp_path / "result.html")
    result.press("F2 x Enter y Enter")
    labels = read_run(tmp_path, result.download()).names.labels()
    assert set(labels) == {"x", "y"}
    assert len(set(zip(text[:300], labels, strict=False))) == 2


def test_firefox_splits_pastes_keeps_edits_and_downloads(firefox, tmp_path):
    text, path = "c" * 40 + "e" * 12 + "kk", tmp_path / "result.html"

    def show(sizes):
        sorting = make_sorting(sizes, images=list(printed(text)[0]), line=9)
        path.write_text(render_page(sorting, tmp_path), encoding="utf-8")
        firefox.open(path)
        return sorting.run.glyphs.names

    show([52, 2])
    firefox.press("F2 c Enter é Control+a Control+c Enter Tab Control+v Enter Delete")
    assert firefox.evaluate("document.querySelectorAll('#context canvas').length") == 9
    show([52, 2])
    assert "Restored 5 edits" in firefox.evaluate("document.querySelector('#status').textContent")
    files = show([30, 24])
    names = read_names(firefox.download(), files).names
    assert names.labels() == [*"c" * 40, *"é" * 13, None]
    assert names.marks[-1] == Mark.DROPPED
