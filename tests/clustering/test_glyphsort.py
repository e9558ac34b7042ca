import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from clustering.files import finding
from clustering.files.labels import write_labels
from clustering.methods.average import DEFAULTS
from clustering.methods.params import choose_params
from clustering.naming.labelled import load_labelled
from clustering.results import writing
from clustering.scores import score
from scans import CHANGES, PAGES, changed, real
from search.data.demo import write_set

METHODS = [[], ["--params", "published"]]


def groups(path):
    return {frozenset(line.split()) for line in path.read_text().splitlines()}


def ari(result):
    return float(re.search(r"ARI ([\d.]+)", result.output)[1])


def test_the_published_clusters(glyphsort, shared, tmp_path):
    labels = ["--labels", shared / "data/sus/@0CLUSTERING.csv"]
    result = glyphsort(shared / "reference/list5000.txt", "--params", "published", *labels)
    assert groups(tmp_path / "out/result.txt") == groups(shared / "reference/list5000.expected.txt")
    assert ari(result) == 0.957723


def test_the_shipped_default_on_real_scans(shared):
    def scored(glyphs, classes):
        return score(classes, choose_params().cluster(glyphs)).ari

    (glyphs, classes), rng = real(shared, "sus"), np.random.default_rng(99)
    for size, count, least in ((5000, 5, 0.985), (200, 50, 0.975)):
        subsets = [rng.choice(len(glyphs), size, replace=False) for _ in range(count)]
        assert np.mean([scored(glyphs.take(each), classes[each]) for each in subsets]) >= least
    assert np.mean([scored(*real(shared, page)) for page in PAGES]) >= 0.9
    clean = scored(glyphs, classes)
    for change in CHANGES:
        assert scored(changed(glyphs, change), classes) > clean - 0.01, change


def test_results_do_not_depend_on_the_order_of_a_list(glyphsort, scans, tmp_path):
    Path("list.txt").write_text("\n".join(map(str, sorted(scans.glob("*.png"), reverse=True))))
    glyphsort(scans, out="a")
    glyphsort("list.txt", out="b")
    for file in ("result.txt", "result.csv", "result.html"):
        assert (tmp_path / "a" / file).read_bytes() == (tmp_path / "b" / file).read_bytes()
    sizes = [len(line.split()) for line in (tmp_path / "a/result.txt").read_text().splitlines()]
    assert sizes == sorted(sizes, reverse=True)
    assert sum(sizes) == 60


@pytest.mark.parametrize("method", METHODS)
def test_inference_imports_no_search_library(scans, method):
    command = [sys.executable, "-X", "importtime", "-m", "clustering", scans, *method]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "clustering.results.sort" in imports
    assert not re.search(r"\| +(ray|optuna|search|sklearn)$", imports, re.MULTILINE)


def test_random_draws_5000(glyphsort, shared, monkeypatch):
    first = glyphsort("random", "--data", shared / "data/sus").clusters
    monkeypatch.setenv("GLYPHTUNE_DATA", str(shared / "data/sus"))
    second = glyphsort("random", "--seed", 1).clusters
    assert len(first) == len(second) == 5000
    assert first.keys() != second.keys()


@pytest.mark.parametrize("method", ["kmeans", "agglomerative"])
def test_a_fixed_number_of_clusters(glyphsort, scans, method):
    k = len(set(load_labelled(scans).labels))
    result = glyphsort(scans, "--method", method, "-k", k, "--labels", scans / "labels.csv")
    assert len(set(result.clusters.values())) == k
    assert ari(result) > 0.8


def test_strays_and_an_output_folder_inside_the_input(glyphsort, scans):
    clean = glyphsort(scans).clusters
    for stray in (".DS_Store", "._a.png", "Thumbs.db", "__MACOSX/._b.png", ".git/c.png"):
        (scans / stray).parent.mkdir(exist_ok=True)
        (scans / stray).write_bytes(b"\0junk")
    (scans / "loop").symlink_to(scans)
    for _ in range(2):
        assert glyphsort(scans, out="scans/out").clusters == clean


def test_one_name_in_two_folders(glyphsort, scans, tmp_path):
    (scans / "sub").mkdir()
    shutil.copy(scans / "1-00000.png", scans / "sub")
    (scans / "1-00001.png").rename(scans / "sub/1-00001.png")
    assert {"1-00000.png", "sub/1-00000.png", "sub/1-00001.png"} < set(glyphsort(scans).clusters)
    listed = set((tmp_path / "out/result.txt").read_text().split())
    assert {"1-00000.png", "sub/1-00000.png", "1-00001.png"} < listed


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf_8(glyphsort, scans):
    (scans / "1-00000.png").rename(scans / os.fsdecode(b"caf\xe9.png"))
    assert "caf%E9.png" in glyphsort(scans).clusters


