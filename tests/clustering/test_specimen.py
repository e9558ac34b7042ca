import csv

import numpy as np
from PIL import Image

from clustering.files.scans import Scan
from clustering.glyphs import Glyphs, unplaced
from clustering.results import specimen
from clustering.results.specimen import write_specimen

SCANS = [Scan("a.png", 0, "a", 99, 99), Scan("b.png", 0, "<b>", 99, 99)]
RING = np.pad(np.full((3, 3), 255, np.uint8), 2)
PRINTED = np.pad(RING, 3, constant_values=255)
NAMES = ["o", "o", "o", "=1+1", "<script>alert(1)</script>", None, "dropped"]


def write(folder, placed=True):
    """The first two are one ring with other margins, on other paper."""
    images = [np.pad(PRINTED // 2 + 50, ((0, 4), (3, 0)), constant_values=177), *[PRINTED] * 6]
    places = unplaced(7)
    if placed:
        places["page"], places["line"], places["box"] = [1, 0, 1, 1, 1, 1, 0], 4, (1, 2, 8, 9)
    clusters = np.array([0, 0, 1, 2, 2, 3, -1])
    write_specimen(folder, Glyphs.pack(images, None, places), SCANS, clusters, NAMES)
    with (folder / "specimen.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_table_has_each_sort_with_its_mean_count_and_first_place(tmp_path):
    rows = write(tmp_path)
    assert [(row["Name"], row["Count"], row["Page"], row["Line"]) for row in rows] == [
        ("o", "2", "a", "5"),
        ("o", "1", "<b>", "5"),
        (NAMES[4], "1", "<b>", "5"),
        ("'=1+1", "1", "<b>", "5"),
        ("", "1", "<b>", "5"),
    ]
    mean = Image.open(tmp_path / rows[0]["Picture"])
    assert np.array_equal(mean, np.pad(RING, 1, constant_values=255))


def test_the_page_stands_alone_and_shows_names_as_text(tmp_path, page):
    write(tmp_path / "out")
    page.goto((tmp_path / "out/specimen.html").rename(tmp_path / "alone.html").as_uri())
    assert page.locator("bdi").all_text_contents() == ["o", "o", NAMES[4], "=1+1", ""]
    assert page.locator(".place").nth(1).text_content() == "<b>, line\xa05"
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [9] * 5


def test_rare_sorts_beyond_the_limit_are_only_listed(tmp_path, monkeypatch):
    monkeypatch.setattr(specimen, "MOST_SHOWN", 1)
    rows = write(tmp_path, placed=False)
    assert [bool(row["Picture"]) for row in rows] == [True, False, False, False, False]
    assert (rows[0]["Page"], rows[0]["Glyph"]) == ("", "0")
    assert "Only the 1 commonest" in (tmp_path / "specimen.html").read_text()
