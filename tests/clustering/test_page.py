"""The page's clusters: naming, selecting and moving."""

import numpy as np
import pytest

from browser import files_in
from clustering.naming.given import read_names
from clustering.results.page.render import render_page
from sortings import make_sorting


def test_the_same_sorting_gives_the_same_page(tmp_path):
    assert render_page(make_sorting(), tmp_path) == render_page(make_sorting(), tmp_path)


def test_shows_clusters_between_rules_then_single_glyphs(show, page):
    result = show(summary=["ARI 0.9"], skipped=["bad.png: truncated"])
    assert files_in(result.cluster(1)) == ["4.png", "5.png", "6.png"]
    assert "3 glyphs" in result.cluster(1).inner_text()
    assert files_in(page.locator("section").last) == ["9.png", "10.png"]
    assert page.locator("section + hr + section").count() == page.locator("hr").count() == 3
    assert page.get_by_text("ARI 0.9").is_visible()
    page.get_by_text("1 unreadable file skipped").click()
    assert page.get_by_text("bad.png: truncated").is_visible()


def test_pictures_have_full_contrast_and_are_enlarged_beside_a_whole_page(show, tmp_path):
    glyph = np.array([[100, 200, 100], [140, 100, 200]], np.uint8)
    scan = np.random.default_rng(0).integers(0, 256, (3701, 2703), np.uint8)
    images = [scan, np.zeros((1, 5000), np.uint8), glyph, glyph, glyph]
    assert len(render_page(make_sorting([5], images=images), tmp_path)) < 100_000

    result = show([5], images=images)
    canvas = result.glyph("2.png").locator("canvas")
    rgba = canvas.evaluate("canvas => [...canvas.getContext('2d').getImageData(0, 0, 3, 2).data]")
    assert rgba[3::4] == pytest.approx([255, 0, 255, 140, 255, 0], abs=9)
    assert canvas.bounding_box()["width"] > 3
    assert result.glyph("0.png").locator("canvas").bounding_box()["height"] < 50


def test_a_whole_set_is_labelled_from_the_keyboard(show, page):
    result = show()
    result.press("a Enter b Enter a Enter x y Enter b Enter")
    assert page.locator("section.cluster").count() == 2
    assert page.get_by_text("11 of 11 named").is_visible()
    with page.expect_download() as download:
        result.press("Control+s")
    assert download.value.path().read_bytes().startswith(b"\xef\xbb\xbfFilename,Cluster,")
    assert result.names() == "a a a a b b b a a xy b"


def test_glyphs_are_selected_moved_and_dropped_from_the_keyboard(show, page):
    result = show()
    result.press("a ArrowDown ArrowRight Shift+ArrowRight Shift+ArrowRight Shift+ArrowLeft n Enter")
    result.press("Tab Tab Space End Space Delete")
    assert files_in(page.locator("section.marked")) == ["4.png: dropped", "6.png: dropped"]
    assert result.names() == "a n n a (dropped) #2 (dropped) #3 #3 #4 #5"


def test_escape_discards_typing_then_leads_to_the_toolbar(show, page):
    result = show()
    result.press("x Escape ArrowDown Control+a y Escape Escape Escape")
    assert page.evaluate("document.activeElement.id") == "show"
    assert result.names() == "#1 #1 #1 #1 #2 #2 #2 #3 #3 #4 #5"


def test_the_mouse_moves_a_range_and_brings_back_a_dropped_glyph(show):
    result = show()
    result.glyph("0.png").click()
    result.glyph("2.png").click(modifiers=["Shift"])
    result.cluster(2).get_by_role("button", name="Move here").click()
    assert files_in(result.cluster(1)) == ["7.png", "8.png", "0.png", "1.png", "2.png"]
    result.drop(["9.png", "10.png"])
    result.move(["9.png"], "z")
    assert result.names() == "#3 #3 #3 #1 #2 #2 #2 #3 #3 z (dropped)"


