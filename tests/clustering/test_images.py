import numpy as np
import pytest
from PIL import ExifTags, Image

from clustering.errors import InputError
from clustering.files.images import read_image, to_grey
from clustering.files.sources import load_glyphs
from search.data.demo import render

GREY = next(render(1, seed=3))[1]
BILEVEL = np.where(GREY > 128, 255, 0).astype(np.uint8)
PICTURE = Image.fromarray(GREY)
BLACK = Image.new("L", PICTURE.size)
INK = Image.fromarray(~GREY)
DEEP = Image.fromarray(GREY.astype(np.uint16) * 257)
TURNED = Image.Exif()
TURNED[ExifTags.Base.Orientation] = 6


def black_palette():
    image = INK.copy()
    image.putpalette([0] * 768)
    return image


FORMS = {
    "deep.png": (DEEP, {}),
    "deep.tif": (DEEP, {}),
    "white-is-zero.tif": (Image.fromarray(~np.asarray(DEEP)), {"tiffinfo": {262: 0}}),
    "deep.pgm": (DEEP, {}),
    "big-endian.tif": (Image.fromarray((GREY.astype(int) * 257).astype(">u2")), {}),
    "rgb.png": (PICTURE.convert("RGB"), {}),
    "rgba.png": (Image.merge("RGBA", [BLACK, BLACK, BLACK, INK]), {}),
    "la.png": (Image.merge("LA", [BLACK, INK]), {}),
    "palette.png": (black_palette(), {"transparency": bytes(range(256))}),
    "turned.png": (PICTURE.rotate(90, expand=True), {"exif": TURNED}),
    "turned.tif": (PICTURE.rotate(90, expand=True), {"exif": TURNED}),
    "plain.bmp": (PICTURE, {}),
    "plain.gif": (PICTURE, {}),
    "plain.pgm": (PICTURE, {}),
    "plain.webp": (PICTURE, {"lossless": True}),
    "UPPER.PNG": (PICTURE, {}),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_grey(tmp_path, name):
    image, options = FORMS[name]
    image.save(tmp_path / name, **options)
    assert np.array_equal(load_glyphs(tmp_path).glyphs[0], GREY)


@pytest.mark.parametrize("photometric", [0, 1])
@pytest.mark.parametrize("compression", ["raw", "group4"])
def test_one_bit_tiff_of_either_polarity(tmp_path, photometric, compression):
    path = tmp_path / "a.tif"
    Image.fromarray(BILEVEL > 0).save(path, tiffinfo={262: photometric}, compression=compression)
    with Image.open(path) as saved:
        assert saved.tag_v2[262] == photometric
    assert np.array_equal(to_grey(read_image(path)), BILEVEL)


@pytest.mark.parametrize("mode", ["CMYK", "RGB"])
def test_jpeg_with_rotation(tmp_path, mode):
    PICTURE.rotate(90, expand=True).convert(mode).save(tmp_path / "a.jpg", quality=100, exif=TURNED)
    assert np.abs(to_grey(read_image(tmp_path / "a.jpg")) - GREY.astype(int)).max() <= 3


def test_all_of_pngsuite_loads(shared):
    folder = shared / "data/pngsuite"
    glyphs = load_glyphs(folder).glyphs
    assert len(glyphs) == len(list(folder.glob("*.png"))) > 100
    pictures = dict(zip(glyphs.names, glyphs, strict=True))
    assert len(np.unique(pictures["basn0g16.png"])) > 200  # scaled, not clipped
    for transparent in ("tbbn0g04", "tbwn0g16", "tbrn2c08", "tbbn2c16", "tbbn3p08"):
        assert pictures[f"{transparent}.png"][0, 0] == 255, transparent


def test_a_huge_image_is_refused_without_decoding(tmp_path):
    (tmp_path / "huge.pgm").write_bytes(b"P5 13200 13200 255\n")
    with pytest.raises(InputError, match="over the limit of 170 megapixels"):
        read_image(tmp_path / "huge.pgm")
