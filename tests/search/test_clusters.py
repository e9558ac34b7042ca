"""Searching and applying on several nodes, and through `ray job submit`."""

import shutil
import subprocess
import sys

import pytest
from filelock import FileLock

from applying import assert_read, states
from driving import ROOT, Driver, assert_budget_met, finish, studies
from search.data.demo_book import write_book
from search.library.shelf import LOCK, assign_folders
from servers import SECOND, processes_with, wait_for
from using_results import assert_result_works


@pytest.fixture
def driver(tmp_path, head):
    with Driver(tmp_path, head) as driver:
        yield driver


def test_a_node_joins_and_is_lost(driver, no_plots, head, second_node, postgres):
    url = postgres.new_database()
    driver.hold()
    run = driver.start(*driver.tuning("--storage", url))
    driver.calls(at_least=1)
    second_node(cpus=8)  # beside a small head, as in deploy/aws.yaml
    begun = driver.calls(at_least=9)
    head.kill_node(SECOND)
    driver.release()
    finish(run)
    assert_budget_met(url, begun)


def test_a_job_on_two_nodes(driver, head, second_node, postgres, shared):
    second_node()
    assert "give --storage postgresql://" in driver.call(*driver.tuning(), succeeds=False)
    assert not driver.calls()

    url, sus = postgres.new_database(), shared / "data/sus"
    (head.home / "url").write_text(url + "\n")
    options = ["--data", sus, "--storage-file", head.home / "url"]
    tuning = ["run", "--method", "dbscan", "--trials", 12, "--eps-trials", 12, "--subsets", 3]
    job = head.submit_job("--working-dir", driver.folder, "--", "glyphtune", *tuning, *options)
    head.finish_job(job)
    assert_budget_met(url)
    assert len({trial.user_attrs["node"] for trial in studies(url)[0]}) == 2
    assert_result_works(driver, url, sus)


def test_a_stopped_job_resumes(driver, head, postgres):
    url = postgres.new_database()
    (driver.folder / "url").write_text(url)
    tuning = " ".join(map(str, driver.tuning("--storage-file", "url")))
    job = ["--", "bash", "-c", f"cd {driver.folder} && exec glyphtune {tuning}"]
    driver.hold()
    first = head.submit_job(*job)
    begun = driver.calls(at_least=1)
    head.stop_job(first)
    assert "Run the same command again to resume" in head.finish_job(first, "STOPPED")
    assert [trial.state.name for trial in studies(url)[0]] == ["WAITING"]
    driver.release()
    head.finish_job(head.submit_job(*job))
    assert_budget_met(url, begun)


def test_a_job_refuses_a_database_that_would_vanish(driver, head):
    job = ["--working-dir", driver.folder, "--", "glyphtune", "run", "--data", "data"]
    assert "would vanish" in head.finish_job(head.submit_job(*job), "FAILED")


def test_a_lost_node_is_told_from_a_crashed_worker(head, second_node, tmp_path):
    second_node()
    script = f"""
import os, pytest, sys, time
from search.workers.pool import NodeLostError, Pool

def hang(number):
    os.mkdir(f"{tmp_path}/{{number}}")
    time.sleep(600)

with Pool("{head.address}", None) as pool:
    tasks = [pool.start(hang, number) for number in range(2)]
    [lost] = pool.finished(tasks, timeout=120)
    pytest.raises(NodeLostError, pool.result, lost)
"""
    with subprocess.Popen([sys.executable, "-c", script], env=head.env) as program:
        wait_for(lambda: len(list(tmp_path.iterdir())) == 2)
        head.kill_node(SECOND)
    assert program.returncode == 0


def test_a_worker_with_other_code_is_refused(tmp_path, cluster):
    for package in ("clustering", "search"):
        shutil.copytree(ROOT / package, tmp_path / "edited" / package)
    with (tmp_path / "edited/clustering/tree.py").open("a") as file:
        file.write("TIE = 0.5\n")
    with Driver(tmp_path, cluster) as driver:
        # Ray passes the script's folder to the workers, but not the rest of the driver's path.
        driver.env = driver.env | {"PYTHONPATH": str(tmp_path / "edited")}
        output = driver.call(*driver.tuning(), succeeds=False)
        assert "has another version of glyphtune" in output
        assert not driver.calls()


def test_a_node_is_killed_while_it_has_a_book(head, second_node, tmp_path):
    books, out = [tmp_path / name for name in ("one", "two")], tmp_path / "out"
    texts = [write_book(book, pages=2, typed=1, seed=10 * seed) for seed, book in enumerate(books)]
    second_node()

    def second_has_a_book():
        workers = processes_with("TEST_NODE", f"{head.port} {SECOND}")
        return any(each.cmdline()[:1] == ["ray::run_task"] for each in workers)

    first, second = (FileLock(folder / LOCK) for folder in assign_folders(books, out).values())
    with Driver(tmp_path, head) as driver:
        with first, second:  # so that no book ends before the node does
            run = driver.start("apply", *books, "--out", out, *driver.address)
            wait_for(second_has_a_book)
            head.kill_node(SECOND)
        output = finish(run)
    assert "lost its worker" in output
    assert states(output) == {"one": "done", "two": "done"}
    for book, own in zip(books, texts, strict=True):
        assert_read(out / book.name, own)


def test_a_job_and_the_script_for_ray_submit(head, tmp_path):
    texts, out = write_book(tmp_path / "work/book", pages=2, typed=1), tmp_path / "out"
    job = ["--working-dir", tmp_path / "work", "--", "glyphtune", "apply", tmp_path / "work/book"]
    assert "would vanish" in head.finish_job(head.submit_job(*job, "--out", "out"), "FAILED")
    assert states(head.finish_job(head.submit_job(*job, "--out", out))) == {"book": "done"}
    assert_read(out / "book", texts)

    with Driver(tmp_path, head) as driver:
        script = [ROOT / "deploy/submit.py", "apply", "work/book", "--out", out]
        assert states(driver.call(*script, program="python")) == {"book": "done before"}
