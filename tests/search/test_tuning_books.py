"""Tuning on a book's typed pages: the reading with --score cer, and the clustering."""

import csv
import json
from collections import Counter

import optuna
import pytest
from PIL import Image

from clustering import InputError, Params, glyphsort, glyphtext
from clustering.books.typed_pages import fitting_pages, read_typed_scans
from clustering.methods.params import choose_params
from clustering.naming.reading.settings import RANGES, ReadingSettings
from clustering.naming.typed.held_out import MOST_TESTED
from driving import Insider
from search.data.datasets import load_data
from search.data.demo_book import write_book
from search.data.options import DataSettings
from search.objectives.reading import ReadingProblem
from search.reports.verdict import objection

SHIPPED = ReadingSettings()._asdict()


@pytest.fixture(scope="module")
def tuned(tmp_path_factory, joined):
    """A finished search on two books, and what it printed."""
    with Insider(tmp_path_factory.mktemp("reading"), joined) as driver:
        write_book(driver.folder / "one", pages=2, typed=2)
        write_book(driver.folder / "two", pages=2, typed=2, seed=10)
        for scan in (driver.folder / "one").glob("*.png"):  # too coarse to be read without errors
            Image.open(scan).reduce(2).point(lambda grey: 255 * (grey > 110)).save(scan)
        yield driver, driver.call(*tuning(driver, "--trials", 4))


def tuning(driver, *options, books=("one", "two")):
    data = [word for book in books for word in ("--data", book)]
    return ["run", *data, "--score", "cer", "--workers", 1, *driver.address, *options]


def stored(driver):
    return optuna.load_study(study_name=None, storage=driver.url)


def test_the_result_is_the_lowest_error_and_the_commands_deliver_it(tuned, tmp_path):
    driver, _ = tuned
    study, file = stored(driver), driver.folder / "glyphtune-out/params.json"
    assert study.trials[0].params == {name: SHIPPED[name] for name in RANGES}
    assert len({trial.value for trial in study.trials}) > 1
    assert study.best_value == min(trial.value for trial in study.trials)

    params = choose_params(file)
    assert params.reading == SHIPPED | study.best_params
    assert params.describe(100) == choose_params().describe(100)
    assert params.scores["untuned_default"]["whole_set"]["value"] == study.trials[0].value

    glyphsort(driver.folder / "one", tmp_path / "run", params=file, parallel=False)
    report = glyphtext(tmp_path / "run", tmp_path / "text", parallel=False)
    assert report.held_out.rate == pytest.approx(
        study.best_trial.user_attrs["by_book"][0], abs=2e-3
    )


def test_reports_speak_of_an_error_rate(tuned):
    driver, output = tuned
    best, out = stored(driver).best_value, driver.folder / "again"
    [row] = json.loads(driver.call("status", "--json"))
    assert (row["best"], row["winner"]) == (best, "reading")
    exported = driver.call("export", "--storage", driver.url, "--out", out)
    for text in (output, exported, driver.call("status")):
        assert f"{best:.2%}" in text
        assert not any(word in text for word in ("EPS", "ARI", "subsets", "no longer"))
    assert (out / "params.json").read_text() == (out / "../glyphtune-out/params.json").read_text()
    assert (out / "plots/reading-stage1.png").is_file()
    with (out / "reading-stage1-log.csv").open() as log:
        assert min(float(row["cer"]) for row in csv.DictReader(log)) == best


def test_the_shipped_settings_alone_are_not_recommended(tuned, no_plots):
    driver, _ = tuned
    output = driver.call(*tuning(driver, "--trials", 1, "--out", "one", books=["two"]))
    assert "Not recommended: the shipped settings read no worse" in output


@pytest.mark.parametrize(("errors", "is_recommended"), [(100, False), (85, False), (75, True)])
def test_a_gain_must_be_more_than_chance(errors, is_recommended):
    shipped = {"whole_set": {"value": 100 / 2000, "by_book": [100 / 2000]}}
    scores = {"whole_set": {"value": errors / 2000}, "untuned_default": shipped}
    params = Params(method="average", score="cer", scores=scores, data=[{"characters": 2000}])
    assert (objection(params) is None) == is_recommended


def test_bad_input_is_refused(tuned):
    driver, _ = tuned
    write_book(driver.folder / "single", pages=2, typed=1)
    for message, command in {
        "needs 2 typed pages": tuning(driver, books=["single"]),
        "--holdout does not go": tuning(driver, "--holdout", 0.2),
        "it had 2 data sets": tuning(driver, books=["two"]),
    }.items():
        assert message in driver.call(*command, succeeds=False)


def test_a_text_that_is_not_its_pages_is_left_out(tmp_path):
    write_book(tmp_path / "book", pages=3, typed=3)
    (tmp_path / "book/page-2.txt").write_text("Quux zyx 1234, by Jove! " * 12)
    pages, shipped = fitting_pages(read_typed_scans(tmp_path / "book", False)[0])
    assert [page.title for page in pages] == ["page-1.png", "page-3.png"]
    assert shipped.rate < 0.02

    reported = []
    outcome = ReadingProblem([pages, pages], [0.9, 0.5])(SHIPPED, reported.append)
    assert (reported, outcome.value) == ([(shipped.rate + 0.5) / 2], shipped.rate)


def test_a_trial_reads_only_some_of_many_typed_pages(tmp_path):
    write_book(tmp_path / "book", pages=1, typed=1)
    for number in range(2, 51):
        for ending in ("png", "txt"):
            (tmp_path / f"book/page-{number}.{ending}").symlink_to(f"page-1.{ending}")
    scans, _ = read_typed_scans(tmp_path / "book", False)
    numbers = [int(each.scan.stem.removeprefix("page-")) for each in scans]
    assert len(set(numbers)) == MOST_TESTED and max(numbers) > 40


def test_typed_pages_are_one_labelled_set_for_the_clustering(tmp_path):
    texts = write_book(tmp_path / "book", pages=3, typed=2)
    [labelled] = load_data(DataSettings(data=(str(tmp_path / "book"),))).tuning
    found = Counter("".join(labelled.class_names[each] for each in labelled.classes if each >= 0))
    typed = Counter("".join("".join(texts[:2]).split()))
    assert (typed - found).total() + (found - typed).total() <= 0.02 * typed.total()
    assert set(labelled.glyphs.places["page"]) == {0, 1}

    glyphsort(tmp_path / "book", tmp_path / "run", parallel=False)
    (labels := tmp_path / "labels.csv").write_text(
        (tmp_path / "run/result.csv").read_text().replace(",cluster-", ",sort ")
    )
    settings = DataSettings(data=(str(tmp_path / "book"),), labels=(str(labels),))
    assert set(load_data(settings).tuning[0].glyphs.places["page"]) == {0, 1, 2}

    write_book(tmp_path / "bare", pages=1, typed=0)
    with pytest.raises(InputError, match="its pages have no labels"):
        load_data(DataSettings(data=(str(tmp_path / "bare"),)))