@pytest.mark.parametrize("method", METHODS)
def test_odd_images(glyphsort, scans, method):
    Image.new("L", (9, 14), "white").save(scans / "blank.png")
    Image.new("RGBA", (30, 3)).save(scans / "clear.png")
    Image.new("L", (1, 1)).save(scans / "pixel.png")
    shutil.copy(scans / "1-00000.png", scans / "copy.png")
    with Image.open(scans / "copy.png") as letter:
        Image.fromarray(np.tile(letter, (100, 100))).save(scans / "page.png")
    clusters = glyphsort(scans, *method).clusters
    assert clusters["blank.png"] == clusters["clear.png"] != clusters["copy.png"]
    assert clusters["copy.png"] == clusters["1-00000.png"]
    assert list(clusters.values()).count(clusters["page.png"]) == 1
    for alone in ("blank.png", "pixel.png", "copy.png"):
        assert glyphsort(scans / alone, *method).clusters == {alone: "cluster-1"}


def test_unreadable_files_are_all_named(glyphsort, scans, tmp_path):
    (scans / "cut.png").write_bytes((scans / "1-00000.png").read_bytes()[:80])
    (scans / "text.png").write_text("not a picture")
    Path("list.txt").write_text("\n".join([*map(str, scans.glob("*.png")), "scans/gone.png"]))
    stopped = glyphsort("list.txt", fails="cannot read 3 of 63 files").output
    assert not (tmp_path / "out").exists()
    assert len(glyphsort("list.txt", "--skip-unreadable").clusters) == 60
    for name in ("cut.png", "text.png", "gone.png"):
        assert name in stopped
        assert name in (tmp_path / "out/result.html").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--p 0.5", "P must be at least 1"),
        ("--p nan", "P must be at least 1"),
        ("--eps -1", "EPS must be 0 or more"),
        ("--eps nan", "EPS must be 0 or more"),
        ("--method average --p 2", "P belongs to the method dbscan"),
        ("--method average --params published", "the parameters are for dbscan"),
        ("--method kmeans", "needs -k"),
        ("-k 3", "-k needs --method"),
        ("--method best", "no method 'best'"),
        ("--params absent.json", "No such file"),
        ("--params scans/labels.csv", "not a usable parameter file"),
        ("--labels absent.csv", "No such file"),
        ("--labels out/result.csv", "would be overwritten"),
        ("--eps inf", "finite"),
        ("--like scans", "not the output folder"),
    ],
)
def test_bad_options_get_one_line(glyphsort, scans, options, cause):
    assert len(glyphsort(scans, *options.split(), fails=cause).output.splitlines()) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"format": 2, "method": {}}, "format 2 is newer"),
        ({"method": "dbscan", "p": 2}, "needs an EPS"),
        ({"method": "dbscan", "eps": 1}, "P must be at least 1"),
        ({"method": "average", "eps": 1, "parameters": {"blur": 1}}, "average has the parameters"),
        ({"method": "average", "eps": 1, "parameters": DEFAULTS | {"variation": 0}}, "must lie"),
        ([], "not a usable parameter file"),
    ],
)
def test_bad_parameter_files_get_one_line(glyphsort, scans, content, cause):
    Path("params.json").write_text(json.dumps(content))
    assert len(glyphsort(scans, "--params", "params.json", fails=cause).output.splitlines()) == 1


def test_empty_and_oversized_inputs(glyphsort, scans, monkeypatch):
    Path("empty").mkdir()
    Path("empty.txt").write_text("\n")
    for source in ("empty", "empty.txt"):
        glyphsort(source, fails="holds no images")
    glyphsort("absent", fails="no such file")
    monkeypatch.setattr(finding, "MAX_GLYPHS", 59)
    glyphsort(scans, fails="over the limit of 59 glyphs")


def test_eps_fits_the_size_of_the_input_unless_given(glyphsort, scans):
    sizes = {"subset_size": 5000, "eps_by_size": {"50": 3, "200": 2}}
    Path("params.json").write_text(json.dumps({"method": "dbscan", "p": "inf", "eps": 1, **sizes}))
    assert "P = inf, EPS = 3)" in glyphsort(scans, "--params", "params.json").output
    assert "EPS = 0.5)" in glyphsort(scans, "--params", "params.json", "--eps", 0.5).output
    assert choose_params("params.json").eps_for(1500) == 1


