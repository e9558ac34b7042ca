"""Decisions on their way through the page, a spreadsheet, a rerun and the next batch."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from browser import ResultPage
from clustering.naming.labelled import load_labelled
from clustering.naming.names import Mark
from clustering.results.reading import read_run
from search.data.demo import write_set

FIXTURES = Path(__file__).parents[1] / "fixtures"
AWKWARD = ["01", "=1+1", "1.", "TRUE", '"', "1/2", "ſ", "-", "1e5", "'", ",", "7"]  # noqa: RUF001


@pytest.fixture
def spreadsheet(missing, tmp_path):
    """Opens a CSV in LibreOffice, and saves it with semicolons."""
    if not shutil.which("soffice"):
        missing("soffice is not on PATH")

    def resave(path):
        opened = shutil.copy(path, tmp_path / "sheet.csv")
        command = [
            "soffice",
            "--headless",
            f"-env:UserInstallation={(tmp_path / 'office').as_uri()}",
        ]
        # Separator, quotation mark and UTF-8; on import, also detect dates and truth values.
        command += ["--infilter=CSV:44,34,76,1,,0,false,true"]
        command += ["--convert-to", "csv:Text - txt - csv (StarCalc):59,34,76"]
        subprocess.run(
            [*command, "--outdir", tmp_path / "saved", opened], check=True, capture_output=True
        )
        return tmp_path / "saved/sheet.csv"

    return resave


def decisions(rows):
    return {
        row["Filename"]: (row["Cluster"], row["Source"])
        for row in rows
        if row["Source"].split(":")[0] not in ("", "suggested")
    }


def test_every_decision_survives(glyphsort, scans, page, browser, spreadsheet):
    first = glyphsort(scans).clusters
    result = ResultPage(page, "out/result.html")
    result.press("ArrowDown Delete Shift+Delete x Enter Escape")
    for name in AWKWARD:
        page.keyboard.type(f"{name}\n")
    decided = decisions(result.rows())
    assert len(set(decided.values())) == len(AWKWARD) + 3
    saved = spreadsheet(result.download())
    assert saved.read_text().count(";") >= 3 * 60

    # A rerun finds the decisions in the browser.
    Image.new("L", (9, 9)).save(scans / "0.png")
    glyphsort(scans, "--eps", 0.3)
    result.reload()
    assert decisions(result.rows()) == decided

    # Another browser gets them from the file.
    glyphsort(scans, "--labels", saved, out="labelled")
    glyphsort(scans, "--like", "out", "--labels", saved, out="like")
    for folder in ("labelled", "like"):
        with browser.new_context() as context:
            assert (
                decisions(ResultPage(context.new_page(), f"{folder}/result.html").rows()) == decided
            )

    write_set(Path("next"), 60, seed=2)
    assert set(AWKWARD[:3]) < {
        t.removeprefix("'") for t in glyphsort("next", "--like", "like", out="n").clusters.values()
    }
    assert len(read_run(Path("n")).carried) == len(first) + 1 - 2


def test_a_download_that_was_edited_beats_the_browser_but_not_later_edits(glyphsort, scans, page):
    glyphsort(scans)
    result = ResultPage(page, "out/result.html")
    result.press("a Enter b Enter")
    edited = result.download().read_text("utf-8").replace(",a,", ",A,").replace(",b,", ",B,")
    Path("edited.csv").write_text(edited, "utf-8")
    result.rename(1, "later")
    glyphsort(scans, "--labels", "edited.csv")
    result.reload()
    assert {label for label, _ in decisions(result.rows()).values()} == {"A", "later"}


def stored_run(name):
    """A copy of a fixture as `out`, and its images as `images`."""
    run = read_run(Path(shutil.copytree(FIXTURES / name, "out")))
    Path("images").mkdir()
    for file, image in zip(run.glyphs.names, run.glyphs, strict=True):
        Image.fromarray(image).save(f"images/{file}")
    return run


def test_the_edits_of_a_format_1_page_reach_the_next_result(glyphsort, scans, page):
    stored_run("format-1")
    stored = json.loads((FIXTURES / "format-1/page/storage.json").read_text())
    shutil.copy(FIXTURES / "format-1/page/result.html", "out")
    glyphsort("images")
    glyphsort("images", "--eps", 0.2)
    result = ResultPage(page, "out/result.html")
    page.evaluate("stored => Object.assign(localStorage, stored)", stored)
    result.reload()

    old = read_run(FIXTURES / "format-1", FIXTURES / "format-1/page/corrected-labels.csv")
    rows = zip(
        old.glyphs.names, old.names.origins, old.names.labels(), old.names.marks, strict=True
    )
    expected = {file: label or "" for file, origin, label, mark in rows if origin > 2}
    assert {file: label for file, (label, _) in decisions(result.rows()).items()} == expected
    assert (old.names.marks == Mark.DROPPED).sum() == 1


def test_format_2_still_reads(glyphsort, scans, page):
    run = stored_run("format-2/run")
    assert len(run.carried) == 20
    download = FIXTURES / "format-2/run/corrected-labels.csv"
    labels = read_run(Path("out"), download).names.labels()
    assert labels == load_labelled(Path("images"), download).labels
    assert set(labels) == {"a", "01", "x", None}

    glyphsort("images")
    result = ResultPage(page, "out/result.html")
    [record] = json.loads((FIXTURES / "format-2/run/storage.json").read_text()).values()
    page.evaluate("text => (localStorage[`glyphtune-edits-2-${location.pathname}`] = text)", record)
    result.reload()
    assert load_labelled(Path("images"), result.download()).labels == labels
