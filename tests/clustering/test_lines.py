"""Finding lines, on pages whose lines are known because they are rendered here, and on scans."""

import subprocess
import sys
from typing import NamedTuple

import cv2
import numpy as np
import pytest
from lxml import etree
from PIL import Image, ImageDraw

from clustering.files.layout import Box, PageLayout, TextLine
from clustering.pages.lines import find_strips, is_page
from clustering.pages.strips import BASELINE, HEIGHT, INK, X_HEIGHT
from search.data.fonts import font

LATIN = (
    "the miller kept a quiet house by old stone bridge, and every morning his daughter carried "
    "water up from river. Nobody in village knew just why she sang; it was her own affair"
)
SCRIPTS = {
    "latin": LATIN,
    "capitals": LATIN.upper().replace(",", "").replace(";", ""),
    "greek": "ἄνθρωπος ἦλθεν εἰς τὴν πόλιν καὶ ᾤκει ἐκεῖ, οὗτος δὲ ἔφη ὅτι ᾧ θεῷ ὕδωρ φέρει ἡμῖν",
    "cyrillic": "мельник жил в тихом доме у моста, и каждое утро его дочь носила воду из реки",  # noqa: RUF001
    "hebrew": "הטוחן גר בבית שקט ליד הגשר הישן וכל בוקר בתו נשאה מים מן הנהר אל הכפר",
}


class Printed(NamedTuple):
    left: float
    right: float
    baseline: float
    ink: int  # pixels


class Page:
    def __init__(self, face="DejaVuSerif", size=36, words=LATIN, shape=(1000, 900), seed=0):
        self.image = Image.new("L", shape, 255)
        self.draw = ImageDraw.Draw(self.image)
        self.face, self.size, self.words = face, size, words.split()
        self.random = np.random.default_rng(seed)
        self.lines = []

    @property
    def grey(self):
        return np.array(self.image)

    def line(self, x, y, text, size=None):
        return self._note(y, [(x, text)], size or self.size)

    def column(self, x=80, y=100, width=840, lines=12, pitch=1.4, size=None, justified=False):
        size = size or self.size
        length = font(self.face, size).getlength
        for n in range(lines):
            words = []
            while length(" ".join([*words, word := self.random.choice(self.words)])) < width:
                words.append(word)
            space = (width - sum(map(length, words))) / max(1, len(words) - 1)
            steps = [length(word) + (space if justified else length(" ")) for word in words]
            starts = x + np.cumsum([0, *steps[:-1]])
            self._note(y + round(n * pitch * size), zip(starts, words, strict=True), size)
        return self

    def _note(self, y, words, size):
        band = Image.new("L", (self.image.width, 2 * size))
        above = 3 * size // 2
        for x, word in words:
            ImageDraw.Draw(band).text((x, above), word, 255, font(self.face, size), "ls")
        self.image.paste(0, (0, y - above), band)
        left, _, right, _ = band.getbbox()
        self.lines.append(Printed(left, right, y, int((np.array(band) >= 128).sum())))
        return self


def x_height(strip):
    return X_HEIGHT * np.hypot(*strip.down)


def check(page, grey=None, back=lambda points: points, ink=0.1, baseline=1.5, **options):
    """Each printed line is found once, in order, from end to end and with its own ink."""
    strips = find_strips(page.grey if grey is None else grey, **options)
    assert len(strips) == len(page.lines)
    for strip, line in zip(strips, page.lines, strict=True):
        assert strip.ink.shape[0] == HEIGHT and strip.ink.dtype == np.uint8
        spine = back(strip.spine)
        step = np.linalg.norm(spine[-1] - spine[0]) / strip.ink.shape[1]
        columns = np.flatnonzero((strip.ink >= INK).any(0))
        ends = np.interp(columns[[0, -1]] + [0, 1], [0, strip.ink.shape[1]], spine[[0, -1], 0])
        assert ends == pytest.approx([line.left, line.right], abs=5)
        assert np.abs(spine[:, 1] - line.baseline).mean() < baseline * step
        assert (strip.ink >= INK).sum() * step**2 == pytest.approx(line.ink, rel=ink)
    return strips


