"""What status, export and a later run make of a study, whatever was done to it in between."""

import io
import json
import os
import random
import shutil
import subprocess
from wsgiref.util import setup_testing_defaults

import optuna
import optuna_dashboard
import pytest

from driving import Insider, optuna_storage
from search.storage.database import Database
from search.storage.files import FileStore
from search.storage.urls import choose_url
from servers import BIN

pytestmark = pytest.mark.usefixtures("no_plots")


class Tuned(Insider):
    """A search that `average` wins against the puppet, and the dashboard's requests on it."""

    def run(self, *options):
        small = ["--trials", 2, "--eps-trials", 2, "--storage", self.url]
        return self.call(*self.tuning("--method", "average", *small, *options))

    def export(self, *options, **expectation):
        return self.call("export", "--storage", self.url, *options, **expectation)

    def ask(self, verb, path, body=None):
        content = json.dumps(body or {}).encode()
        request = {"REQUEST_METHOD": verb, "PATH_INFO": path, "wsgi.input": io.BytesIO(content)}
        request |= {"CONTENT_TYPE": "application/json", "CONTENT_LENGTH": str(len(content))}
        setup_testing_defaults(request)
        statuses = []
        with Database(choose_url(self.url, None, ".")) as database:
            app = optuna_dashboard.wsgi(database.storage, FileStore(database))
            reply = b"".join(app(request, lambda status, *_: statuses.append(status)))
        assert statuses[0].startswith("2"), reply
        return json.loads(reply or "{}")

    def page(self, part):
        """The address and the content of the newest study with `part` in its name."""
        listed = self.ask("GET", "/api/studies")["study_summaries"]
        number = [each["study_id"] for each in listed if part in each["study_name"]][-1]
        return f"/api/studies/{number}", self.ask("GET", f"/api/studies/{number}")

    def note(self, part):
        return self.page(part)[1]["note"]["body"].replace("\\", "")


@pytest.fixture
def tuned(request, tmp_path, joined):
    with Tuned(tmp_path, joined) as driver:
        if "storage" in request.fixturenames:
            driver.url = request.getfixturevalue("storage")
        driver.run()
        assert driver.read()["method"] == "average"
        yield driver


def test_no_action_in_the_dashboard_changes_the_winner(tuned, storage):
    best = tuned.read()

    def then_status_export_and_run():
        assert {row["winner"] for row in tuned.status("--storage", storage)} == {"average"}
        for command in (tuned.export, tuned.run):
            (tuned.folder / "glyphtune-out/params.json").unlink()
            command()
            assert tuned.read() == best
        assert len(tuned.status("--storage", storage)) == 4

    address, page = tuned.page("average/2-eps")
    for artifact in page["artifacts"]:
        path = address.replace("studies", "artifacts")
        tuned.ask("DELETE", f"{path}/{artifact['artifact_id']}")
    assert "no longer has curve.npz" in tuned.export()
    then_status_export_and_run()
    assert len(tuned.page("average/2-eps")[1]["artifacts"]) == 4

    tuned.ask("POST", f"{tuned.page('average/1-distance')[0]}/rename", {"study_name": "mine"})
    tuned.ask("DELETE", tuned.page("average/2-eps")[0])
    then_status_export_and_run()
    assert "worst confusions" in tuned.note("mine")
    assert all(tuned.page(part)[1]["plotly_graph_objects"] for part in ("mine", "average/2-eps"))

    for part in ("mine", "average/2-eps"):
        tuned.ask("DELETE", tuned.page(part)[0])
    assert "no result for average" in tuned.export(succeeds=False)
    assert tuned.read() == best
    assert "Kept" in tuned.export("--method", "puppet:method")
    assert tuned.read("kept-1/params.json") == best


