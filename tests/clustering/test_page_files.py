"""Listing and reading the pages of folders, TIFFs and PDFs."""

import io
from functools import partial

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import ExifTags, Image

from clustering.errors import InputError
from clustering.files import pages
from clustering.files.known import what_is_known
from clustering.files.pages import find_pages, read_page
from clustering.files.parallel import mapped
from clustering.files.sources import load_glyphs

COLOURS = np.random.default_rng(0).integers(256, size=(3, 61, 47, 3), dtype=np.uint8)
PICTURES = [Image.fromarray(each) for each in COLOURS]
GREY = np.asarray(PICTURES[0].convert("L"))


def read_all(source):
    root, scans, _ = find_pages(source)
    return [read_page(root, scan) for scan in scans]


def save_frames(path, pictures=(), **options):
    first, *others = pictures or [picture.copy() for picture in PICTURES]  # saving marks them
    first.save(path, save_all=True, append_images=others, **options)


def pdf_of(path, matrix, size, rotation=0, copies=1):
    """A page of `size` points that shows GREY, without loss, where `matrix` puts it."""
    document = pdfium.PdfDocument.new()
    page = document.new_page(*size)
    for _ in range(copies):
        image = pdfium.PdfImage.new(document)
        image.set_bitmap(pdfium.PdfBitmap.from_pil(Image.fromarray(GREY)))
        image.set_matrix(pdfium.PdfMatrix(*matrix))
        page.insert_obj(image)
    page.set_rotation(rotation)
    page.gen_content()
    document.save(path)
    return path