def test_leaving_a_name_field_keeps_the_name(show, page):
    result = show()
    result.press("a")
    assert result.names().startswith("a a a a #2")


def test_awkward_text_stays_text_and_distinct(show, page):
    texts = ["<script>.png", "</script>", "<!--", "__proto__", "{script}", "NA", "01", "1", ","]
    texts += ['"', "a", "A", "ſ 𝔄", "'", "a;b", "=1+1", "'=1+1", "-", "@x", "\tx"]  # noqa: RUF001
    guarded = [f"'{text}" if text in ["01", *texts[-5:]] else text for text in texts]
    result = show([1] * len(texts), files=texts, labels=texts, summary=["</script><b>x"])
    assert result.labels() == dict(zip(guarded, guarded, strict=True))
    assert read_names(result.download(), texts).names.labels() == texts
    assert page.get_by_text("</script><b>x").is_visible()


def test_typed_names_stay_distinct(show):
    result = show()
    for place, name in enumerate(["__proto__", "<i>", "<I>"]):
        result.rename(place, name)
    result.move(["9.png"], "=1+1")
    result.reload()
    assert result.names() == "__proto__ " * 4 + "<i> " * 3 + "<I> <I> '=1+1 #5"


LABELS = ["c", "e", "e", None, "e", "e", "e", None, None, "x", None]


def test_labels_name_the_clusters_and_all_reach_the_download(show, page):
    result = show(labels=LABELS)
    assert result.names() == "c e e e? e e e #3 #3 x #5"
    # The cluster without a name comes first.
    assert "mixed: 1" in result.cluster(1).inner_text()
    assert files_in(result.cluster(1))[0] == "0.png: c"
    assert "split: 3" in result.cluster(2).inner_text()
    for choice, sections in {"mixed": 1, "split": 2, "unnamed": 3, "singles": 1}.items():
        result.view(choice)
        assert page.locator("section").count() == sections


def test_a_large_result_is_drawn_only_where_one_looks(show, page):
    result = show([2000, *[2] * 1000, *[1] * 2000])
    assert page.locator(".glyph").count() < 500
    assert result.glyph("1999.png").count() == 1
    assert result.glyph("300.png").count() == 0
    result.cluster(0).locator(".more").click()
    assert result.glyph("300.png").count() == 1

    result.rename(0, "a")
    result.rename(399, "z")
    assert page.evaluate("document.activeElement.placeholder") == "cluster-401"
    result.view("singles")
    result.glyph("5999.png").click()
    result.press("y Enter")
    labels = result.labels()
    assert [labels[f"{index}.png"] for index in (1000, 2797, 5999)] == ["a", "z", "y"]


def test_fits_a_narrow_screen(show, page):
    page.set_viewport_size({"width": 320, "height": 640})
    show([40, 2], labels=["long " * 30] * 41 + ["x"], summary=["x" * 200]).glyph("0.png").click()
    for part in ("html", "main"):
        assert page.locator(part).evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_name_reaches_every_glyph_of_its_cluster_and_ctrl_enter_spares_other_labels(show):
    result = show([4, 3], labels=LABELS[:7], suggested=list("xxxxxxx"))
    result.press("o Enter")
    assert result.status.startswith("Named 4 glyphs as “o”. 1 of them had another label")
    assert result.names() == "o o o o e e e"
    result.press("Control+z o Control+Enter")
    assert result.names() == "c o o x? o o o"


def test_enter_confirms_a_suggestion_and_other_keys_do_not(show, page):
    result = show([3, 3, 1], suggested=list("aabcccd"))
    assert "suggested" in result.cluster(0).inner_text()
    result.press("Shift+Enter Tab Escape")
    assert page.get_by_text("0 of 7 named (0%), 7 suggested").is_visible()
    result.press("Enter Enter Enter")
    assert result.names() == "a a b? c c c d"
    assert page.get_by_text("6 of 7 named (85.7%), 1 suggested").is_visible()


