"""Labels, lists and box files, as people save them."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from clustering.errors import InputError
from clustering.files.labels import write_labels
from clustering.files.sources import load_glyphs
from clustering.naming.given import read_names

NAMES = ["a b.png", "c,d.png", "żółć.png"]
CLEAN = 'Filename,Cluster\na b.png,x\n"c,d.png",y\nżółć.png,ß\n'
LABELS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n,\n"),
    "semicolons": "Filename;Cluster\na b.png;x\nc,d.png;y\nżółć.png;ß",
    "tabs": "Filename\tCluster\na b.png\tx\nc,d.png\ty\nżółć.png\tß\n",
    "case": CLEAN.replace("Filename,Cluster", "FILE NAME, cluster"),
    "order": 'Cluster,Filename\nx,a b.png\ny,"c,d.png"\nß,żółć.png\n',
    "extra columns": 'n,Filename,Cluster,note\n1,a b.png,x,?\n2,"c,d.png",y\n3,żółć.png,ß,\n',
    "title": "My labels; of 1911, page 3\n\n" + CLEAN,
    "paths": CLEAN.replace("\na b", "\nC:\\old\\a b").replace("żółć", "./scans/żółć"),
    "decomposed": CLEAN.replace("ó", "o\u0301"),
    "repeated row": CLEAN + "a b.png,x\n",
    "other files": CLEAN + "absent.png,z\n",
}


def read_labels(*arguments):
    return read_names(*arguments).names.labels()


def labels_from(folder, text, names=NAMES):
    (folder / "labels.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return read_labels(folder / "labels.csv", names, Path("/data/scans"))


@pytest.mark.parametrize("form", LABELS)
def test_every_form_of_labels_reads_the_same(tmp_path, form):
    assert labels_from(tmp_path, LABELS[form]) == ["x", "y", "ß"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "a b.png,z\n", "conflicting labels for a b.png: 'x' on line 2 and 'z' on line 5"),
        (CLEAN + "scans/a b.png,z\n", "conflicting labels"),
        (CLEAN.replace(",x", ',"').replace(",ß", ',"'), "line 2: unbalanced quotation mark"),
        (CLEAN.replace(",x", ",,"), "line 2: more cells"),
        (CLEAN.replace('"', ""), "line 3: more cells"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("cp1250"), "not UTF-8"),
        ("a b.png,x\n", "no header"),
        ("", "no header"),
        ("Filename,Cluster\nother.png,x\n", "no row gives a label"),
    ],
)
def test_ambiguous_labels_are_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        labels_from(tmp_path, text)


def test_one_name_in_two_folders(tmp_path):
    names = ["a/1.png", "b/1.png", "1.png"]
    text = "Filename,Cluster\n/old/b/1.png,B\na/1.png,A\n"
    assert labels_from(tmp_path, text, names) == ["A", "B", None]
    assert labels_from(tmp_path, text, names[1:2]) == ["B"]
    with pytest.raises(InputError, match="give its folder too"):
        labels_from(tmp_path, "Filename,Cluster\n1.png,A\n", names[:2])


def test_rows_about_namesakes_in_another_folder_are_ignored(tmp_path):
    text, names = "Filename,Cluster\nother/1.png,A\nother/2.png,B\n", ["1.png", "2.png"]
    assert labels_from(tmp_path, text, names) == ["A", "B"]  # the folder may have been renamed
    assert labels_from(tmp_path, text + "scans/2.png,C\n", names) == [None, "C"]
    (tmp_path / "other").mkdir()
    with pytest.raises(InputError, match="no row"):
        read_labels(tmp_path / "labels.csv", names[:1], tmp_path / "new")


AWKWARD = ["NA", "null", "01", "1", "a", "A", ",", '"', "=1+1", "'=1+1", "'", "-", "@x", ";"]


@given(st.lists(st.sampled_from(AWKWARD) | st.text("'\"=-,;a\\", min_size=1), min_size=1))
def test_labels_survive_the_round_trip_and_are_no_formulas(labels):
    names = [f"={number}.png" for number in range(len(labels))]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "labels.csv")
        write_labels(path, zip(names, labels, strict=True))
        assert read_labels(path, names) == labels
        assert path.read_text().splitlines()[1].startswith("'=0.png")


LISTS = {
    "clean": "{0}\n{1}\n{2}\n",
    "windows": "\ufeff{0}\r\n\r\n{1} \r\n{2}",
    "quoted": '"{0}"\n\'{1}\'\n"{2}"\n',
    "title": "My scans\n{2}\n{1}\n{0}\n{0}\n",
    "columns": 'Filename,Cluster\n{0},a\n"{1}";b\n{2}\tc\n',
}


@pytest.mark.parametrize("form", LISTS)
@pytest.mark.parametrize("prefix", ["images/", "../images/", "..\\images\\", "{folder}/images/"])
def test_every_form_of_list_reads_the_same(tmp_path, monkeypatch, form, prefix):
    monkeypatch.chdir(tmp_path)
    for folder in ("images", "lists"):
        Path(folder).mkdir()
    for name in NAMES:
        Image.new("L", (2, 2)).save(f"images/{name}")
    paths = [prefix.format(folder=tmp_path) + name for name in NAMES]
    Path("lists/list.txt").write_bytes(LISTS[form].format(*paths).encode())
    assert load_glyphs(Path("lists/list.txt")).glyphs.names == NAMES


def test_a_path_that_fits_two_files_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sub").mkdir()
    for name in ("a.png", "sub/a.png"):
        Image.new("L", (2, 2)).save(name)
    Path("sub/list.txt").write_text("a.png")
    with pytest.raises(InputError, match="both beside the list and in the current folder"):
        load_glyphs(Path("sub/list.txt"))


PAGE = np.arange(80, dtype=np.uint8).reshape(8, 10)
BOX = '3 1 2 4 7 0\n, 0 0 10 8 0\n" 5 0 6 1 1\n'
BOXES = {
    "clean": BOX,
    "windows": "\ufeff" + BOX.replace("\n", "\r\n\r\n"),
    "tabs": BOX.replace(" ", "\t"),
    "semicolons": BOX.replace(" ", ";"),
    "title": "Page 3 of the book\n" + BOX,
    "gaps": BOX.replace("\n,", "\n  4 2 5 7 0\n\t 4 2 5 7 0\n,"),
    "extra columns": BOX.replace("\n", " 95 sure\n"),
    "no page number": BOX.replace("7 0", "7"),
}


@pytest.fixture
def page_file(tmp_path):
    second = Image.fromarray(PAGE + 100)
    Image.fromarray(PAGE).save(tmp_path / "page.tif", save_all=True, append_images=[second])
    return tmp_path / "page.tif"


@pytest.mark.parametrize("form", BOXES)
@pytest.mark.parametrize("given_as", ["page.tif", "page.box", "page", "."])
def test_every_form_of_box_file_reads_the_same(page_file, form, given_as):
    page_file.with_suffix(".box").write_bytes(BOXES[form].encode())
    source = load_glyphs(page_file.parent / given_as)
    assert source.labels == ["3", ",", '"']
    expected = [PAGE[1:6, 1:4].tolist(), PAGE.tolist(), [[175]]]
    assert [image.tolist() for image in source.glyphs] == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a 1 2 40 7 0", "outside the page"),
        ("a 10 2 11 7 0", "outside the page"),
        ("a 1 2 x 7 0", "expected"),
        ("a 1 2 4 7 5", "page"),
    ],
)
def test_a_bad_box_is_refused(page_file, line, cause):
    page_file.with_suffix(".box").write_text(BOX + line)
    with pytest.raises(InputError, match=cause):
        load_glyphs(page_file)