def test_pages_come_in_natural_order_with_stems_of_their_own(tmp_path):
    for name in ("p10.png", "p2.png", "p2a.png", "P1.png", "v2/p2.png", "v10/p2.png", "p2.tif"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        PICTURES[0].save(tmp_path / name)
    save_frames(tmp_path / "q.tif")
    assert [scan.stem for scan in find_pages(tmp_path).scans] == [
        *("P1", "p2", "p2-2", "p2a", "p10", "q-0001", "q-0002", "q-0003", "v2-p2", "v10-p2")
    ]


def test_a_page_whose_name_is_not_utf8_is_found_again(tmp_path):
    PICTURES[0].save(tmp_path / "caf\udce9.png")
    assert find_pages(tmp_path).scans[0].path == "caf%E9.png"
    assert np.array_equal(read_all(tmp_path)[0], GREY)


def test_the_thumbnail_of_a_tiff_is_no_page(tmp_path):
    small = PICTURES[1].reduce(4)
    small.encoderinfo = {"tiffinfo": {ExifTags.Base.NewSubfileType: 1}}
    save_frames(tmp_path / "a.tif", [PICTURES[0], small])
    assert [scan.stem for scan in find_pages(tmp_path).scans] == ["a"]
    assert load_glyphs(tmp_path).glyphs.names == ["a.tif"]


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp"])
@pytest.mark.parametrize("orientation", [3, 6])
def test_a_turned_page_is_listed_as_it_is_read(tmp_path, name, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    PICTURES[0].save(tmp_path / name, exif=exif)
    PICTURES[0].save(tmp_path / f"plain-{name}")
    turned, plain = read_all(tmp_path)
    assert np.array_equal(turned, np.rot90(plain, 2 if orientation == 3 else -1))


@pytest.mark.parametrize("mode", ["1", "L", "RGB"])
@pytest.mark.parametrize("dpi", [72, 301])
def test_a_pdf_gives_the_pixels_of_a_folder_also_in_forked_workers(tmp_path, mode, dpi):
    pictures = [picture.convert(mode) for picture in PICTURES]
    (tmp_path / "folder").mkdir()
    for number, picture in enumerate(pictures):
        picture.save(tmp_path / "folder" / f"{number}.{'png' if mode == '1' else 'jpg'}")
    save_frames(tmp_path / "book.pdf", pictures, resolution=dpi)
    root, scans, _ = find_pages(tmp_path / "book.pdf")
    assert [(scan.stem, round(scan.dpi)) for scan in scans][2] == ("book-0003", dpi)
    with mapped(partial(read_page, root), scans, fork=True) as found:
        assert np.array_equal(list(found), read_all(tmp_path / "folder"))


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize(
    ("matrix", "size"),
    [
        ((47, 0, 0, 61, 0, 0), (47, 61)),
        ((47, 0, 0, -61, 0, 61), (47, 61)),
        ((0, 47, -61, 0, 61, 0), (61, 47)),
        ((0, 47, 61, 0, 0, 0), (61, 47)),
        ((47, 0, 0, 61, -5, -9), (30, 40)),
    ],
)
def test_a_scan_in_a_pdf_is_turned_and_cropped_as_a_viewer_does(tmp_path, matrix, size, rotation):
    path = pdf_of(tmp_path / "a.pdf", matrix, size, rotation)
    viewed = pdfium.PdfDocument(path)[0].render().to_pil().convert("L")
    assert np.array_equal(read_all(path)[0], viewed)


def test_a_page_of_layers_is_drawn_at_their_resolution(tmp_path):
    path = pdf_of(tmp_path / "a.pdf", (23.5, 0, 0, 30.5, 0, 0), (23.5, 30.5), copies=2)
    assert np.array_equal(read_all(path)[0], GREY)


def test_a_page_without_pictures_is_drawn_at_300_dpi(tmp_path):
    (blank,) = read_all(pdf_of(tmp_path / "a.pdf", (), (72, 144), copies=0))
    assert blank.shape == (600, 300) and blank.min() == 255


@pytest.mark.parametrize("name", ["fax.tif", "fax.pdf", "fax.png"])
@pytest.mark.parametrize(("dpi", "aspect"), [((204, 98), 204 / 98), ((300, 299), 1)])
def test_the_shape_of_the_pixels_is_told(tmp_path, name, dpi, aspect):
    PICTURES[0].convert("1").save(tmp_path / name, dpi=dpi)
    assert find_pages(tmp_path).scans[0].aspect == pytest.approx(aspect, 0.001)


def test_encrypted_and_damaged_pdfs_are_named(tmp_path):
    whole = io.BytesIO()
    PICTURES[0].save(whole, "PDF")
    keys = b"/O <%s> /U <%s>" % (b"12" * 32, b"34" * 32)
    lock = b"trailer\n<< /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 %s >>" % keys
    (tmp_path / "locked.pdf").write_bytes(whole.getvalue().replace(b"trailer\n<<", lock))
    (tmp_path / "cut.pdf").write_bytes(whole.getvalue()[:200])
    (tmp_path / "good.pdf").write_bytes(whole.getvalue())
    with pytest.raises(InputError, match=r"cut.pdf: .* damaged one\n.*locked.pdf: .* encrypted"):
        find_pages(tmp_path)
    found = find_pages(tmp_path, skip_unreadable=True)
    assert (len(found.scans), len(found.skipped)) == (1, 2)


@pytest.mark.parametrize("name", ["a.tif", "a.pdf"])
def test_too_many_pages_are_refused(tmp_path, monkeypatch, name):
    save_frames(tmp_path / name)
    monkeypatch.setattr(pages, "MAX_PAGES", 2)
    with pytest.raises(InputError, match="limit of 2 pages"):
        find_pages(tmp_path)


@pytest.mark.parametrize("name", ["book.tif", "book.pdf"])
def test_each_page_of_a_file_finds_its_text(tmp_path, name):
    def texts():
        root, scans, skipped = find_pages(tmp_path)
        return [what_is_known(root, scan).text for scan in scans], skipped

    save_frames(tmp_path / name)
    (tmp_path / "book-0002.gt.txt").write_bytes("\ufeffßo\r\nso\r\n".encode())
    assert texts() == ([None, "ßo\nso", None], [])
    (tmp_path / "book.txt").write_text("one\ftwo\f\f")
    assert texts() == (["one", "ßo\nso", None], [])
    (tmp_path / "book.txt").write_text("one two")
    found, (note,) = texts()
    assert found == [None, "ßo\nso", None] and "book-0001.txt" in note


@pytest.mark.parametrize(
    ("typed", "in_folder", "alone"),
    [
        ("book-2.txt", True, True),
        ("Book p. 2.TXT", True, True),
        ("book-0002.docx", True, True),
        ("page 2.txt", True, False),
        ("readme.txt", False, False),
        ("book-0001.rtf", False, False),
    ],
)
def test_text_that_is_saved_under_a_wrong_name_is_reported(tmp_path, typed, in_folder, alone):
    save_frames(tmp_path / "book.tif")
    (tmp_path / "book-0001.txt.txt").write_text("one")
    (tmp_path / typed).write_text("two")
    for source, is_reported in ((tmp_path, in_folder), (tmp_path / "book.tif", alone)):
        root, scans, skipped = find_pages(source)
        assert what_is_known(root, scans[0]).text == "one"
        assert [note.split(": ")[0] for note in skipped] == [typed] * is_reported
