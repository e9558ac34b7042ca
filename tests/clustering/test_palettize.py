import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import ExifTags, Image, ImageCms

from clustering.commands.palettize import METHODS, main
from clustering.files.images import read_image
from clustering.photos import comparison
from clustering.photos.photo import read_photo
from clustering.photos.reduction import reduce_colours
from clustering.points.kmeans import kmeans

OUT = Path("palettize-out")


@pytest.fixture(autouse=True)
def photo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pixels = np.random.default_rng(0).integers(256, size=(12, 60, 3), dtype=np.uint8)
    Image.fromarray(pixels).save("photo.png")
    return pixels


def palettize(line, exit_code=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def rgba(path):
    return np.asarray(read_image(path).convert("RGBA"))


def test_defaults_write_palette_pictures_and_a_sheet_and_print_true_errors(photo):
    lines = palettize("photo.png").splitlines()
    jobs = [(method, k) for k in (2, 4, 8, 16) for method in METHODS]
    for (method, k), line in zip(jobs, lines[:-1], strict=True):
        with Image.open(OUT / f"photo_{method}_{k}.png") as image:
            assert (image.mode, len(image.getcolors())) == ("P", k)
            error = np.square(np.asarray(image.convert("RGB"), float) - photo).mean()
        assert f" {error:.1f} " in line
    assert (OUT / "photo_comparison.png").exists()
    assert len(list(OUT.glob("*.png"))) == 9


@pytest.mark.parametrize(
    "line",
    ["-k 3 5 photo.png", "photo.png -k 5 3 5", "-k3 5 photo.png", "-k 3 --seed 7 -k 5 photo.png"],
)
def test_k_takes_several_values_anywhere(line):
    palettize(f"{line} --method kmeans --out there")
    names = {path.stem for path in Path("there").glob("*.png")}
    assert names == {"photo_kmeans_3", "photo_kmeans_5", "photo_comparison"}


@pytest.mark.parametrize(("method", "option"), [("kmeans", "--seed"), ("agglomerative", "--batch")])
def test_options_reach_the_method_and_runs_repeat(method, option):
    def picture(value):
        palettize(f"photo.png -k 16 --method {method} {option} {value}")
        return (OUT / f"photo_{method}_16.png").read_bytes()

    assert picture(5) == picture(5) != picture(50)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "LA"])
def test_fewer_colours_than_k_leave_the_picture_unchanged(photo, mode):
    colours = np.array([[9, 8, 7, 0], [255, 0, 0, 255], [254, 0, 0, 100], [0, 0, 90, 255]], "u1")
    Image.fromarray(colours[photo[..., 0] % 4]).convert(mode).save("few.png")
    palettize("few.png -k 5")
    for method in METHODS:
        np.testing.assert_array_equal(rgba(OUT / f"few_{method}_5.png"), rgba("few.png"))


@pytest.mark.parametrize(("levels", "mode"), [(1, "P"), (2, "P"), (16, "P"), (256, "RGBA")])
def test_opacity_is_kept_exactly(photo, levels, mode):
    alpha = np.resize(np.linspace(0, 255, levels).astype(np.uint8), photo.shape[:2])
    Image.fromarray(np.dstack([photo, alpha])).save("clear.png")
    output = palettize("clear.png -k 4 --method kmeans")
    result = rgba(OUT / "clear_kmeans_4.png")
    np.testing.assert_array_equal(result[..., 3], alpha)
    assert len(np.unique(result[alpha > 0][:, :3], axis=0)) <= 4
    with Image.open(OUT / "clear_kmeans_4.png") as image:
        assert image.mode == mode
    assert ("RGBA" in output) == (mode == "RGBA")


def test_hidden_pixels_take_no_colours(photo):
    pixels = np.dstack([photo, np.zeros_like(photo[..., 0])])
    pixels[0, :2] = [[1, 2, 3, 255], [4, 5, 6, 255]]
    Image.fromarray(pixels).save("clear.png")
    palettize("clear.png -k 2")
    for method in METHODS:
        np.testing.assert_array_equal(rgba(OUT / f"clear_{method}_2.png")[0, :2], pixels[0, :2])


def test_orientation_and_colour_profile_are_kept(photo):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.fromarray(photo).save("turned.jpg", exif=exif, icc_profile=profile)
    palettize("turned.jpg -k 2 --method kmeans")
    with Image.open(OUT / "turned_kmeans_2.png") as image:
        assert (image.size, image.info["icc_profile"]) == ((12, 60), profile)
        assert not image.getexif()


def test_a_profile_of_another_colour_space_is_dropped(photo):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")).tobytes()
    Image.fromarray(photo).save("other.jpg", icc_profile=profile)
    assert read_photo(Path("other.jpg")).profile is None


@pytest.mark.parametrize(
    ("line", "exit_code", "message"),
    [
        ("missing.png", 1, "missing.png: No such file"),
        ("text.png", 1, "text.png: not an image"),
        (".", 1, "Is a directory"),
        ("photo.png --out text.png/below", 1, "Not a directory"),
        ("photo.png --out text.png", 2, "is a file"),
        ("photo.png -k 2 257", 2, "257"),
        ("photo.png -k 0", 2, "-k"),
        ("photo.png --batch 1", 2, "--batch"),
        ("photo.png --seed -1", 2, "--seed"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(line, exit_code, message):
    Path("text.png").write_text("words")
    assert message in palettize(line, exit_code).splitlines()[-1]
    assert not OUT.exists()


def test_never_overwrites_the_photo():
    Path("photo.png").rename("photo_kmeans_2.png")
    Path("photo.png").symlink_to("photo_kmeans_2.png")
    assert "the photo itself" in palettize("photo.png --out .", 1)


def test_a_failed_run_leaves_the_earlier_pictures(monkeypatch):
    def disk_full(*_):
        raise OSError("No space left on device")

    palettize("photo.png -k 16")
    before = {path: path.read_bytes() for path in OUT.iterdir()}
    monkeypatch.setattr(comparison, "comparison_sheet", disk_full)
    assert "No space" in palettize("photo.png -k 16 --seed 1 --batch 20", 1)
    assert {path: path.read_bytes() for path in OUT.iterdir()} == before


def test_help_does_not_import_numpy():
    code = (
        "import sys; from clustering.commands.palettize import main;"
        "main(['-h'], standalone_mode=False); sys.exit('numpy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_every_kind_of_png_keeps_its_opacity_and_its_few_colours(shared):
    for path in sorted((shared / "data/pngsuite").glob("*.png")):
        reduce_colours(read_photo(path), lambda pixels: kmeans(pixels, 16)).image.save("out.png")
        before, after = rgba(path), rgba("out.png")
        np.testing.assert_array_equal(after[..., 3], before[..., 3], path.name)
        shows = before[..., 3] > 0
        if len(np.unique(before[shows][:, :3], axis=0)) <= 16:
            np.testing.assert_array_equal(after[shows], before[shows], path.name)


def test_the_pictures_of_another_photo_with_the_same_stem_are_kept():
    palettize("photo.png -k 2")
    before = {path.name: path.read_bytes() for path in OUT.glob("*.png")}
    Image.new("RGB", (9, 9), "red").save("photo.jpg")
    assert str(OUT / "kept-1") in palettize("photo.jpg -k 2")
    assert {path.name: path.read_bytes() for path in OUT.glob("kept-1/*.png")} == before
    assert "Kept" not in palettize("photo.jpg -k 2 --seed 1")
