import numpy as np
import pytest

from browser import ResultPage
from clustering.files.labels import read_labels
from clustering.glyphs import Glyphs
from clustering.results.page import render_page
from clustering.results.sorting import Cluster, Sorting

SIZES = (4, 3, 2, 1, 1)


def make_sorting(sizes=SIZES, *, files=None, images=None, names=None, **details):
    """Glyphs 0.png, 1.png and so on, in order, in clusters of these sizes."""
    count = sum(sizes)
    images = images or list(np.random.default_rng(0).integers(0, 256, (count, 7, 5), np.uint8))
    names = names or [f"cluster-{number + 1}" for number in range(len(sizes))]
    members = np.split(np.arange(count), np.cumsum(sizes))
    return Sorting(
        Glyphs.pack(images, files or [f"{index}.png" for index in range(count)]),
        [Cluster(name, glyphs) for name, glyphs in zip(names, members, strict=False)],
        **{"summary": [], **details},
    )


@pytest.fixture
def show(page, tmp_path):
    """Opens the page of a sorting. A script error or a request fails the test."""
    problems = []
    page.set_default_timeout(15_000)
    page.on("pageerror", problems.append)
    page.on("request", lambda sent: sent.url.startswith("file:") or problems.append(sent.url))

    def show(*args, **kwargs):
        path = tmp_path / "result.html"
        path.write_text(render_page(make_sorting(*args, **kwargs)), encoding="utf-8")
        return ResultPage(page, path)

    yield show
    assert not problems


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def names(result):
    return " ".join(result.labels().values()).replace("cluster-", "#")


def files_in(section):
    return section.locator(".glyph").evaluate_all("tiles => tiles.map(tile => tile.title)")


def test_the_same_sorting_gives_the_same_page():
    assert render_page(make_sorting()) == render_page(make_sorting())


def test_shows_clusters_between_rules_then_single_glyphs(show, page):
    result = show(summary=["ARI 0.9"], skipped=["bad.png: truncated"])
    assert files_in(result.cluster(1)) == ["4.png", "5.png", "6.png"]
    assert "3 glyphs" in result.cluster(1).inner_text()
    assert files_in(page.locator("section").last) == ["9.png", "10.png"]
    assert page.locator("section + hr + section").count() == page.locator("hr").count() == 3
    assert page.get_by_text("ARI 0.9").is_visible()
    page.get_by_text("1 unreadable file skipped").click()
    assert page.get_by_text("bad.png: truncated").is_visible()


def test_pictures_are_right_and_enlarged_beside_a_whole_page(show):
    glyph = np.array([[0, 255, 17], [136, 34, 255]], np.uint8)
    scan = np.random.default_rng(0).integers(0, 256, (3701, 2703), np.uint8)
    images = [scan, np.zeros((1, 5000), np.uint8), glyph, glyph, glyph]
    assert len(render_page(make_sorting([5], images=images))) < 60_000

    result = show([5], images=images)
    canvas = result.glyph("2.png").locator("canvas")
    rgba = canvas.evaluate("canvas => [...canvas.getContext('2d').getImageData(0, 0, 3, 2).data]")
    assert rgba[::4] == glyph.ravel().tolist()
    assert canvas.bounding_box()["width"] > 3
    assert result.glyph("0.png").locator("canvas").bounding_box()["height"] < 50


def test_a_whole_set_is_labelled_from_the_keyboard(show, page):
    result = show()
    press(page, "a Enter b Enter a Enter x y Enter b Enter")
    assert page.locator("section.cluster").count() == 2
    assert page.get_by_text("11 of 11 named").is_visible()
    with page.expect_download() as download:
        press(page, "Control+s")
    assert download.value.path().read_bytes().startswith(b"\xef\xbb\xbfFilename,Cluster\r\n0.png,a")
    assert names(result) == "a a a a b b b a a xy b"


def test_glyphs_are_selected_moved_and_dropped_from_the_keyboard(show, page):
    result = show()
    press(page, "a ArrowDown ArrowRight Shift+ArrowRight Shift+ArrowRight Shift+ArrowLeft n Enter")
    press(page, "Tab Tab Space End Space Delete")
    assert files_in(page.locator("section.dropped")) == ["4.png", "6.png"]
    assert names(result) == "a n n a #2 #3 #3 #4 #5"


def test_escape_discards_typing_then_leads_to_the_toolbar(show, page):
    result = show()
    press(page, "x Escape ArrowDown Control+a y Escape Escape Escape")
    assert page.evaluate("document.activeElement.id") == "show"
    assert names(result) == "#1 #1 #1 #1 #2 #2 #2 #3 #3 #4 #5"


def test_the_mouse_moves_a_range_and_brings_back_a_dropped_glyph(show):
    result = show()
    result.glyph("0.png").click()
    result.glyph("2.png").click(modifiers=["Shift"])
    result.cluster(2).get_by_role("button", name="Move here").click()
    assert files_in(result.cluster(1)) == ["7.png", "8.png", "0.png", "1.png", "2.png"]
    result.drop(["9.png", "10.png"])
    result.move(["9.png"], "z")
    assert names(result) == "#3 #3 #3 #1 #2 #2 #2 #3 #3 z"


