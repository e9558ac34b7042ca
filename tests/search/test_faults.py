import json
import os
import signal
import socket
import time

import psutil
import pytest
from optuna.trial import TrialState

from driving import BUDGET, Driver, assert_budget_met, finish, studies
from servers import free_port, wait_for


def test_a_killed_worker_loses_no_trial(driver, storage):
    driver.hold()
    run = driver.start(*driver.tuning("--storage", storage))
    begun = driver.calls(at_least=2)
    os.kill(begun[0][0], signal.SIGKILL)
    driver.calls(at_least=3)
    driver.release()
    finish(run)
    assert_budget_met(storage, begun)


def test_a_killed_driver_resumes(driver, storage):
    driver.hold()
    run = driver.start(*driver.tuning("--storage", storage))
    begun = driver.calls(at_least=2)
    run.kill()
    wait_for(lambda: not any(psutil.pid_exists(pid) for pid, _ in begun))
    assert [trial.state for trial in studies(storage)[0]] == [TrialState.RUNNING] * 2
    driver.release()
    driver.call(*driver.tuning("--storage", storage))
    assert_budget_met(storage, begun)


def test_ctrl_c_says_how_to_resume(driver, storage):
    driver.hold()
    run = driver.start(*driver.tuning("--storage", storage))
    begun = driver.calls(at_least=2)
    os.killpg(run.pid, signal.SIGINT)
    assert "Run the same command again to resume" in finish(run, succeeds=False)
    assert [trial.state for trial in studies(storage)[0]] == [TrialState.WAITING] * 2
    driver.release()
    driver.call(*driver.tuning("--storage", storage))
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
def test_an_objective_that_always_fails_stops_the_run(driver, fault, error):
    (driver.folder / fault).touch()
    output = driver.call(*driver.tuning("--trials", 1000), succeeds=False)
    assert error in output.splitlines()[-1]
    assert len(driver.calls()) < 12
    [status] = json.loads(driver.call("status", "--json"))
    assert (status["complete"], status["running"]) == (0, 0)
    assert status["failed"]
    assert error in status["last_error"]


def test_failed_trials_do_not_count_towards_the_budget(driver):
    (driver.folder / "picky").touch()
    driver.call(*driver.tuning("--workers", 1))
    first = json.loads(driver.call("status", "--json"))[0]
    assert first["complete"] == BUDGET
    assert first["failed"] > 0


def assert_one_line(output, cause):
    assert len(output.splitlines()) == 1, output
    assert cause in output


def test_a_wrong_database_gets_one_line(driver, postgres):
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
        output = driver.call(*driver.tuning("--storage", wrong), succeeds=False)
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


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