@pytest.mark.parametrize("script", SCRIPTS)
def test_scripts_keep_their_marks_and_one_scale(script):
    pages = [Page("DejaVuSans", words=SCRIPTS[script], seed=seed).column() for seed in range(3)]
    sizes = [x_height(strip) for page in pages for strip in check(page)]
    assert max(sizes) < 1.03 * min(sizes)


@pytest.mark.parametrize("size", [20, 36, 90])
def test_small_letters_fill_the_band_at_any_size(size):
    page = Page(size=size, shape=(25 * size, 14 * size)).column(size, 2 * size, 22 * size, 6)
    page.line(size, 12 * size, "zzz xxx zzz")
    rows = np.flatnonzero((check(page, ink=0.25)[-1].ink >= INK).any(1))
    assert [rows[0], rows[-1] + 1] == pytest.approx([BASELINE - X_HEIGHT, BASELINE], abs=1)


@pytest.mark.parametrize("angle", [-6, -1.5, 0.3, 4])
def test_skew(angle):
    page = Page().column()
    turn = cv2.getRotationMatrix2D((500, 450), angle, 1)
    back = cv2.invertAffineTransform(turn)
    grey = cv2.warpAffine(page.grey, turn, (1000, 900), borderValue=255)
    check(page, grey, lambda points: points @ back[:, :2].T + back[:, 2])


def test_lines_that_curve_into_the_binding():
    page = Page().column()
    y, x = np.indices((900, 1000), np.float32)
    sag = lambda x: 30 * (x / 1000) ** 4  # noqa: E731
    grey = cv2.remap(page.grey, x, y - sag(x), cv2.INTER_LINEAR, borderValue=255)
    check(page, grey, lambda points: points - [0, 1] * sag(points[:, :1]))


def test_stains_show_through_low_contrast_and_a_dark_border():
    page = Page().column()
    behind = Page(seed=1).column(y=125, lines=14).grey[:, ::-1] / 255
    y, x = np.indices(behind.shape)
    paper = (190 - 0.05 * x) * (1 - 0.35 * np.exp(-((x - 600) ** 2 + (y - 400) ** 2) / 120**2))
    grey = paper * (0.55 + 0.45 * page.grey / 255) * (0.88 + 0.12 * behind)
    grey[:, :35] = grey[-50:] = 15
    grey += np.random.default_rng(0).normal(0, 3, grey.shape)
    check(page, grey.clip(0, 255).astype(np.uint8), ink=0.2)


def test_light_on_dark():
    page = Page().column()
    check(page, 255 - page.grey)


def test_pixels_that_are_not_square():
    page = Page().column()
    flat = cv2.resize(page.grey, (1000, 450), interpolation=cv2.INTER_AREA)
    check(page, flat, lambda points: points * [1, 2], aspect=2.0, ink=0.15)


@pytest.mark.parametrize("ruled", [False, True])
@pytest.mark.parametrize("lines", [6, 16])
def test_columns_are_read_in_turn_under_their_heading(ruled, lines):
    page = Page(size=28, shape=(1400, 900)).line(
        330, 80, "Of the mill and of those who kept it", 40
    )
    for x in (50, 500, 950):
        page.column(x, 160, 410, lines, justified=x == 500)
        if ruled:
            page.draw.line([x - 20, 130, x - 20, 130 + 40 * lines], 0, 2)
    regions = [strip.region for strip in check(page)]
    assert regions == [0] + [1] * lines + [2] * lines + [3] * lines


def test_line_numbers_and_notes_stay_out_of_the_body():
    page = Page(shape=(1300, 900)).column(lines=14, justified=True)
    page.line(928, 302, "5", 26).line(928, 554, "10", 26).column(1010, 640, 250, 3, size=26)
    strips = check(page, ink=0.2)
    assert {strip.region for strip in strips[:14]} == {0} and strips[14].region > 0


