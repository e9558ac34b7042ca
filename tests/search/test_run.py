import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import adjusted_rand_score

from browser import ResultPage
from clustering import GlyphClusterer, InputError
from clustering.methods.params import choose_params
from clustering.naming.labelled import load_labelled
from driving import BUDGET, ROOT, Insider, assert_budget_met, studies
from search.data.datasets import Draw, load_data
from search.data.demo import write_set
from search.settings import Settings, read_settings
from servers import BIN, free_port, is_listening, wait_for


@pytest.fixture(scope="module")
def tuned(tmp_path_factory, joined):
    """A finished search with both methods and a holdout."""
    with Insider(tmp_path_factory.mktemp("tuned"), joined) as driver:
        write_set(driver.folder / "<b>*scans*", 400, seed=5)
        (driver.folder / "study.toml").write_text(
            'data = "<b>*scans*"\ntrials = 6\neps-trials = 20\nsubsets = 4\nholdout = 0.25\n'
        )
        driver.output = driver.call("run", "study.toml", *driver.address)
        driver.out = driver.folder / "glyphtune-out"
        yield driver


def read(path):
    return json.loads(path.read_text())


def test_both_methods_are_compared_and_the_winner_is_kept(tuned):
    for text in ("4 subsets of 200", "average, tuned", "dbscan, tuned", "default, untuned"):
        assert text in tuned.output
    each = [read(tuned.out / f"params-{method}.json") for method in ("average", "dbscan")]
    winner = max(each, key=lambda params: params["scores"]["fresh_subsets"]["ari"])
    assert read(tuned.out / "params.json") == winner
    assert each[1]["p"] >= 1
    assert list(each[1]["eps_by_size"]) == ["50", "200"]
    assert len(list(tuned.out.glob("plots/dbscan-*.png"))) == 6
    assert len((tuned.out / "dbscan-stage2-log.csv").read_text().splitlines()) == 1 + 20


def test_an_edited_eps_holds_for_every_size(tuned, tmp_path):
    file = tuned.out / "params-dbscan.json"
    assert choose_params(file).eps_for(50) != choose_params(file).eps
    (tmp_path / "params.json").write_text(json.dumps(read(file) | {"eps": 0.25}))
    assert {choose_params(tmp_path).eps_for(size) for size in (10, 50, 200, 10_000)} == {0.25}


@pytest.mark.parametrize("method", ["average", "dbscan"])
def test_reported_scores_are_what_inference_delivers(tuned, method):
    file = tuned.out / f"params-{method}.json"
    params, data = read(file), load_data(read_settings(tuned.folder / "study.toml", {}))

    def scored(part, **options):
        found = GlyphClusterer(file, **options).fit_predict(part.glyphs)
        return adjusted_rand_score(part.classes, found)

    [tuning], [holdout], scores = data.tuning, data.holdout, params["scores"]
    assert len(holdout) == 100
    assert not set(tuning.glyphs.names) & set(holdout.glyphs.names)
    assert scores["holdout"]["ari"] == pytest.approx(scored(holdout))
    whole = scores["whole_set"]
    middle = (whole["eps_from"] + whole["eps_below"]) / 2  # float32 heights vary with the threads
    assert whole["ari"] == pytest.approx(scored(tuning, eps=middle))
    for key, draw in (("tuning_subsets", Draw.TUNING), ("fresh_subsets", Draw.FRESH)):
        values = [scored(tuning.subset(200, 0, draw, number)) for number in range(4)]
        assert scores[key]["ari"] == pytest.approx(np.mean(values))
        assert scores[key]["spread"] == pytest.approx(np.std(values), abs=1e-4)

    status = json.loads(tuned.call("status", "--json"))
    [second] = [row for row in status if row["method"] == method and "eps" in row["stage"]]
    assert second["best"] == scores["tuning_subsets"]["ari"]