def test_a_failed_run_leaves_the_earlier_results_whole(glyphsort, scans, tmp_path, monkeypatch):
    def disk_full(*_):
        raise OSError(28, "No space left on device")

    glyphsort(scans)
    before = {file: file.read_bytes() for file in (tmp_path / "out").iterdir()}
    monkeypatch.setattr(writing, "write_archive", disk_full)
    glyphsort(scans, "--eps", 0, fails="No space left")
    assert {file: file.read_bytes() for file in (tmp_path / "out").iterdir()} == before


def test_like_carries_names_from_batch_to_batch(glyphsort, scans):
    known = load_labelled(scans)
    glyphsort(scans, out="first")
    for seed, options in ((2, ["first", "--labels", scans / "labels.csv"]), (3, ["sorted2"])):
        write_set(Path(f"batch{seed}"), 60, seed)
        new = load_labelled(Path(f"batch{seed}"))
        clusters = glyphsort(f"batch{seed}", "--like", *options, out=f"sorted{seed}").clusters
        pairs = [
            (clusters[n], label) for n, label in zip(new.glyphs.names, new.labels, strict=True)
        ]
        assert np.mean([found == label for found, label in pairs if label in known.labels]) > 0.95
        unseen = [found for found, label in pairs if label not in known.labels]
        assert np.mean([found.startswith("cluster-") for found in unseen]) > 0.8


def test_like_spreads_one_label_over_its_cluster(glyphsort, scans):
    first = glyphsort(scans, out="first").clusters
    largest = [name for name, cluster in first.items() if cluster == "cluster-1"]
    write_labels(Path("one.csv"), [(largest[0], "named")])
    again = glyphsort(scans, "--like", "first", "--labels", "one.csv").clusters
    assert again == first | dict.fromkeys(largest, "named")


def test_like_remembers_the_labels_of_the_earlier_run(glyphsort, scans):
    known = load_labelled(scans)
    glyphsort(scans, "--labels", scans / "labels.csv", out="first")
    again = glyphsort(scans, "--like", "first").clusters
    assert again == dict(zip(known.glyphs.names, known.labels, strict=True))


def test_a_correction_leaves_the_names_of_earlier_batches(glyphsort, scans):
    known = load_labelled(scans)
    truth = dict(zip(known.glyphs.names, known.labels, strict=True))
    glyphsort(scans, "--labels", scans / "labels.csv", out="first")
    Path("one").mkdir()
    Image.fromarray(known.glyphs[0]).rotate(3, fillcolor=255).save("one/new.png")
    assert glyphsort("one", "--like", "first", out="second").clusters["new.png"] == known.labels[0]
    write_labels(Path("fixed.csv"), [("new.png", "other")])
    assert glyphsort(scans, "--like", "second", "--labels", "fixed.csv").clusters == truth


def test_like_refuses_the_labels_of_another_batch(glyphsort, scans):
    known = load_labelled(scans)
    glyphsort(scans, out="first")
    write_labels(Path("other.csv"), zip(known.glyphs.names, known.labels[::-1], strict=True))
    glyphsort(scans, "--like", "first", "--labels", "other.csv", fails="label another batch")


def test_an_edited_result_is_used_and_never_lost(glyphsort, scans, tmp_path):
    glyphsort(scans)
    glyphsort(scans)
    assert not list(tmp_path.glob("out/result-*"))
    edited = (tmp_path / "out/result.csv").read_text().replace(",cluster-1\n", ",mine\n")
    (tmp_path / "out/result.csv").write_text(edited)
    assert "mine" in glyphsort(scans, "--like", tmp_path / "out", out="second").clusters.values()
    assert "Kept your edited" in glyphsort(scans).output
    assert [file.read_text() for file in tmp_path.glob("out/result-*")] == [edited]


def test_like_on_real_scans(glyphsort, shared, tmp_path):
    sus, listed = load_labelled(shared / "data/sus"), shared / "reference/list5000.txt"
    truth, first = dict(zip(sus.glyphs.names, sus.labels, strict=True)), glyphsort(listed).clusters
    rest = [name for name in truth if name not in first]
    (tmp_path / "rest.txt").write_text("\n".join(str(sus.root / name) for name in rest))
    like = ["--like", tmp_path / "out", "--labels", sus.root / "@0CLUSTERING.csv"]
    found = glyphsort(tmp_path / "rest.txt", *like, out="second").clusters
    seen = {truth[name] for name in first}
    right = [found[name].removeprefix("'") == truth[name] for name in rest if truth[name] in seen]
    opened = [found[name].startswith("cluster-") for name in rest if truth[name] not in seen]
    assert np.mean(right) >= 0.99
    assert np.mean(opened) >= 0.85
