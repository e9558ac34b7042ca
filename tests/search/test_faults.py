import json
import os
import signal
import socket
import time

import optuna
import psutil
import pytest
from optuna.trial import TrialState

from clustering import InputError
from driving import BUDGET, Driver, assert_budget_met, finish, optuna_storage, studies
from search.storage.database import FILES, Database, patiently
from search.storage.urls import choose_url
from servers import free_port, is_alive, wait_for

pytestmark = pytest.mark.usefixtures("no_plots")


def test_a_killed_worker_loses_no_trial(driver, storage):
    driver.hold()
    run = driver.start(*driver.tuning("--storage", storage))
    begun = driver.calls(at_least=2)
    os.kill(begun[0][0], signal.SIGKILL)
    driver.calls(at_least=3)
    driver.release()
    finish(run)
    assert_budget_met(storage, begun)


def test_a_killed_driver_resumes(insider, monkeypatch, storage):
    insider.hold()
    run = insider.start(*insider.tuning("--storage", storage))
    begun = insider.calls(at_least=2)
    run.kill()
    wait_for(lambda: not any(psutil.pid_exists(pid) for pid, _ in begun))
    assert [trial.state for trial in studies(storage)[0]] == [TrialState.RUNNING] * 2
    insider.release()
    monkeypatch.setattr("search.storage.tickets.GRACE_SECONDS", 2)
    insider.call(*insider.tuning("--storage", storage))
    assert_budget_met(storage, begun)


def test_ctrl_c_says_how_to_resume(insider, storage):
    insider.hold()
    run = insider.start(*insider.tuning("--storage", storage))
    begun = insider.calls(at_least=2)
    os.killpg(run.pid, signal.SIGINT)
    assert "Run the same command again to resume" in finish(run, succeeds=False)
    assert [trial.state for trial in studies(storage)[0]] == [TrialState.WAITING] * 2
    insider.release()
    insider.call(*insider.tuning("--storage", storage))
    assert_budget_met(storage, begun)


def test_postgres_may_be_down_for_ten_seconds(driver, postgres):
    url = postgres.new_database()
    driver.hold()
    run = driver.start(*driver.tuning("--storage", url))
    begun = driver.calls(at_least=2)
    postgres.stop()
    driver.release()  # so the workers have results to report during the outage
    time.sleep(10)
    postgres.start()
    assert postgres.password not in finish(run)
    assert_budget_met(url, begun)


def test_eight_drivers_start_at_once(driver, storage):
    runs = [driver.start(*driver.tuning("--storage", storage)) for _ in range(8)]
    for run in runs:
        finish(run)
    assert_budget_met(storage)


def test_a_second_driver_joins_a_running_study(driver, storage):
    driver.hold()
    runs = []
    for count in (1, 2):
        runs.append(driver.start(*driver.tuning("--storage", storage, "--workers", 1)))
        begun = driver.calls(at_least=count)
    assert len(set(begun)) == 2
    driver.release()
    for run in runs:
        finish(run)
    assert_budget_met(storage, begun)


@pytest.mark.parametrize(("fault", "error"), [("fail", "the ink has run dry"), ("crash", "died")])
def test_an_objective_that_always_fails_stops_the_run(insider, fault, error):
    (insider.folder / fault).touch()
    output = insider.call(*insider.tuning("--trials", 1000), succeeds=False)
    assert error in output.splitlines()[-1]
    assert len(insider.calls()) < 12
    [status] = json.loads(insider.call("status", "--json"))
    assert (status["complete"], status["running"]) == (0, 0)
    assert status["failed"]
    assert error in status["last_error"]


def test_failed_trials_do_not_count_towards_the_budget(insider):
    (insider.folder / "picky").touch()
    insider.call(*insider.tuning("--workers", 1))
    first = json.loads(insider.call("status", "--json"))[0]
    assert first["complete"] == BUDGET
    assert 0 < first["failed"] < BUDGET
    assert "puppet.py" in first["last_traceback"]


def test_a_trial_that_hangs_fails_after_its_timeout(insider):
    (insider.folder / "slow").touch()
    insider.call(*insider.tuning("--trial-timeout", 2))
    first = insider.status()[0]
    assert (first["complete"], first["failed"]) == (BUDGET, 1)
    assert first["last_error"] == "the trial took longer than 2 s"


def test_a_trial_that_a_person_fails_is_replaced(driver, storage):
    driver.hold()
    run = driver.start(*driver.tuning("--storage", storage))
    driver.calls(at_least=2)
    with optuna_storage(storage) as opened:
        optuna.load_study(study_name=None, storage=opened).tell(0, state=TrialState.FAIL)
    driver.release()
    finish(run)
    assert [trial.state.name for trial in studies(storage)[0]] == ["FAIL"] + ["COMPLETE"] * BUDGET


def test_a_full_disk_is_no_outage_to_wait_for(tmp_path):
    url = choose_url(None, None, tmp_path)
    with pytest.raises(InputError, match="disk is full"), Database(url, create=True) as database:
        attempts = []

        @patiently
        def fill():
            attempts.append(None)
            assert len(attempts) == 1
            with database.engine.begin() as db:
                db.exec_driver_sql("PRAGMA max_page_count=1")
                db.execute(FILES.insert(), {"id": "large", "content": bytes(10**6)})

        fill()


def assert_one_line(output, cause):
    assert len(output.splitlines()) == 1, output
    assert cause in output


def test_a_wrong_database_gets_one_line(insider, postgres):
    url = postgres.url("postgres")
    for wrong, cause in {
        url.replace(postgres.password, f"{postgres.password}x"): "password authentication failed",
        url.replace(f":{postgres.port}", f":{free_port()}"): "refused",
        postgres.url("absent"): "does not exist",
        url.replace("postgresql", "mysql"): "must look like",
        url.replace("://", ":/"): "must look like",
        url.replace("tuner:", "tuner:x@"): "%40",
        "sqlite:///data/labels.csv": "not a database",
    }.items():
        output = insider.call(*insider.tuning("--storage", wrong), succeeds=False)
        assert_one_line(output, cause)
        assert postgres.password not in output


def test_a_wrong_ray_address_gets_one_line(driver):
    with socket.create_server(("127.0.0.1", 0)) as not_ray:
        for port in (free_port(), not_ray.getsockname()[1], "x"):
            output = driver.call(*driver.tuning("--address", f"127.0.0.1:{port}"), succeeds=False)
            assert_one_line(output, "cannot join Ray")


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGKILL])
def test_no_ray_process_outlives_an_embedded_run(tmp_path, ending):
    with Driver(tmp_path) as driver:
        driver.hold()
        run = driver.start(*driver.tuning("--workers", 2))
        driver.calls(at_least=2)
        children = psutil.Process(run.pid).children(recursive=True)
        assert any("raylet" in child.name() for child in children)
        run.send_signal(ending) if ending else driver.release()
        finish(run, succeeds=not ending)
        wait_for(lambda: not any(map(is_alive, children)), seconds=30)
