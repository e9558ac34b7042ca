"""Methods and scores that users write."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, v_measure_score

import search
from clustering import GlyphClusterer, Method
from clustering.naming.labelled import load_labelled
from clustering.scores import number_classes, work
from driving import ROOT, studies
from search.data.datasets import LabelledSet
from search.data.demo import write_set
from search.objectives.prepared import prepare
from servers import BIN

pytestmark = pytest.mark.usefixtures("no_plots")


def sorted_ari(insider, *options):
    options = ["--params", "glyphtune-out", "--labels", "data/labels.csv", *options]
    return float(re.search(r"ARI ([\d.]+)", insider.call("data", *options, program="glyphsort"))[1])


def test_hdbscan_is_tuned_with_a_pruner_and_used_by_glyphsort(insider):
    shutil.copy(ROOT / "examples/flat_method.py", insider.folder)
    write_set(insider.folder / "data", 330, seed=1)
    name = "flat_method:hdbscan"
    output = insider.call(*insider.tuning("--trials", 20, "--pruner", "median", method=name))
    [trials] = studies(insider.url)
    assert len(trials) == 20
    assert {trial.state.name for trial in trials} == {"COMPLETE", "PRUNED"}
    assert all(type(trial.params["components"]) is int for trial in trials)
    kinds = {(trial.params["selection"], "alpha" in trial.params) for trial in trials}
    assert kinds == {("eom", False), ("leaf", True)}
    params = insider.read()
    assert params["eps"] is None
    whole = params["scores"]["whole_set"]["ari"]
    assert sorted_ari(insider, "--method", name) == pytest.approx(whole, abs=1e-6)
    assert "Not recommended: glyphsort does better" in output
    assert "To use the result" not in output


def test_kmeans_is_tunable(insider):
    insider.call(*insider.tuning("--trials", 4, method="kmeans"))
    assert sorted_ari(insider) == pytest.approx(
        insider.read()["scores"]["whole_set"]["ari"], abs=1e-6
    )


def test_an_embedding_is_computed_once(insider):
    source = (ROOT / "examples/prepared_method.py").read_text()
    log = insider.folder / "embedded"
    logging = f"    print(len(glyphs), file=open({str(log)!r}, 'a'))\n    ink ="
    (insider.folder / "prepared_method.py").write_text(source.replace("    ink =", logging))
    insider.call(*insider.tuning(method="prepared_method:edges"))
    assert log.read_text().split() == ["90", "16"]


def test_rows_that_depend_on_the_other_glyphs_are_prepared_again(tmp_path):
    write_set(tmp_path, 40, seed=1)
    centred = Method(clusters=len, prepare=lambda glyphs: glyphs.shapes - glyphs.shapes.mean(0))
    subset = prepare(centred, LabelledSet.of("data", load_labelled(tmp_path))).subset(20, 0)
    assert np.allclose(subset.prepared.mean(0), 0)


def test_an_edited_helper_module_is_refused(insider):
    (insider.folder / "helper.py").write_text("def sizes(glyphs): return glyphs.shapes[:, 0]")
    (insider.folder / "middle.py").write_text("from helper import sizes")
    source = "import clustering, middle\nown = clustering.Method(clusters=middle.sizes)"
    (insider.folder / "mine.py").write_text(source)
    insider.call(*insider.tuning(method="mine:own"))
    (insider.folder / "helper.py").write_text("def sizes(glyphs): return glyphs.shapes[:, -1]")
    output = insider.call(*insider.tuning(method="mine:own"), succeeds=False)
    assert "the code of helper has changed" in output


def test_a_scripts_function_counts_but_not_the_rest_of_the_script(tmp_path):
    def fingerprint(scale, before=""):
        script = f"""{before}
from search.own_code import own_code
SCALE = {scale}
def scaled(x): return [SCALE * each for each in x]
def tree(x): return scaled(x)
print(own_code(None, [tree]).helpers)
"""
        return subprocess.check_output([BIN / "python", "-c", script])

    assert fingerprint(1) == fingerprint(1, before="trials = 100\n") != fingerprint(2)


def test_tune_takes_a_method_and_a_score_as_objects(insider):
    def by_size(glyphs, step, sides):
        return (glyphs.shapes[:, sides] // step) @ np.array([1, 100])[sides]

    def space(trial):
        import optuna

        if (step := trial.suggest_int("step", 1, 6)) > 3:
            raise optuna.TrialPruned
        return {"step": step, "sides": np.arange(trial.suggest_int("side_count", 1, 2))}

    with insider.as_new_process():
        method = Method(clusters=by_size, space=space)
        params = search.tune("data", method=method, score=v_measure_score, trials=10, subsets=2)
    [status] = insider.status()
    assert status["pruned"] and not status["failed"]
    data = load_labelled(insider.folder / "data")
    found = GlyphClusterer(params).fit_predict(data.glyphs)
    assert params.scores["whole_set"]["value"] == pytest.approx(v_measure_score(data.labels, found))


def test_work_is_what_inference_delivers(insider):
    insider.call(*insider.tuning("--score", "work", "--trials", 3, method="dbscan"))
    params, data = insider.read(), load_labelled(insider.folder / "data")
    whole = params["scores"]["whole_set"]
    eps = (whole["eps_from"] + whole["eps_below"]) / 2
    found = GlyphClusterer(insider.folder / "glyphtune-out", eps=eps).fit_predict(data.glyphs)
    assert whole["value"] == pytest.approx(1 - work(number_classes(data.labels)[0], found) / 90)
    assert adjusted_rand_score(data.labels, found) > 0.5
    refusal = insider.call(*insider.tuning(method="dbscan"), succeeds=False)
    assert "score was work, is now ari" in refusal


def test_a_received_study_imports_nothing(insider):
    insider.call(*insider.tuning("--trials", 2))
    (insider.folder / "puppet.py").write_text("raise SystemExit('imported')")
    insider.call("export")
    assert "puppet:method, tuned" in insider.call("status")
    assert json.loads(insider.call("status", "--json"))[0]["winner"] == "puppet:method"