def test_export_needs_only_the_database(tuned, tmp_path):
    shutil.copy(tuned.out / "study.db", tmp_path)
    tuned.call("export", "--out", tmp_path)
    for file in tuned.out.rglob("*.*"):
        if "study.db" not in file.name:
            assert file.read_bytes() == (tmp_path / file.relative_to(tuned.out)).read_bytes()


def test_the_dashboard(tuned, page, tmp_path):
    port = free_port()
    tuned.start("dashboard", "--port", port)
    wait_for(lambda: is_listening("127.0.0.1", port))
    assert not is_listening("127.0.0.2", port)
    home = f"http://127.0.0.1:{port}"
    assert page.request.get(f"{home}/api/studies", headers={"Host": "a.example"}).status == 403
    listed = page.request.get(f"{home}/api/studies").json()["study_summaries"]
    for stage, title in (("1-distance", "ARI over Q"), ("2-eps", "Mean ARI over EPS")):
        [study] = [each for each in listed if f"dbscan/{stage}" in each["study_name"]]
        address = f"{home}/dashboard/studies/{study['study_id']}"
        page.goto(address)
        page.get_by_text(title).wait_for()
        page.goto(f"{address}/trials")
        ran_on_a_worker = ("seconds", "node") if stage == "1-distance" else ()
        for attribute in ("P", "eps", "clusters", *ran_on_a_worker):
            page.get_by_text(re.compile(rf"^{attribute} \S")).first.wait_for()
        page.goto(f"{address}/note")
        page.get_by_text("<b>*scans*: 400 images").first.wait_for()
        picture = page.get_by_alt_text("The worst confusions")
        wait_for(lambda picture=picture: picture.evaluate("image => image.naturalWidth"))


def test_resuming_redoes_nothing_and_meets_a_larger_budget(insider, no_plots):
    url = insider.url
    insider.call(*insider.tuning())
    calls = insider.calls()
    insider.call(*insider.tuning())
    assert_budget_met(url)
    insider.call(*insider.tuning("--eps-trials", BUDGET + 5))
    assert insider.calls() == calls
    insider.call(*insider.tuning("--trials", BUDGET + 3))
    assert len(studies(url)[0]) == BUDGET + 3

    def refusal(*options):
        return insider.call(*insider.tuning(*options), succeeds=False)

    assert "seed was 0, is now 1; subsets was 3, is now 4" in refusal("--seed", 1, "--subsets", 4)
    with (insider.folder / "puppet.py").open("a") as method:
        method.write("EDITED = True\n")
    assert "code was" in refusal()
    labels = insider.folder / "data/labels.csv"
    labels.write_text(labels.read_text().replace(",e\n", ",t\n", 1))
    assert "the labels of data differ" in refusal()
    (insider.folder / "data/1-00007.png").unlink()
    assert "the images of data differ (90 then, 89 now)" in refusal()


def test_a_deleted_study_starts_afresh_in_the_same_folder_as_its_data(insider, no_plots):
    for _ in range(2):
        insider.call(*insider.tuning("--out", "data"))
        assert_budget_met(f"sqlite:///{insider.folder}/data/study.db")
        for file in insider.folder.glob("data/study.db*"):
            file.unlink()


def test_few_labels_give_no_eps_for_small_sizes(insider, no_plots):
    write_set(insider.folder / "data", 600, seed=1)
    labels = insider.folder / "data/labels.csv"
    labels.write_text("\n".join(labels.read_text().splitlines()[:151]))
    insider.call(*insider.tuning(method="average"))
    params = read(insider.folder / "glyphtune-out/params.json")
    assert list(params["eps_by_size"]) == ["200", str(params["subset_size"])]


