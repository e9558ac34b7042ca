"""The dashboard's server, on studies that Optuna itself makes."""

import subprocess
from contextlib import contextmanager

import optuna
import pytest
from optuna.trial import TrialState
from playwright.sync_api import expect

from search.storage.database import Database
from search.storage.urls import choose_url
from servers import BIN, free_port


@contextmanager
def dashboard(storage):
    """Gives its address, and what it printed before that."""
    port = free_port()
    command = [BIN / "glyphtune", "dashboard", "--storage", storage, "--port", str(port)]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **output) as process:
        try:
            said = ""
            while not (line := process.stdout.readline()).startswith("Open"):
                assert line, said
                said += line
            yield f"http://127.0.0.1:{port}", said
        finally:
            process.terminate()


@contextmanager
def opened(storage):
    with Database(choose_url(storage, None, "."), create=True) as database:
        yield database.storage


def add_study(storage, name, parameter="x"):
    """With three complete trials and a running one."""
    with opened(storage) as database:
        study = optuna.create_study(storage=database, study_name=name)
        study.optimize(lambda trial: trial.suggest_float(parameter, 0, 1), n_trials=3)
        study.ask()


def test_the_dashboard_follows_a_database_that_comes_and_goes(tmp_path, page):
    file = tmp_path / "out/study.db"

    def get(path):
        return page.request.get(f"{home}/api/{path}").json()

    def names():
        return [study["study_name"] for study in get("studies")["study_summaries"]]

    with dashboard(str(file)) as (home, said):
        assert f"no studies in {file} yet" in said
        assert names() == []
        new = {"study_name": "would be lost", "directions": ["maximize"]}
        assert page.request.post(f"{home}/api/studies", data=new).status == 409
        assert not file.parent.exists()

        for name, parameter in (("first", "x"), ("second", "y")):  # both get the id 1
            add_study(str(file), name, parameter)
            assert names() == [name]
            study = get("studies/1")
            assert [each["name"] for each in study["union_search_space"]] == [parameter]
            assert study["trials"][0]["params"][0]["name"] == parameter
            [[importance]] = get("studies/1/param_importances")["param_importances"]
            assert importance["name"] == parameter
            file.unlink()
            assert names() == []

        file.write_text("no database " * 20)
        assert "not a database" in get("studies")["reason"]
    with pytest.raises(AssertionError, match="not a database"), dashboard(str(file)):
        pass


def test_an_action_that_works_says_so(storage, page):
    def expect_success(text):
        page.get_by_text(text).wait_for()
        expect(page.get_by_text("Failed to")).to_have_count(0)

    with dashboard(storage) as (home, _):
        add_study(storage, "watched")
        page.goto(f"{home}/dashboard/studies/1/trials?numbers=3")
        page.get_by_role("button", name="Fail Trial").click()
        expect_success("Successfully updated trial")
        with opened(storage) as database:
            assert database.get_all_trials(1)[3].state == TrialState.FAIL

        page.get_by_role("link", name="Note").click()
        page.get_by_test_id("EditIcon").click()
        page.get_by_role("textbox").first.fill("A remark")
        page.get_by_role("button", name="Save").click()
        expect_success("Success to save the note")
        assert page.request.get(f"{home}/api/studies/1").json()["note"]["body"] == "A remark"

        page.goto(f"{home}/dashboard")
        page.get_by_role("button", name="delete study").click()
        page.get_by_role("button", name="Yes").click()
        expect_success("Success to delete a study")
        with opened(storage) as database:
            assert not database.get_all_studies()
        assert page.request.delete(f"{home}/api/studies/1", data={}).status >= 400
