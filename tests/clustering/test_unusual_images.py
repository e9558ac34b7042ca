"""Files that are easily misread: each gives the right picture, or a message with the cause."""

import struct

import numpy as np
import pytest
from PIL import Image, ImageDraw

from clustering.errors import InputError
from clustering.files import finding
from clustering.files.images import read_image, to_grey
from clustering.files.known import what_is_known
from clustering.files.pages import find_pages
from clustering.files.sources import load_glyphs
from search.data.demo import render

GREY = next(render(1, seed=3))[1]


def tiff(path, samples, bits, tags=()):
    """One row of two pixels, uncompressed. `tags` maps further numbers to their values."""
    entries = {256: [2], 257: [1], 258: bits, 262: [1], 273: [8], 277: [len(bits)]}
    entries |= {279: [len(samples)], **dict(tags)}
    data, table = samples.ljust(32, b"\0"), b""
    for tag, values in sorted(entries.items()):
        packed = struct.pack(f"<{len(values)}H", *values)
        table += struct.pack("<HHI", tag, 3, len(values))
        table += struct.pack("<I", 8 + len(data)) if len(packed) > 4 else packed.ljust(4, b"\0")
        data += packed
    header = b"II*\0" + struct.pack("<I", 8 + len(data))
    path.write_bytes(header + data + struct.pack("<H", len(entries)) + table + bytes(4))
    return path


@pytest.mark.parametrize(
    ("samples", "bits", "tags", "greys"),
    [
        (b"\x55\x5f\xff", [12], {}, [85, 255]),
        (b"\x5f", [4], {}, [85, 255]),
        (b"\x40", [1], {262: [3], 320: [30, 230] * 3}, [30, 230]),
        (b"\x40", [1], {262: [3], 320: [30 * 257, 230 * 257] * 3}, [30, 230]),
        (b"\x1e\xff\0\0", [8, 8], {338: [1]}, [30, 255]),
    ],
)
def test_any_depth_and_colour_map_is_scaled(tmp_path, samples, bits, tags, greys):
    assert to_grey(read_image(tiff(tmp_path / "a.tif", samples, bits, tags))).tolist() == [greys]


@pytest.mark.parametrize(
    ("bits", "tags", "cause"),
    [
        ([10], {}, "1 x 10-bit unsigned"),
        ([8], {339: [2]}, "8-bit signed"),
        ([16], {339: [2]}, "16-bit signed"),
        ([32], {}, "32-bit unsigned"),
        ([64], {339: [3]}, "64-bit floating-point"),
        ([16, 16], {338: [2]}, "2 x 16-bit"),
        ([16] * 3, {262: [2], 284: [2], 273: [8, 12, 16], 279: [4] * 3}, "RGB.*in planes"),
    ],
)
def test_other_tiffs_are_refused_with_their_layout(tmp_path, bits, tags, cause):
    with pytest.raises(InputError, match=f"unsupported TIFF layout: .*{cause}"):
        read_image(tiff(tmp_path / "a.tif", bytes(16), bits, tags))


def test_a_deep_jpeg_is_refused_with_its_depth(tmp_path):
    Image.fromarray(GREY).save(path := tmp_path / "a.jpg")
    path.write_bytes(path.read_bytes().replace(b"\xff\xc0\0\x0b\x08", b"\xff\xc1\0\x0b\x0c"))
    with pytest.raises(InputError, match="12-bit"):
        read_image(path)


@pytest.mark.parametrize(
    ("file", "greys"),
    [
        ("jp2-depth/bilevel.jp2", (0, 255)),
        ("jp2-depth/rgb12.jp2", (30, 255)),
        ("jp2-depth/rgb16.jp2", (30, 255)),
        ("tiff-12-bit/grey12.tif", (30, 230)),
    ],
)
def test_the_greys_of_deep_and_shallow_files(shared, file, greys):
    grey = to_grey(read_image(shared / "cases" / file))
    assert (grey.min(), grey.max()) == greys


def test_no_type_of_image_is_passed_over(shared):
    folder = shared / "cases/other-image-types"
    with pytest.raises(InputError, match=r"a\.heic: unsupported type"):
        load_glyphs(folder)
    source = load_glyphs(folder, skip_unreadable=True)
    assert source.glyphs.names == ["a.avif", "a.j2k", "a.jfif"] and len(source.skipped) == 1


