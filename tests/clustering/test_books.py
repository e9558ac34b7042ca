"""Pages in and text out, through the two commands."""

import csv
import re
import runpy
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from lxml import etree
from PIL import Image
from rapidfuzz.distance import Levenshtein

import clustering
from clustering.commands import glyphtext as command
from clustering.files.stamps import positions, stamps_in
from clustering.results.reading import read_run
from search.data.demo_book import page_text, render_page, write_book

HEBREW = str.maketrans("abcdefghijklmnopqrstuvwxyz", "אבגדהוזחטיכלמנסעפצקרשתךםןף")


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    """Four pages of which two are typed, with their run and their text."""
    folder = tmp_path_factory.mktemp("typed")
    texts = write_book(folder / "book", pages=4, typed=2)
    summary = clustering.glyphsort(folder / "book", folder / "run").summary
    report = clustering.glyphtext(folder / "run", folder / "text")
    return folder, texts, summary, report


@pytest.fixture
def book(typed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path(shutil.copytree(typed[0] / "book", "book"))


def glyphtext(*arguments, fails=None):
    result = CliRunner().invoke(command.main, list(map(str, arguments)), catch_exceptions=False)
    assert (result.exit_code != 0) == bool(fails), result.output
    assert (fails or "") in result.output
    return result.output


def error_rate(file, truth):
    return Levenshtein.distance(Path(file).read_text("utf-8").strip(), truth.strip()) / len(truth)


def read(book, **options):
    summary = clustering.glyphsort(book, "run", **options).summary
    return "\n".join([*summary, glyphtext("run")])


def decide(file, rows):
    with open(file, "w", encoding="utf-8", newline="") as output:
        csv.writer(output).writerows([("Filename", "Cluster", "Source"), *rows])


def test_typed_pages_teach_the_others(typed):
    folder, texts, summary, report = typed
    assert "Taken as pages: 4 in all, 2 typed" in "\n".join(summary)
    for number, text in enumerate(texts, 1):
        assert error_rate(folder / f"text/page-{number}.txt", text) <= 0.01 * (number > 2)
    assert report.named_share > 0.99
    assert (report.held_out.pages, report.doubtful) == (2, [])
    assert report.held_out.rate < 0.03


def test_one_core_gives_the_same_files_and_a_rerun_keeps_nothing_aside(typed, book):
    for _ in range(2):
        clustering.glyphsort(book, "run", parallel=False)
        clustering.glyphtext("run", parallel=False)
    assert Path("run/result.csv").read_bytes() == (typed[0] / "run/result.csv").read_bytes()
    assert (
        Path("glyphtext-out/page-4.txt").read_bytes() == (typed[0] / "text/page-4.txt").read_bytes()
    )
    assert not [*Path().glob("**/kept-*"), *Path().glob("**/.cutting-*")]


@pytest.mark.parametrize(
    "retype",
    [
        lambda lines: [" ".join(lines)],
        lambda lines: lines[:3] + lines[5:-2],
        lambda lines: lines[7:] + lines[:7],
        lambda lines: [line.replace("he ", "eh ", n % 3 == 0) for n, line in enumerate(lines)],
        lambda lines: [line.replace("fi", "ﬁ").replace(" ", "  ") + "\r" for line in lines],
    ],
    ids=["paragraph", "missing lines", "out of order", "slips", "untidy"],
)
def test_text_as_people_type_it(typed, book, retype):
    for file in book.glob("*.txt"):
        file.write_text("\n".join(retype(file.read_text().splitlines())), encoding="utf-8")
    assert "2 typed" in read(book)
    assert error_rate("glyphtext-out/page-4.txt", typed[1][3]) < 0.025


@pytest.mark.parametrize("others_fit", [True, False])
def test_text_of_another_page_is_reported_and_not_learned(typed, book, others_fit):
    words = np.random.default_rng(0).permutation(page_text(9)[::-1].split())
    wrong = "\n".join(" ".join(line) for line in np.array_split(words, 14))
    for file in [] if others_fit else list(book.glob("*.txt")):
        file.unlink()
    (book / "page-3.txt").write_text(wrong)
    output = read(book)
    assert "does not fit page-3.png: the text in page-3.txt" in output
    if others_fit:
        assert error_rate("glyphtext-out/page-3.txt", typed[1][2]) < 0.01
    else:
        assert set(Path("glyphtext-out/page-3.txt").read_text()) == set("\ufffd \n")


def test_naming_clusters_gives_the_text_and_nothing_unnamed_is_invented(typed, book):
    for file in book.glob("*.txt"):
        file.unlink()
    assert re.search(r"^0 of \d+ glyphs are named", read(book), re.MULTILINE)
    truth, run = read_run(typed[0] / "run"), read_run(Path("run"))
    name_at = {
        (page, *box): truth.names.texts[code]
        for (page, _, box, *_), code in zip(
            truth.glyphs.places.tolist(), truth.names.codes, strict=True
        )
    }
    votes = [Counter() for _ in run.titles]
    for (page, _, box, *_), cluster in zip(run.glyphs.places.tolist(), run.clusters, strict=True):
        votes[cluster][name_at.get((page, *box), "")] += 1
    names = [each.most_common(1)[0][0] for each in votes]
    rows = [
        (file, names[k], "cluster")
        for file, k in zip(run.glyphs.names, run.clusters, strict=True)
        if names[k]
    ]
    decide("all.csv", rows)
    glyphtext("run", "--labels", "all.csv")
    assert error_rate("glyphtext-out/page-4.txt", typed[1][3]) < 0.02
    decide("some.csv", [row for row in rows if row[1] != "c"])
    glyphtext("run", "--labels", "some.csv")
    assert error_rate("glyphtext-out/page-4.txt", typed[1][3].replace("c", "\ufffd")) < 0.02


def test_what_a_person_decided_is_never_overruled(typed, book):
    run = read_run(typed[0] / "run")
    files = [name for name in run.glyphs.names if name.startswith("page-4")]
    plain = (typed[0] / "text/page-4.txt").read_text()
    assert plain[:3].isalpha()
    for rows, start in (
        ([(files[0], "<&", "glyph"), (files[1], "", "dropped")], "<&"),
        ([(files[0], "", "noise"), (files[1], "Ω", "cluster")], "Ω"),
        ([(files[0], "ß", "glyph"), (files[1], "", "piece of left")], "ß"),
        ([(files[0], "", "piece of right"), (files[1], "ß", "glyph")], "ß"),
    ):
        decide("decided.csv", rows)
        glyphtext(typed[0] / "run", "--labels", "decided.csv")
        found = Path("glyphtext-out/page-4.txt").read_text()
        assert found.replace(" ", "").startswith(start + plain.replace(" ", "")[2:9])


def test_a_rerun_keeps_the_decided_glyphs_of_a_download_whole(typed, book):
    """Without its typed pages, the book is cut in other places."""
    run = read_run(typed[0] / "run")
    for file in book.glob("*.txt"):
        file.unlink()
    with open("download.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(("Filename", "Cluster", "Source", "Check"))
        for number, name in enumerate(run.glyphs.names):
            check = f"g{stamps_in(run.keys[number]):08x}"
            csv.writer(file).writerow((name, f"n{number % 7}", "glyph", check))
    assert not np.isin(run.keys, clustering.glyphsort(book, "free").run.keys).all()
    again = clustering.glyphsort(book, "run", labels="download.csv").run
    places = positions(run.keys, again.keys)
    assert again.names.take(places).labels() == [f"n{number % 7}" for number in range(len(places))]


def test_like_carries_the_names_to_the_next_volumes(typed, book):
    like = typed[0] / "run"
    for volume in (1, 2):
        texts = write_book(Path(f"volume{volume}"), pages=2, typed=0, seed=10 * volume)
        clustering.glyphsort(f"volume{volume}", f"run{volume}", like=like)
        glyphtext(like := f"run{volume}", "--out", f"text{volume}")
        assert error_rate(f"text{volume}/page-2.txt", texts[1]) < 0.015


@pytest.mark.parametrize("ending", ["pdf", "tif"])
def test_one_file_of_pages_gives_the_text_of_the_folder(typed, book, ending):
    import pypdfium2 as pdfium

    pages = [Image.open(file) for file in sorted(book.glob("*.png"))]
    if ending == "tif":
        pages[0].save("whole.tif", save_all=True, append_images=pages[1:])
    else:
        document = pdfium.PdfDocument.new()
        for picture in pages:
            page, image = document.new_page(*picture.size), pdfium.PdfImage.new(document)
            image.set_bitmap(pdfium.PdfBitmap.from_pil(picture))
            image.set_matrix(pdfium.PdfMatrix().scale(*picture.size))
            page.insert_obj(image)
            page.gen_content()
        document.save("whole.pdf")
    Path("whole.txt").write_text("\f".join(typed[1][:2]))
    read(f"whole.{ending}")
    expected = (typed[0] / "text/page-4.txt").read_text()
    assert Path("glyphtext-out/whole-0004.txt").read_text() == expected


@pytest.mark.parametrize("format", ["page", "alto", "box"])
def test_output_reads_back_and_mixes_with_bare_pages(typed, book, format):
    glyphtext(typed[0] / "run", "--format", format, "--out", "written")
    for file in book.glob("*.txt"):
        file.unlink()
    for file in Path("written").glob("page-[12].[xb]*"):
        shutil.copy(file, book)
    assert "4 in all, 2 with boxes" in read(book)
    assert error_rate("glyphtext-out/page-1.txt", typed[1][0]) == 0
    assert error_rate("glyphtext-out/page-4.txt", typed[1][3]) < 0.025
    clustering.glyphsort(book / "page-2.png", "boxed")
    glyphtext("boxed", "--out", "again")
    assert error_rate("again/page-2.txt", typed[1][1]) == 0


def test_lines_and_the_specimen(typed, book):
    glyphtext(typed[0] / "run", "--format", "lines")
    assert (
        Path("glyphtext-out/page-1-002.gt.txt").read_text().strip() == typed[1][0].splitlines()[1]
    )
    glyphtext(typed[0] / "run", "--format", "specimen", "--out", "specimen")
    assert ",e,U+0065," in next(Path("specimen").glob("*.csv")).read_text()


def test_right_to_left_text_comes_in_logical_order(tmp_path, monkeypatch):
    """The pages show Latin shapes from right to left, and are typed as Hebrew letters."""
    monkeypatch.chdir(tmp_path)
    Path("book").mkdir()
    for number in range(3):
        lines = [f"{line[:20]} 1809 {line[20:]}" for line in page_text(number).lower().splitlines()]
        lines = [" ".join(line.split()) for line in lines]
        printed = "\n".join(line[::-1].replace("9081", "1809") for line in lines)
        render_page(printed, number).save(f"book/{number}.png")
        text = "\n".join(lines).translate(HEBREW)
        if number < 2:
            Path(f"book/{number}.txt").write_text(text, encoding="utf-8")
    read("book")
    assert error_rate("glyphtext-out/2.txt", text) < 0.02


def test_blank_and_damaged_pages(typed, book, glyphsort):
    Image.new("L", (900, 800), 230).save(book / "page-5.png")
    (book / "page-6.png").write_bytes((book / "page-1.png").read_bytes()[:5000])
    glyphsort(book, fails="page-6.png")
    assert not Path("out").exists()
    assert "2 typed, 1 blank" in glyphsort(book, "--skip-unreadable").output
    assert "Pages without text: page-5.png; page-6.png" in glyphtext("out")
    assert not Path("glyphtext-out/page-5.txt").read_text().strip()
    glyphsort(book / "page-5.png", "--as", "pages", fails="no print was found")


def test_skipping_an_unreadable_transcription_keeps_its_page(typed, book, glyphsort):
    (book / "page-3.txt").write_text(typed[1][2], encoding="utf-16")
    glyphsort(book, fails="page-3.txt: not UTF-8")
    assert "Skipped page-3.txt" in glyphsort(book, "--skip-unreadable").output
    glyphtext("out")
    assert error_rate("glyphtext-out/page-3.txt", typed[1][2]) < 0.01


def test_text_typed_after_the_run_and_scans_that_have_moved(typed, book):
    assert "typed since" not in read(book)
    (book / "page-3.txt").write_text(typed[1][2])
    assert "typed since: page-3.png\n" in glyphtext("run")
    glyphtext("run", "--format", "box", "--out", "boxes")
    book.rename("moved")
    glyphtext("run", "--out", "boxes")
    assert error_rate("boxes/page-4.txt", typed[1][3]) < 0.01
    glyphtext("run", "--format", "lines", fails="needs the scans")
    glyphtext("run", "--out", "moved", fails="taken for typed text")


def test_a_region_holds_the_outlines_of_its_lines(typed, book):
    def points(element):
        return np.array(re.findall(r"(\d+),(\d+)", element.find("{*}Coords").get("points")), int)

    glyphtext(typed[0] / "run", "--format", "page")
    lines = list(etree.parse("glyphtext-out/page-4.xml").iter("{*}TextLine"))
    assert lines
    for line in lines:
        region = points(line.getparent())
        assert ((region.min(0) <= points(line)) & (points(line) <= region.max(0))).all()


def test_as_overrides_what_the_content_says(book, glyphsort):
    assert "4 glyphs in" in glyphsort(book, "--as", "glyphs").output
    glyphtext("out", fails="no place on a page")
    render_page("ab", 0).save("two.png")
    assert "1 glyphs in" in glyphsort("two.png", out="one").output
    assert "2 glyphs in" in glyphsort("two.png", "--as", "pages", out="two").output


def test_bad_calls_get_a_message_and_lose_nothing(typed, book):
    read(book)
    glyphtext("book", fails="not the output folder")
    for out in ("book", "book/page"):
        glyphtext("run", "--format", "page", "--out", out, fails="taken for typed text")
    Path("glyphtext-out/page-3.txt").write_text("proofread")
    assert "Kept your edited page-3.txt" in glyphtext("run")
    Path("params.json").write_text('{"method": "average", "reading": {"haste": 1}}')
    glyphtext("run", "--params", "params.json", fails="no reading parameter 'haste'")
    Path("run/pages/00002.npz").write_bytes(b"damaged")
    glyphtext("run", fails="00002.npz: missing or damaged")
    assert error_rate("glyphtext-out/page-2.txt", typed[1][1]) == 0


def test_neither_command_imports_a_search_library(book):
    script = (
        "import sys, clustering; clustering.glyphsort('book', 'run'); clustering.glyphtext('run');"
        "print(*{'ray', 'optuna', 'search', 'sklearn'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", script]).strip()


def test_a_line_level_box_file_is_a_line_with_its_text(shared, book):
    output = read(shared / "cases/box-line-level")
    assert int(re.search(r"(\d+) glyphs in", output)[1]) > 10
    assert len(set(read_run(Path("run")).glyphs.places["box"][:, 0])) > 10


@pytest.mark.parametrize(("name", "most"), [("french-18c", 0.04), ("hobbes-1668", 0.03)])
def test_real_books(shared, book, name, most):
    truth = shared / "data/books" / name
    later = sorted(path.name for path in truth.iterdir() if path.suffix in (".txt", ".xml"))[3:]
    read(shutil.copytree(truth, "real", ignore=lambda *_: later, copy_function=shutil.copyfile))
    assert runpy.run_path(str(shared / "tools/cer"))["cer"](truth, "glyphtext-out") < most
