"""PAGE, ALTO, hOCR and box files, checked against their schemas and against Tesseract."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from PIL import ExifTags, Image, ImageDraw, ImageFont

from clustering.errors import InputError
from clustering.files.known import what_is_known
from clustering.files.layout import UNNAMED, Box, PageLayout, TextGlyph, TextLine
from clustering.files.pages import find_pages
from clustering.files.sources import load_glyphs
from clustering.files.writers import write_page

TEXT = ["the seven hens rest", "on these stones & nests"]
SCHEMAS = {"page": "pagecontent-2019-07-15.xsd", "alto": "alto-4-4.xsd"}


def print_page(path):
    """Print TEXT, and return where each letter went."""
    page, font, lines = Image.new("L", (640, 200), 255), ImageFont.load_default(40), []
    for row, text in enumerate(TEXT):
        x, words = 30, []
        for word in text.split():
            words.append([])
            for letter in word:
                sheet = Image.new("L", page.size)
                ImageDraw.Draw(sheet).text((x, 30 + 70 * row), letter, 255, font)
                page.paste(0, mask=sheet)
                words[-1].append(TextGlyph(Box(*sheet.getbbox()), letter, 0.75))
                x = sheet.getbbox()[2] + 1
            x += 20
        box = TextLine.of(words).box
        baseline = [(box.left, box.bottom), (box.right, box.bottom)]
        lines.append(TextLine.of(words)._replace(baseline=baseline))
    page.save(path, dpi=(300, 300))
    return PageLayout(*page.size, [[line] for line in lines])


@pytest.fixture
def printed(tmp_path):
    return print_page(tmp_path / "p.png")


def known(folder):
    root, scans, _ = find_pages(folder)
    return what_is_known(root, scans[0]).layout


def write(folder, format, layout, out=None):
    root, scans, _ = find_pages(folder)
    (out or folder).mkdir(exist_ok=True)
    write_page(out or folder, format, layout, root, scans[0])


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def run(tmp_path, missing):
    def run(*command):
        if not shutil.which(command[0]):
            missing("install Tesseract and its training tools")
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return done.stdout + done.stderr

    return run


@pytest.fixture(scope="module")
def schemas(shared):
    folder = shared / "data/schemas"

    class Local(etree.Resolver):
        def resolve(self, url, _, context):
            return self.resolve_filename(str(folder / Path(url).name), context)

    parser = etree.XMLParser(no_network=True)
    parser.resolvers.add(Local())
    return {
        key: etree.XMLSchema(etree.parse(folder / name, parser)) for key, name in SCHEMAS.items()
    }


NAMES = st.sampled_from(
    ["<&>", '"]]>', "&amp;", "\u017ft", "e\u0301", "\U0001d504", "12", "#", "WordStr"]
) | (st.text(st.characters(categories=["L", "M", "N", "P", "S"]), min_size=1, max_size=3))


@pytest.mark.parametrize("format", ["page", "alto", "box"])
def test_any_names_read_back_and_the_file_is_valid(tmp_path, printed, schemas, format):
    @given(st.lists(NAMES, min_size=len(printed.glyphs), max_size=len(printed.glyphs)))
    def check(names):
        given_names = iter(names)
        lines = [
            TextLine.of([[g._replace(text=next(given_names)) for g in word] for word in line.words])
            for line in printed.lines
        ]
        write(tmp_path, format, printed._replace(regions=[lines]))
        back = known(tmp_path)
        assert [glyph[:2] for glyph in back.glyphs] == [
            (glyph.box, name) for glyph, name in zip(printed.glyphs, names, strict=True)
        ]
        assert [line.text for line in back.lines] == [line.text for line in lines]
        if format in schemas:
            schemas[format].assertValid(etree.parse(tmp_path / "p.xml"))

    check()


@pytest.mark.parametrize("format", SCHEMAS)
def test_regions_baselines_and_confidences_read_back(tmp_path, printed, schemas, format):
    write(tmp_path, format, printed)
    schemas[format].assertValid(etree.parse(tmp_path / "p.xml"))
    regions = [[line._replace(outline=()) for line in lines] for lines in known(tmp_path).regions]
    assert regions == printed.regions
    places = load_glyphs(tmp_path).glyphs.places
    assert places["box"].tolist() == [list(glyph.box) for glyph in printed.glyphs]
    assert (places["line"].max(), places["starts_word"].sum()) == (1, 9)


@pytest.mark.parametrize("format", SCHEMAS)
def test_blank_pages_and_unnamed_glyphs_are_valid(tmp_path, printed, schemas, format):
    word = [
        glyph._replace(text=text)
        for glyph, text in zip(printed.glyphs, ["", "\x01", "a"], strict=False)
    ]
    for regions in ([], [[], [TextLine.of([word]), TextLine(Box(0, 0, 9, 9))]]):
        write(tmp_path, format, printed._replace(regions=regions))
        schemas[format].assertValid(etree.parse(tmp_path / "p.xml"))
    assert known(tmp_path).lines[0].text == f"{UNNAMED}{UNNAMED}a"
    assert load_glyphs(tmp_path).labels == [None, None, "a"]


@pytest.mark.parametrize("format", ["page", "alto", "box"])
def test_a_blank_page_among_boxed_ones_is_no_glyph(tmp_path, printed, format):
    write(tmp_path, format, printed)
    Image.new("L", (640, 200), 255).save(tmp_path / "blank.png")
    write(tmp_path, format, printed._replace(regions=[]))
    source = load_glyphs(tmp_path)
    assert (len(source.glyphs), source.skipped) == (35, ["blank.png: has no boxes"])
    assert known(tmp_path) is None


def test_text_has_an_empty_line_between_regions(tmp_path, printed):
    write(tmp_path, "txt", printed)
    assert (tmp_path / "p.txt").read_text() == f"{TEXT[0]}\n\n{TEXT[1]}\n"


def test_page_follows_its_reading_order(tmp_path, printed):
    write(tmp_path, "page", printed)
    edit(tmp_path / "p.xml", 'index="0"', 'index="10"')
    assert [line.text for line in known(tmp_path).lines] == TEXT[::-1]


@pytest.mark.parametrize(("unit", "factor"), [("inch1200", 4), ("mm10", 254 / 300)])
@pytest.mark.parametrize("states_size", [True, False])
def test_the_units_of_alto_are_honoured(tmp_path, printed, unit, factor, states_size):
    write(tmp_path, "alto", printed)
    tree = etree.parse(tmp_path / "p.xml")
    tree.find(".//{*}MeasurementUnit").text = unit
    for element in tree.iter():
        for name in {"HPOS", "VPOS", "WIDTH", "HEIGHT"} & set(element.attrib):
            element.set(name, str(float(element.get(name)) * factor))
    if not states_size:
        tree.find(".//{*}Page").attrib.clear()
    tree.write(tmp_path / "p.xml")
    assert known(tmp_path).glyphs == printed.glyphs


@pytest.mark.parametrize("format", ["page", "alto", "box"])
@pytest.mark.parametrize("factor", [0.5, 2])
def test_coordinates_for_another_size_are_refused(tmp_path, printed, format, factor):
    write(tmp_path, format, printed)
    size = round(printed.width * factor), round(printed.height * factor)
    Image.open(tmp_path / "p.png").resize(size).save(tmp_path / "p.png")
    with pytest.raises(InputError, match=r"for an image of 640 x 200|another size"):
        load_glyphs(tmp_path)


@pytest.mark.parametrize("entity", ['SYSTEM "{}"', '"inner"'])
def test_entities_are_not_loaded(tmp_path, printed, entity):
    (tmp_path / "secret").write_text("secret")
    write(tmp_path, "page", printed)
    declaration = f"<!DOCTYPE PcGts [<!ENTITY x {entity.format((tmp_path / 'secret').as_uri())}>]>"
    edit(tmp_path / "p.xml", "<PcGts", declaration + "<PcGts")
    edit(tmp_path / "p.xml", "<Unicode>t<", "<Unicode>&x;<")
    with pytest.raises(InputError, match=r"p\.xml: uses XML entities"):
        known(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("</Page>", "", "damaged XML"),
        ('points="', 'points="x ', "x"),
        ("points=", "p=", "no coord"),
    ],
)
def test_damaged_xml_is_named(tmp_path, printed, old, new, cause):
    write(tmp_path, "page", printed)
    edit(tmp_path / "p.xml", old, new)
    with pytest.raises(InputError, match=rf"p\.xml.*{cause}"):
        known(tmp_path)


def test_other_xml_and_html_beside_an_image_mean_nothing(tmp_path, printed):
    (tmp_path / "p.xml").write_text("<annotation/>")
    (tmp_path / "p.html").write_bytes(b"<p>caf\xe9")
    assert known(tmp_path) is None
    assert load_glyphs(tmp_path).glyphs.names == ["p.png"]


@pytest.mark.parametrize("config", ["hocr", "alto", "lstmbox", "wordstrbox"])
def test_the_lines_that_tesseract_writes_are_read(tmp_path, printed, run, config):
    page = Image.open(tmp_path / "p.png")
    page.save(tmp_path / "b.tif", save_all=True, append_images=[page.crop((0, 90, 640, 200))])
    run("tesseract", "b.tif", "b", "--psm", "6", "-c", "hocr_char_boxes=1", config)
    root, scans, _ = find_pages(tmp_path / "b.tif")
    first, second = (what_is_known(root, scan).layout for scan in scans)
    assert [line.text for line in first.lines + second.lines] == [*TEXT, TEXT[1]]
    assert not first.glyphs
    boxes = [[line.box for line in layout.lines] for layout in (first, printed)]
    assert np.abs(np.subtract(*boxes)).max() <= 6


@pytest.mark.parametrize("name", ["t.jpg", "t.tif"])
@pytest.mark.parametrize("config", ["hocr", "makebox"])
def test_tesseract_ignores_exif_but_turns_a_tiff(tmp_path, printed, run, name, config):
    exif, page = Image.Exif(), Image.open(tmp_path / "p.png")
    exif[ExifTags.Base.Orientation] = 3
    (page.rotate(180) if name == "t.tif" else page).save(tmp_path / name, exif=exif)
    assert not find_pages(tmp_path / name).scans[0].as_stored
    run("tesseract", name, "t", "--psm", "6", config)
    assert "hens" in known(tmp_path / name).lines[0].text
    assert find_pages(tmp_path / name).scans[0].as_stored == (name == "t.jpg")


def test_tesseract_trains_on_the_boxes(tmp_path, printed, run):
    write(tmp_path, "box", printed, tmp_path / "out")
    report = run("tesseract", "out/p.png", "p", "--psm", "6", "box.train")
    assert f"Found {len(printed.glyphs)} good blobs" in report and "FAIL" not in report
    run("unicharset_extractor", "out/p.box")
    letters = [line.split()[0] for line in (tmp_path / "unicharset").read_text().splitlines()[4:]]
    assert set(letters) == {glyph.text for glyph in printed.glyphs}
    run("tesseract", "out/p.png", "p", "--psm", "6", "lstm.train")
    assert all(line.encode() in (tmp_path / "p.lstmf").read_bytes() for line in TEXT)


def test_tesseract_trains_on_the_lines(tmp_path, printed, run):
    write(tmp_path, "lines", printed, tmp_path / "out")
    for number, text in enumerate(TEXT, 1):
        stem = tmp_path / f"out/p-00{number}"
        assert Path(f"{stem}.gt.txt").read_text() == text + "\n"
        assert run("tesseract", f"{stem}.png", "-", "--psm", "7").split()[:4] == text.split()[:4]
        # What tesstrain does with such a pair.
        edges = "0 0 {} {} 0".format(*Image.open(f"{stem}.png").size)
        Path(f"{stem}.box").write_text(f"WordStr {edges} #{text}\n\t {edges}\n")
        run("tesseract", f"{stem}.png", str(stem), "--psm", "13", "lstm.train")
        assert text.encode() in Path(f"{stem}.lstmf").read_bytes()


def test_an_outline_keeps_the_neighbours_out_of_a_line(tmp_path, printed):
    outline = [(0, 0), (640, 0), (640, 90), (0, 90)]
    line = TextLine(Box(0, 0, 640, 200), "a", outline=outline)
    write(tmp_path, "lines", printed._replace(regions=[[line]]), tmp_path / "out")
    picture = np.asarray(Image.open(tmp_path / "out/p-001.png"))
    assert (picture[:90].min(), picture[91:].min()) == (0, 255)


@pytest.mark.parametrize("book", ["french-18c", "clauren-1815", "incunable-2col-woodcuts"])
def test_every_line_of_a_real_book_is_read(shared, book):
    root, scans, _ = find_pages(shared / "data/books" / book)
    for scan in scans:
        found = what_is_known(root, scan)
        assert len(found.layout.lines) == found.layout_file.read_text().count("<TextLine ")
        assert all(line.outline for line in found.layout.lines)
        assert sum(len(line.text) for line in found.layout.lines) > 50


def test_page_xml_gives_labelled_glyphs(shared):
    source = load_glyphs(shared / "data/boxed/kant-1784")
    assert len(source.glyphs) + len(source.skipped) == 1781
    assert "".join(source.labels[:4]) == "Berl"
    assert source.glyphs.places["box"][0].tolist() == [114, 374, 168, 430]
    assert list(source.pages()) == ["INPUT_0017", "INPUT_0020"]