def test_the_clusters_that_change_most_text_come_first_or_else_look_alikes_together(show, page):
    labels, means = [*"aaaaa", *[None] * 9], [[0, 0], [9, 9], [9, 8], [0, 1]]
    result = show(
        [5, 4, 3, 2], labels=labels, suggested=[*[None] * 5, *"bbbb", *[None] * 5], means=means
    )

    def firsts():
        return [files_in(result.cluster(place))[0] for place in range(4)]

    assert firsts() == ["9.png", "12.png", "5.png", "0.png"]
    page.locator("#order").select_option("alike")
    assert firsts() == ["0.png", "12.png", "5.png", "9.png"]


def test_a_split_name_leads_to_all_its_parts(show, page):
    result = show([3, 3, 1, 1, 1], labels=list("aaabbaaxx"))
    result.cluster(0).get_by_text("split: 2 more elsewhere").click()
    assert [files_in(section) for section in page.locator("section").all()] == [
        ["0.png", "1.png", "2.png"],
        ["5.png: a", "6.png: a"],
        ["7.png: x", "8.png: x"],
    ]


def test_a_name_can_be_cleared(show):
    result = show([2, 2], labels=list("aabb"))
    result.press("Backspace Enter")
    assert result.names() == "#1 #1 b b"
    assert result.rows()[0]["Source"] == "cluster"


def test_a_generated_title_is_no_name(show):
    result = show([2, 2])
    result.rename(0, "cluster-7")
    assert "is no name" in result.status
    assert result.names() == "#1 #1 #2 #2"


def test_tab_after_a_merging_name_keeps_the_place(show, page):
    show().press("a Enter a Tab")
    assert page.evaluate("document.activeElement.title") == "4.png"


@pytest.mark.parametrize("button", ["Drop", "Move here"])
def test_a_double_click_takes_one_glyph(show, page, button):
    result = show([9, 9])
    result.glyph("12.png").click()
    page.get_by_role("button", name=button).first.dblclick()
    assert result.names().count("#2") == 8


def test_delete_spares_a_selection_that_is_out_of_sight(show):
    result = show([3] * 30)
    result.glyph("0.png").click()
    result.cluster(20)
    result.press("Delete")
    assert "out of sight" in result.status
    result.cluster(20)
    result.glyph("60.png").click()
    result.press("Delete")
    assert [row["Filename"] for row in result.rows() if row["Source"]] == ["60.png"]


def test_rare_characters_are_pasted_spelled_composed_and_offered_again(show, page):
    result = show([1] * 6)
    page.evaluate(
        """const clipboardData = new DataTransfer(); clipboardData.setData("text", "ꝑ\\n");
        const paste = new ClipboardEvent("paste", {clipboardData, bubbles: true});
        document.activeElement.dispatchEvent(paste)"""
    )
    result.press("Enter")
    page.keyboard.type("U+A753\n")
    result.press("Alt+1 Enter e")
    page.keyboard.insert_text("\u0301")
    result.press("Enter u")
    page.locator("#palette").get_by_text("\u0364").click()
    result.press("Enter")
    assert result.names() == "ꝑ ꝓ ꝑ \xe9 u\u0364 #6"


def test_keys_belong_to_an_input_method_while_it_composes(show, page):
    result = show([1, 1])
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Dead"})
    keyboard.send("Input.imeSetComposition", {"text": "^", "selectionStart": 1, "selectionEnd": 1})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Escape"})
    keyboard.send("Input.insertText", {"text": "字"})
    result.press("Enter")
    assert result.names() == "字 #2"


def test_tiles_zoom(show, page):
    canvas = show().glyph("0.png").locator("canvas")
    before = canvas.bounding_box()["height"]
    page.locator("#zoom").fill("2")
    assert canvas.bounding_box()["height"] == pytest.approx(2 * before, abs=1)