def test_headings_footnotes_and_page_numbers():
    page = Page(shape=(1000, 1300)).line(480, 60, "17").line(200, 190, "T H E  M I L L", 84)
    page.column(y=280, lines=5).line(80, 532, "AND SO IT WAS SAID IN THE TOWN")
    page.column(y=582, lines=6).line(80, 884, "gay.").column(y=980, lines=3, size=28)
    sizes = np.array([x_height(strip) for strip in check(page, ink=0.15)])
    assert sizes / sizes[2] == pytest.approx([1, 84 / 36] + [1] * 13 + [28 / 36] * 3, rel=0.08)
    assert len(set(sizes[2:15])) == 1


def test_pictures_rules_frames_and_specks_give_no_lines():
    page = Page(shape=(1000, 1300)).column(lines=5).column(y=900, lines=5)
    page.draw.rectangle([30, 30, 970, 1270], None, 0, 3)
    page.draw.line([80, 345, 920, 345], 0, 3)
    page.draw.rectangle([200, 390, 800, 810], None, 0, 4)
    for x, y, dx, dy in page.random.integers([240, 430, -40, -40], [760, 770, 40, 40], (350, 4)):
        page.draw.line([x, y, x + dx, y + dy], 0, 3)
    for x, y in page.random.integers([50, 1150], [950, 1250], (30, 2)):
        page.draw.ellipse([x, y, x + 3, y + 3], 0)
    check(page)


def test_the_paper_s_edge_is_not_the_frame_of_a_picture():
    page = Page().line(400, 100, "Preface").column(y=300, lines=8)
    page.draw.line([(20, 220), (30, 30), (500, 15), (970, 40)], 0, 2)
    check(page)


def test_a_page_number_over_the_column_s_edge_is_read_first():
    page = Page().line(350, 60, "THE MILL").line(897, 60, "7").column(y=130, justified=True)
    check(page)


def test_a_halftone_does_not_set_the_size_of_the_type():
    page = Page(shape=(1000, 1300)).column(lines=4).column(y=1000, lines=4)
    y, x = np.indices((600, 800))
    tone = np.sin(x / 90) * np.cos(y / 70)
    dots = np.sin(x * 0.7) * np.sin(y * 0.7) < 0.3 + 0.6 * tone
    page.image.paste(Image.fromarray(dots).convert("L"), (100, 310))
    check(page)


def test_a_drop_capital_comes_before_its_line_and_leaves_the_others_whole():
    page = Page().line(75, 200, "H", 170).column(235, 100, 680, 3).column(y=251, lines=8)
    check(page)


def test_lines_that_touch_are_parted():
    page = Page("DejaVuSerif-Bold").column(pitch=0.92, lines=16)
    check(page)


@pytest.mark.parametrize("seed", range(4))
def test_a_typewriter_s_spaces_are_not_gutters(seed):
    check(Page("DejaVuSansMono", 26, seed=seed).column(lines=22, pitch=1.25), ink=0.15)