def test_the_example_method_on_two_sets_with_some_labels(insider, no_plots):
    shutil.copy(ROOT / "examples/own_method.py", insider.folder)
    write_set(insider.folder / "more", 80, seed=2)
    labels = insider.folder / "more/labels.csv"
    labels.write_text("\n".join(labels.read_text().splitlines()[:41]))
    insider.call(*insider.tuning("--data", "more", method="own_method:ward"))
    params = read(insider.folder / "glyphtune-out/params.json")
    assert [each["labelled"] for each in params["data"]] == [90, 40]

    whole = params["scores"]["whole_set"]
    eps = (whole["eps_from"] + whole["eps_below"]) / 2
    options = ["--params", "glyphtune-out/params.json", "--method", "own_method:ward"]
    options += ["--eps", eps, "--labels"]
    outputs = [
        insider.call(name, *options, f"{name}/labels.csv", program="glyphsort")
        for name in ("data", "more")
    ]
    scores = [float(re.search(r"ARI ([\d.]+)", output)[1]) for output in outputs]
    assert np.mean(scores) == pytest.approx(whole["ari"], abs=1e-6)


def test_cluster_correct_and_tune(insider, no_plots, page):
    (insider.folder / "data/1-00000.png").rename(insider.folder / "data/<script>.png")
    insider.call("data", program="glyphsort")
    lines = (insider.folder / "glyphsort-out/result.txt").read_text().splitlines()
    first, second, third = (line.split() for line in lines[:3])
    result = ResultPage(page, insider.folder / "glyphsort-out/result.html")
    result.rename(2, "NA")
    result.rename(0, "=1+1")
    result.rename(1, "=1+1")
    result.move(first[:1], "NA")
    shutil.copy(result.download(), insider.folder / "corrected.csv")

    source = load_labelled(insider.folder / "data", insider.folder / "corrected.csv")
    labels = dict(zip(source.glyphs.names, source.labels, strict=True))
    assert {name for name in labels if labels[name] == "=1+1"} == {*first[1:], *second}
    assert {name for name in labels if labels[name] == "NA"} == {first[0], *third}
    assert "<script>.png" in labels
    insider.call(*insider.tuning("--labels", "corrected.csv", method="average"))
    [data] = read(insider.folder / "glyphtune-out/params.json")["data"]
    assert (data["labelled"], data["classes"]) == (len(first + second + third), 2)


def test_tuning_from_python_on_an_embedded_ray_with_the_output_inside_the_data(tmp_path):
    write_set(tmp_path / "data", 90, seed=1)
    script = """
import clustering, search
for trials in (3, 4):  # each starts a Ray of its own
    params = search.tune("data", method="dbscan", trials=trials, subsets=2, out="data/out")
print(len(clustering.GlyphClusterer(params).fit(["data/1-00000.png"]).labels_), params.method)
"""
    output = subprocess.check_output([BIN / "python", "-c", script], cwd=tmp_path, text=True)
    assert output.endswith("1 dbscan\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("trails = 3", "unknown field `trails`"),
        ("trials = 0", "`trials`"),
        ("holdout = nan", "`holdout`"),
        ("trials =", "study.toml"),
    ],
)
def test_bad_settings_are_named(tmp_path, text, cause):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_settings(tmp_path / "study.toml", {})


def test_a_folder_of_pages_with_a_damaged_one_and_a_csv(tmp_path):
    for name in ("a", "b"):
        Image.new("L", (9, 9)).save(tmp_path / f"{name}.png")
        (tmp_path / f"{name}.box").write_text("x 0 0 3 3 0\nx 3 3 6 6 0\n")
    (tmp_path / "b.png").write_text("damaged")
    settings = Settings(data=(str(tmp_path),), skip_unreadable=True)
    data = load_data(settings)
    assert [(each.name, each.weight) for each in data.tuning] == [("a", 1)]
    assert data.skipped == ["b.png: not an image, or a damaged one"]
    (tmp_path / "corrected.csv").write_text("Filename,Cluster\n")
    with pytest.raises(InputError, match="has labels in box files and in corrected"):
        load_data(settings)


def test_each_page_of_a_folder_is_a_set(shared):
    data = load_data(Settings(data=(str(shared / "data/fraktur"), str(shared / "data/sus"))))
    assert [each.weight for each in data.tuning] == [1 / 7] * 7 + [1]