def test_a_stage_2_of_a_deleted_stage_1_is_not_used_again(tuned):
    tuned.ask("DELETE", tuned.page("puppet:method/1-distance")[0])
    tuned.export()
    tuned.run("--trials", 1)
    rows = [row for row in tuned.status() if row["method"] == "puppet:method"]
    stages = [(row["stage"][0], row["superseded"]) for row in rows]
    assert stages == [("2", True), ("1", False), ("2", False)]
    assert tuned.read("params-puppet-method.json")["parameters"] == {"x": 0.5}
    with optuna_storage(tuned.url) as storage:
        old = optuna.load_study(study_name=rows[0]["name"], storage=storage)
        assert "Superseded" in optuna_dashboard.get_note(old)


def test_a_note_gives_the_result_and_keeps_remarks_wherever_they_are(tuned):
    assert f"EPS = {tuned.read()['eps']:.6g}" in tuned.note("average/2-eps")
    assert "Not the winner: average" in tuned.note("puppet:method/1")
    address, page = tuned.page("puppet:method/1")
    lines = page["note"]["body"].splitlines()
    edited = "\n".join(["Above", lines[0] + " (mine)", *lines[1:], "Below"])
    saved = {"version": page["note"]["version"] + 1, "body": edited}
    tuned.ask("PUT", f"{address}/note", saved)
    tuned.run()
    assert tuned.page("puppet:method/1")[1]["note"] == saved

    with optuna_storage(tuned.url) as storage:
        study = optuna.load_study(study_name=page["name"], storage=storage)
        for x in range(20):
            study.enqueue_trial({"x": x / 4})
    tuned.run()
    note = tuned.note("puppet:method/1")
    assert note.count("Result:") == 1 and note != edited.replace("\\", "")
    assert note.partition("\n---\n")[2].split() == [
        "Above",
        "##",
        "puppet:method",
        "(mine)",
        "Below",
    ]
    assert sum(row["superseded"] for row in tuned.status()) == 1


def test_an_edited_or_another_studys_winner_is_kept(tuned):
    file, best = tuned.folder / "glyphtune-out/params.json", tuned.read()
    assert "Kept" not in tuned.run("--trials", 3) + tuned.export()
    file.write_text(json.dumps(best | {"eps": 0.5}))
    assert "Kept your edited params.json" in tuned.export()
    [edited] = file.parent.glob("params-edited-*.json")
    assert json.loads(edited.read_text())["eps"] == 0.5

    best = tuned.read()
    assert "Kept the earlier" in tuned.call(*tuned.tuning("--study", "other", "--holdout", 0.3))
    assert tuned.read("kept-1/params.json") == best
    status = tuned.call("status")
    for text in ("Study other, seed 0, 30% held out", "data: 90 images", "Holdout", "* average"):
        assert text in status


def test_a_read_only_study_opens(tuned, missing):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        missing("needs `unshare` to mount a folder read-only")
    (tuned.folder / "read only").mkdir()
    shutil.copy(tuned.folder / "glyphtune-out/study.db", tuned.folder / "read only")
    script = """mount --bind -o ro "read only" "read only" &&
        glyphtune status --out "read only" &&
        glyphtune export --storage "read only/study.db" --method average --out copy"""
    env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    subprocess.run(["unshare", "-rm", "sh", "-c", script], cwd=tuned.folder, env=env, check=True)
    assert json.loads((tuned.folder / "copy/params.json").read_text()) == tuned.read()


def test_labels_of_other_images_give_no_parameters(insider):
    labels = insider.folder / "data/labels.csv"
    header, *rows = (line.split(",", 1) for line in labels.read_text().splitlines())
    names, letters = map(list, zip(*rows, strict=True))
    random.Random(0).shuffle(letters)
    labels.write_text("\n".join(map(",".join, [header, *zip(names, letters, strict=True)])))
    output = insider.call(*insider.tuning(method="average"), succeeds=False)
    assert "they seem to be for other images" in output.splitlines()[-1]
    assert "To use the result" not in output
    assert not list(insider.folder.glob("glyphtune-out/params*"))