def test_lightly_struck_letters_are_kept():
    page = Page("DejaVuSansMono").column()
    force = page.random.uniform(0.45, 1, (18, 47)).repeat(50, 0)
    force = force[np.arange(900) - 15][:, ((np.arange(1000) - 80) // 21.67).astype(int)]
    check(page, (230 - 0.8 * force * (255 - page.grey)).astype(np.uint8), ink=0.15)


def test_underlines_and_streaks_leave_their_letters():
    page = Page().column()
    page.draw.line([80, 204, 700, 204], 0, 2)
    page.draw.line([80, 305, 500, 305], 0, 3)
    page.draw.line([600, 0, 600, 900], 0, 2)
    check(page)


@pytest.mark.parametrize("lean", [-0.06, 0.04])
def test_columns_that_lean(lean):
    page = Page(size=26).column(60, 60, 420, 22, justified=True).column(500, 60, 420, 22)
    grey = cv2.warpAffine(
        page.grey, np.array([[1, lean, -450 * lean], [0, 1, 0]]), (1000, 900), borderValue=255
    )
    check(page, grey, lambda points: points - [lean, 0] * (points[:, 1:] - 450), ink=0.15)


def test_wide_letter_spacing():
    check(Page(words="m i l l e r h o u s e b y q").column(justified=True))


@pytest.mark.parametrize("noise", [0, 3, 10])
def test_blank_pages_have_no_lines(noise):
    grey = np.random.default_rng(0).normal(200, noise, (900, 700)).clip(0, 255).astype(np.uint8)
    grey[:, :30] = 10
    grey[300:304, 200:204] = grey[600:605, 500:503] = 40
    assert find_strips(grey) == []


def test_a_blank_page_with_show_through_has_no_lines():
    behind = cv2.GaussianBlur(Page().column().grey[:, ::-1], (0, 0), 1.5)
    assert find_strips((190 + behind * 0.1).astype(np.uint8)) == []


def test_any_image_gives_an_answer():
    random = np.random.default_rng(0)
    grey = Page().column().grey
    for _ in range(60):
        top, left, height, width = random.integers([0, 0, 1, 1], [700, 900, 200, 300])
        noise = random.integers(0, 2, (height, width), np.uint8) * np.uint8(255)
        for image in (grey[top : top + height, left : left + width], noise):
            assert all(np.isfinite(strip.spine).all() for strip in find_strips(image))


def test_given_lines_keep_their_order_and_text():
    page = Page().column()
    page.lines = page.lines[6:] + page.lines[:4]
    given = [
        TextLine(Box(line.left, line.baseline - 36, line.right, line.baseline + 14), f"line {n}")
        for n, line in enumerate(page.lines)
    ]
    empty = TextLine(Box(100, 800, 900, 850), "nothing")
    strips = check(page, given=PageLayout(1000, 900, [given[:6], [empty, *given[6:]]]))
    assert [strip.text for strip in strips] == [line.text for line in given]
    assert [strip.region for strip in strips] == [0] * 6 + [1] * 4


def test_boxes_lead_back_to_the_scan():
    page = Page(size=60).column(lines=4).line(300, 600, "o")
    strip = find_strips(page.grey)[-1]
    left, top, width, height = cv2.boundingRect((strip.ink >= INK).view(np.uint8))
    box = strip.on_scan(np.array([[left, top, left + width, top + height]]))[0]
    true = page.image.crop((0, 500, 1000, 900)).point(lambda v: v < 128).getbbox()
    assert box == pytest.approx(np.add(true, [0, 500, 0, 500]), abs=1.5)


def test_pages_and_lines_are_told_from_glyphs():
    assert is_page(Page().column().grey)
    line = Page(shape=(420, 44)).line(2, 32, "the miller kept a house")
    assert is_page(line.grey)
    check(line)
    for text in ["a", "ffi", "%", "…", "Ξ", "W"]:
        assert not is_page(Page(size=400, shape=(600, 600)).line(40, 450, text).grey)


def test_a_small_glyph_is_told_without_opencv():
    code = (
        "import sys, numpy; from clustering.pages.lines import is_page;"
        "assert not is_page(numpy.zeros((60, 50), 'uint8')) and 'cv2' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "name",
    [
        "incunable-2col-woodcuts/btv1b8600164t_f6.jpg",
        "french-18c/bpt6k6495917k_f18.tif.jpeg",
        "clauren-1815/clauren_mimil_1815_0040.jpg",
    ],
)
def test_a_scan_has_as_many_lines_as_its_truth(shared, name):
    path = shared / "data/books" / name
    lines = etree.parse(path.with_suffix(".xml")).findall(".//{*}TextLine")
    assert len(find_strips(np.array(Image.open(path).convert("L")))) == len(lines)
