"""Files that a release wrote must open in every later one. Never regenerate a fixture."""

import json
import re
import shutil
from pathlib import Path

import optuna
import optuna_dashboard
import pytest
from PIL import Image

from clustering import glyphtext
from clustering.methods.params import read_params
from clustering.naming.reading.settings import ReadingSettings
from clustering.results.reading import read_run
from driving import ROOT, optuna_storage, studies
from search.data.demo_book import page_text
from search.library.book import Recipe, process_book
from search.library.options import Options
from search.library.shelf import assign_folders

FIXTURES = ROOT / "tests/fixtures"


@pytest.fixture
def stored(insider):
    """A copy of the files of format 1, with the 60 rendered images that they were made from."""
    folder = shutil.copytree(FIXTURES / "format-1", insider.folder / "stored")
    glyphs = read_run(folder).glyphs
    for name, image in zip(glyphs.names, glyphs, strict=True):
        Image.fromarray(image).save(folder / name)
    return folder


def test_a_study_exports_and_resumes(insider, no_plots, stored):
    url = f"sqlite:///{stored}/study.db"
    insider.call("export", "--storage", url, "--out", "again")
    for name in ("params.json", "params-dbscan.json"):
        before, after = (json.loads((f / name).read_text()) for f in (stored, stored / "../again"))
        assert before.items() <= after.items()

    before = studies(url)
    data = ["--data", stored, "--labels", stored / "labels.csv", "--holdout", 0.3, "--subsets", 2]
    insider.call("run", *data, "--trials", 3, "--eps-trials", 5, "--storage", url, *insider.address)
    after = studies(url)
    assert [trials[:3] for trials in after] == before
    assert [len(trials) for trials in after] == [3, 3, 5, 5]

    insider.call("run", *data, "--trials", 6, "--method", "average", "--storage", url)
    extended = studies(url)[0]
    assert len(extended) == 6
    assert all(trial.distributions == before[0][0].distributions for trial in extended)
    assert insider.read()["version"] == 1
    with optuna_storage(url) as storage:
        for name in optuna.get_all_study_names(storage):
            note = optuna_dashboard.get_note(optuna.load_study(study_name=name, storage=storage))
            assert note.endswith("\n---\n")  # no line of the old note is taken for a remark


def test_parameters_and_earlier_runs_still_sort(insider, stored):
    def sort(*options):
        return insider.call(
            stored, "--labels", stored / "labels.csv", *options, program="glyphsort"
        )

    assert "ARI 1.000000" in sort("--params", stored / "params.json")
    assert "(dbscan, P = " in sort("--params", stored / "params-dbscan.json")
    assert "60 went into earlier clusters" in sort("--like", stored)


def exported(insider, name):
    """The URL of a copy of that study, whose export must hold all of the stored params.json."""
    folder = shutil.copytree(FIXTURES / "format-2" / name, insider.folder / name)
    url = f"sqlite:///{folder}/study.db"
    insider.call("export", "--storage", url)
    assert json.loads((folder / "params.json").read_text()).items() <= insider.read().items()
    return url


def test_a_study_of_work_exports_resumes_and_sorts(insider, no_plots, stored):
    url = exported(insider, "search")
    [before, _] = studies(url)
    data = ["--data", stored, "--labels", stored / "labels.csv", "--score", "work", "--subsets", 2]
    budget = ["--method", "average", "--trials", 4, "--eps-trials", 3]
    insider.call("run", *data, *budget, "--storage", url, *insider.address)
    after = studies(url)[0]
    assert after[:3] == before and len(after) == 4

    options = ["--params", "search/params.json", "--labels", stored / "labels.csv"]
    output = insider.call(stored, *options, program="glyphsort")
    assert float(re.search(r"ARI ([\d.]+)", output)[1]) > 0.95


def test_a_study_of_the_reading_exports(insider, no_plots):
    exported(insider, "reading")
    reading = read_params(insider.folder / "reading/params.json").reading
    assert reading and reading.items() <= ReadingSettings.of(reading)._asdict().items()


@pytest.fixture
def book(tmp_path):
    """The folder that `glyphtune apply` made of three short pages, of which two were typed."""
    return shutil.copytree(FIXTURES / "format-2/library", tmp_path / "library") / "book"


def test_a_run_of_pages_gives_its_text_without_the_scans(book, tmp_path):
    report = glyphtext(book / "run", tmp_path / "text")
    assert report.held_out.pages == 2
    for number in (1, 2, 3):
        text = (tmp_path / f"text/page-{number}.txt").read_text()
        assert text == (book / f"txt/page-{number}.txt").read_text()
    assert text.splitlines() == page_text(0).splitlines()[:3]


def test_the_record_of_written_files_tells_an_edited_one(book):
    (book / "txt/page-1.txt").write_text("proofread")
    glyphtext(book / "run", book / "txt")
    [kept] = {path.name for path in book.glob("txt/[!.]*")} - {f"page-{n}.txt" for n in (1, 2, 3)}
    assert kept.startswith("page-1-edited-")
    assert (book / "txt" / kept).read_text() == "proofread"


def test_a_book_keeps_its_folder_and_its_text_counts_as_done(book):
    source = Path(json.loads((book / "book.json").read_text())["source"])
    assert assign_folders([source], book.parent) == {source: book}
    recipe = Recipe.of(Options((source,), book.parent, like=book / "run"))  # so it needs no scans
    result = process_book(source, book, recipe)
    assert (result.text.pages, result.text.named_share, result.log) == (3, 1, [])