def test_leaving_a_name_field_keeps_the_name(show, page):
    result = show()
    press(page, "a")
    assert names(result).startswith("a a a a #2")


def test_edits_survive_a_reload_and_can_still_be_undone(show, page):
    result = show()
    before = names(result)
    result.rename(0, "a")
    result.rename(1, "a")
    result.move(["0.png"], "b")
    result.drop(["10.png"])
    result.reload()
    assert names(result) == "b a a a a a a #3 #3 #4"
    press(page, "Control+z " * 5)
    assert names(result) == before
    press(page, "Control+Shift+z")
    result.reload()
    assert names(result) == "a a a a #2 #2 #2 #3 #3 #4 #5"


def test_another_result_at_the_same_path_starts_clean(show):
    show().rename(0, "a")
    assert "a" not in names(show(images=[np.zeros((7, 5), np.uint8)] * sum(SIZES)))
    assert "a" in names(show(summary=["Only the summary differs"]))


def test_two_tabs_keep_each_others_edits(show, page, tmp_path):
    first = show()
    second = ResultPage(page.context.new_page(), tmp_path / "result.html")
    second.rename(0, "a")
    page.get_by_text("4 of 11 named").wait_for()
    first.rename(1, "b")
    first.reload()
    assert names(first).startswith("a a a a b b b")


@pytest.mark.parametrize("method", ["getItem", "setItem"])
def test_says_so_when_storage_fails(show, page, method):
    page.add_init_script(f"Storage.prototype.{method} = () => {{ throw new Error('refused') }}")
    result = show()
    if method == "setItem":
        result.rename(0, "a")
        assert names(result).startswith("a a a a")
    assert "cannot store" in page.get_by_role("alert").inner_text()


def test_awkward_text_stays_text_and_distinct(show, page):
    texts = ["<script>.png", "</script>", "<!--", "__proto__", "{script}", "NA", "01", "1", ","]
    texts += ['"', "a", "A", "ſ 𝔄", "'", "a;b", "=1+1", "'=1+1", "-", "@x", "\tx"]  # noqa: RUF001
    guarded = [*texts[:-5], *(f"'{text}" for text in texts[-5:])]
    result = show([1] * len(texts), files=texts, labels=texts, summary=["</script><b>x"])
    assert result.labels() == dict(zip(guarded, guarded, strict=True))
    assert read_labels(result.download(), texts) == texts
    assert page.get_by_text("</script><b>x").is_visible()


def test_typed_names_stay_distinct(show):
    result = show()
    for place, name in enumerate(["__proto__", "<i>", "<I>"]):
        result.rename(place, name)
    result.move(["9.png"], "=1+1")
    result.reload()
    assert names(result) == "__proto__ " * 4 + "<i> " * 3 + "<I> <I> '=1+1 #5"


LABELS = ["c", "e", "e", None, "e", "e", "e", None, None, "x", None]


def test_labels_name_the_clusters_and_all_reach_the_download(show, page):
    result = show(labels=LABELS)
    assert names(result) == "c e e e e e e #3 #3 x #5"
    assert "mixed: 1" in result.cluster(0).inner_text()
    assert files_in(result.cluster(0))[0] == "0.png: c"
    assert "split: 3" in result.cluster(1).inner_text()
    for choice, sections in {"mixed": 1, "split": 2, "unnamed": 2, "singles": 1}.items():
        page.locator("#show").select_option(choice)
        assert page.locator("section").count() == sections


def test_renaming_spares_other_labels_and_other_clusters(show, page):
    result = show(labels=LABELS)
    press(page, "o Enter")
    assert names(result).startswith("c o o o e e e")
    press(page, "Control+z o Control+Enter")
    assert names(result).startswith("c o o o o o o")
    result.move(["0.png"], "o")
    assert "mixed" not in result.cluster(0).inner_text()


def test_given_names_stay_and_generated_ones_avoid_labels(show):
    labels = ["x", None, "cluster-3", None, None, None]
    result = show([2, 2, 2], names=["a", "cluster-2", "cluster-3"], labels=labels)
    assert names(result) == "x a #3 #3 #3-new #3-new"


def test_a_large_result_is_drawn_only_where_one_looks(show, page):
    result = show([2000, *[2] * 1000, *[1] * 2000])
    assert page.locator(".glyph").count() < 500
    assert result.glyph("1999.png").count() == 1
    assert result.glyph("300.png").count() == 0
    result.cluster(0).locator(".more").click()
    assert result.glyph("300.png").count() == 1

    result.rename(0, "a")
    result.rename(1000, "z")
    press(page, "End y Enter")
    labels = result.labels()
    assert [labels[f"{index}.png"] for index in (1000, 3999, 5999)] == ["a", "z", "y"]


def test_fits_a_narrow_screen(show, page):
    page.set_viewport_size({"width": 320, "height": 640})
    show([40, 2], labels=["long " * 30] * 41 + ["x"], summary=["x" * 200]).glyph("0.png").click()
    for part in ("html", "main"):
        assert page.locator(part).evaluate("box => box.scrollWidth <= box.clientWidth")
