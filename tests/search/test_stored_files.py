"""Files that a release wrote must open in every later one. Never regenerate a fixture."""

import json
import shutil

import optuna
import optuna_dashboard
import pytest
from PIL import Image

from clustering.results.reading import read_run
from driving import ROOT, optuna_storage, studies


@pytest.fixture(
    params=sorted(ROOT.glob("tests/fixtures/format-*/study.db")), ids=lambda path: path.parent.name
)
def stored(request, insider):
    """A copy of the files, with the 60 rendered images that they were made from."""
    folder = shutil.copytree(request.param.parent, insider.folder / "stored")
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