def test_an_unknown_type_is_not_called_a_list(tmp_path):
    (tmp_path / "a.xcf").write_bytes(bytes(range(256)))
    with pytest.raises(InputError, match="unsupported type"):
        load_glyphs(tmp_path / "a.xcf")


@pytest.mark.parametrize("colour", ["white", "yellow", "black"])
def test_ink_of_any_colour_shows_on_a_transparent_ground(tmp_path, colour):
    image = Image.new("RGB", GREY.shape[::-1], colour)
    image.putalpha(Image.fromarray(~GREY))
    image.save(tmp_path / "a.png")
    assert np.array_equal(load_glyphs(tmp_path).glyphs[0], GREY)


def test_faint_ink_on_paper_with_a_transparent_corner_stays(tmp_path):
    image = Image.fromarray(faint := 255 - ~GREY // 5).convert("LA")
    image.putpixel((0, 0), (255, 0))
    image.save(tmp_path / "a.png")
    assert np.array_equal(load_glyphs(tmp_path).glyphs[0][1:], faint[1:])


@pytest.mark.parametrize("name", ["a.tif", "a.gif", "a.png"])
def test_every_frame_is_a_glyph(tmp_path, name):
    frames = [Image.new("L", (9, 9), 10 * number) for number in range(24)]
    frames[0].save(tmp_path / name, save_all=True, append_images=frames[1:])
    glyphs = load_glyphs(tmp_path).glyphs
    assert [image[0, 0] for image in glyphs] == list(range(0, 240, 10))
    assert glyphs.names[23] == f"{name}#0024"


def grey_press():
    """An ICC profile of a press on which the coloured inks print a grey of lightness 50."""
    ramp, identity = bytes(range(256)), struct.pack(">9i", *(np.eye(3, dtype=int).ravel() << 16))
    corners = bytes([255, 128, 128, 0, 128, 128, *[128, 128, 128, 0, 128, 128] * 7])
    table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + identity + 4 * ramp + corners + 3 * ramp
    header = struct.pack(">I4xI12s12x4s", 144 + len(table), 2 << 24, b"prtrCMYKLab ", b"acsp")
    return header.ljust(128, b"\0") + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


@pytest.mark.parametrize("name", ["a.tif", "a.jpg"])
def test_cmyk_follows_its_profile(tmp_path, name):
    Image.new("CMYK", (8, 8), (255, 0, 0, 0)).save(tmp_path / name, icc_profile=grey_press())
    assert read_image(tmp_path / name).getpixel((0, 0)) == pytest.approx((119, 119, 119), abs=2)


@pytest.mark.parametrize("step", [0, 1])
def test_boxes_as_large_as_the_page_meet_the_limit(tmp_path, step):
    page = Image.new("1", (3000, 4000), 1)
    ImageDraw.Draw(page).line((0, 0, 3000, 4000))
    page.save(tmp_path / "a.png")
    (tmp_path / "a.box").write_text("".join(f"a {n * step} 0 3000 4000 0\n" for n in range(600)))
    with pytest.raises(InputError, match="over the limit"):
        load_glyphs(tmp_path)


def test_more_pixels_than_memory_holds_are_refused(monkeypatch):
    monkeypatch.setattr(finding, "MAX_TOTAL_PIXELS", 10**18)
    with pytest.raises(InputError, match="memory"):
        finding.check_size("scans", 1, 10**15)


def test_an_empty_box_is_listed_and_the_others_are_read(shared):
    source = load_glyphs(shared / "cases/box-one-empty")
    assert len(source.glyphs) == 112
    (line,) = source.skipped
    assert line.startswith("page.box") and line.endswith("is empty")


def test_the_boxes_of_whole_lines_are_not_glyphs(shared):
    root, (scan,), _ = find_pages(shared / "cases/box-line-level")
    assert [len(line.text) for line in what_is_known(root, scan).layout.lines] == [29, 27, 29, 27]
    with pytest.raises(InputError, match="whole lines"):
        load_glyphs(root)


def test_boxes_lie_on_the_stored_pixels_of_a_jpeg(shared):
    plain, tagged = load_glyphs(shared / "cases/box-exif-jpeg").pages().values()
    assert plain.glyphs.fingerprint() == tagged.glyphs.fingerprint()


def test_a_fax_at_two_resolutions_has_one_cluster_for_each_letter(shared, glyphsort):
    assert len(set(glyphsort(shared / "cases/fax-dpi").clusters.values())) == 8
