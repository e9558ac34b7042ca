"""The page's edits in the browser: reloads, other tabs, and later results."""

import shutil

import numpy as np
import pytest

from browser import ResultPage

UNEDITED = "#1 #1 #1 #1 #2 #2 #2 #3 #3 #4 #5"


def test_edits_and_redo_survive_a_reload(show):
    result = show()
    result.rename(0, "a")
    result.rename(1, "a")
    result.move(["0.png"], "b")
    result.drop(["10.png"])
    result.reload()
    assert result.names() == "b a a a a a a #3 #3 #4 (dropped)"
    result.press("Control+z " * 5)
    assert result.names() == UNEDITED
    result.reload()
    result.press("Control+Shift+z")
    assert result.names() == "a a a a #2 #2 #2 #3 #3 #4 #5"


@pytest.mark.parametrize("seed", range(3))
def test_any_edits_are_replayed_undone_and_carried_over_exactly(show, seed):
    labels = [*"aab", None, *"cc", *[None] * 5]
    result = show(labels=labels, line=4)
    before = result.rows()
    moves = ["a Enter", "b Enter", "x Control+Enter", "ArrowDown", "ArrowRight", "Tab", "Delete"]
    moves += ["Space", "F2", "F4", "Control+a", "Enter", "Control+ArrowLeft", "Control+z"]
    result.press(" ".join(np.random.default_rng(seed).choice(moves, 40)))
    after = result.rows()
    assert after != before
    result.reload()
    assert result.rows() == after

    decided = [row for row in after if row["Source"].split(":")[0] not in ("", "suggested")]
    again = show([6, 5], labels=labels, line=4).rows()
    named = [row for row in decided if not row["Cluster"].startswith("cluster-")]
    assert all(row in again for row in named)
    result = show(labels=labels, line=4)
    result.press("Control+z " * 40)
    assert result.rows() == before


def test_after_a_reload_the_first_unnamed_cluster_is_in_sight(show, page):
    result = show([150] * 12)
    result.press(" ".join(f"{name} Enter" for name in "abcdefgh"))
    result.reload()
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    field, main = page.locator(":focus"), page.locator("main").bounding_box()
    assert field.get_attribute("placeholder") == "cluster-9"
    assert main["y"] <= field.bounding_box()["y"] < main["y"] + main["height"] - 30


def test_decisions_follow_their_glyphs_into_other_clusters(show):
    result = show()
    result.rename(0, "a")
    result.move(["4.png"], "b")
    result.drop(["10.png"])
    result = show([6, 6])
    assert "6 glyphs from the earlier result" in result.status
    assert result.names() == "a a a a b #1 #2 #2 #2 #2 (dropped) #2"
    result.rename(0, "c")
    assert result.names().startswith("c c c c b c #2")


def test_other_images_at_the_same_path_start_clean_and_lose_nothing(show):
    show().rename(0, "a")
    other = show(images=[np.zeros((7, 5), np.uint8)] * 11)
    assert "4 glyphs that this result does not show" in other.status
    assert other.names() == UNEDITED
    other.rename(1, "b")
    assert show().names() == "a a a a #2 #2 #2 #3 #3 #4 #5"


def test_edits_move_with_the_folder(show, page, tmp_path):
    show().rename(0, "a")
    moved = shutil.copy(tmp_path / "result.html", tmp_path / "moved.html")
    assert ResultPage(page, moved).names().startswith("a a a a")


def test_two_tabs_keep_each_others_edits(show, page, tmp_path):
    first = show()
    second = ResultPage(page.context.new_page(), tmp_path / "result.html")
    second.rename(0, "a")
    page.get_by_text("4 of 11 named").wait_for()
    first.rename(1, "b")
    first.reload()
    assert first.names().startswith("a a a a b b b")


@pytest.mark.parametrize("method", ["getItem", "setItem"])
def test_says_so_when_storage_fails(show, page, method):
    page.add_init_script(f"Storage.prototype.{method} = () => {{ throw new Error('refused') }}")
    result = show()
    if method == "setItem":
        result.rename(0, "a")
        assert result.names().startswith("a a a a")
    assert "cannot store" in page.get_by_role("alert").inner_text()
