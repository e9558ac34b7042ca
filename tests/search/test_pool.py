"""The pool and its embedded Ray. Each test is a program, since Ray's faults end the process."""

import os
import signal
import subprocess
import sys
import textwrap
from contextlib import suppress

import psutil
import pytest

from driving import Driver, finish
from search.workers.embedded import usable_cpus
from search.workers.pool import tasks_that_fit
from servers import is_alive, wait_for

IMPORTS = """
import os, time
import psutil, pytest
from clustering.errors import InputError
from search.workers.pool import NodeLostError, Pool, WorkerLostError
"""


def run(script, *before, **variables):
    command = [*before, sys.executable, "-c", IMPORTS + textwrap.dedent(script)]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()[:3000]


def test_tasks_can_be_stopped_just_as_they_end():
    """With a plain `ray.cancel`, the program aborts after a few dozen."""
    run("""
        with Pool(None, 1) as pool:
            for _ in range(300):
                task = pool.start(int)
                assert pool.finished([task], timeout=60)
                pool.stop([task])
    """)


def test_stopping_ends_native_code_and_a_crash_is_no_lost_node(tmp_path):
    run(f"""
        def spin():
            os.mkdir(f"{tmp_path}/{{os.getpid()}}")
            sum(range(10**14))  # holds the GIL

        with Pool(None, 1) as pool:
            running, waiting = pool.start(spin), pool.start(spin)
            while not (begun := os.listdir("{tmp_path}")):
                time.sleep(0.02)
            worker = psutil.Process(int(begun[0]))
            pool.stop([running, waiting])
            worker.wait(60)
            with pytest.raises(WorkerLostError) as crash:
                pool.result(pool.start(os._exit, 1))
            assert not isinstance(crash.value, NodeLostError)
            assert os.listdir("{tmp_path}") == begun
    """)


def test_a_task_gets_its_cpus_and_gpus():
    """No GPU is needed: Ray is told that there is one."""
    script = """
        def given():
            import ray
            resources = ray.get_runtime_context().get_assigned_resources()
            return os.getpid(), resources, os.environ["CUDA_VISIBLE_DEVICES"]

        with Pool(None, 1, cpus=3, gpus=0.5) as pool:
            pool.check(one_machine=False)
            first, second = pool.gather([(given,)] * 2)
            assert first == second  # the worker lives on
            assert first[1:] == ({"CPU": 3, "GPU": 0.5}, "0")
        with Pool(None, 1, gpus=2) as pool, pytest.raises(InputError, match="2 GPU, .* 1 GPU"):
            pool.check(one_machine=False)
    """
    run(script, RAY_OVERRIDE_RESOURCES='{"GPU": 1}', CUDA_VISIBLE_DEVICES="0")


@pytest.mark.parametrize(
    ("node", "cpus", "gpus", "expected"),
    [
        ({}, 1, 0, 0),
        ({"CPU": 8.0}, 3, 0, 2),
        ({"CPU": 8.0}, 1, 1, 0),
        ({"CPU": 8.0, "GPU": 3.0}, 1, 2, 1),
        ({"CPU": 8.0, "GPU": 2.0}, 1, 0.4, 4),
        ({"CPU": 64.0, "GPU": 1.0}, 1, 0.1, 10),
        ({"CPU": 2.0, "GPU": 2.0}, 1, 0.5, 2),
    ],
)
def test_how_many_tasks_fit_on_a_node(node, cpus, gpus, expected):
    assert tasks_that_fit(node, cpus, gpus) == expected


@pytest.mark.parametrize("length", [70, 200])
def test_a_long_tmpdir_and_one_allowed_cpu(tmp_path_factory, length):
    short = tmp_path_factory.mktemp("t")
    folder = short / ("x" * max(length - len(str(short)) - 1, 1))
    folder.mkdir()
    script = """
        with Pool(None, None) as pool:
            assert pool.size() == 1
            assert pool.gather([(os.getenv, "TMPDIR")]) == [os.environ["TMPDIR"]]
    """
    run(script, "taskset", "-c", str(min(os.sched_getaffinity(0))), TMPDIR=str(folder))


@pytest.mark.parametrize("variable", ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"])
def test_slurm_limits_the_cpus(monkeypatch, variable):
    allowed = usable_cpus()
    for granted, expected in ((1, 1), (100_000, allowed)):
        monkeypatch.setenv(variable, str(granted))
        assert usable_cpus() == expected


def test_a_container_limits_the_cpus(missing):
    if os.geteuid():
        missing("needs root, for a mount namespace")
    half_a_cpu = "echo 50000 100000 > /sys/fs/cgroup/cpu.max"
    limit = f'mount -t tmpfs none /sys/fs/cgroup && {half_a_cpu} && "$@"'
    script = "from search.workers.embedded import usable_cpus; assert usable_cpus() == 1"
    run(script, "unshare", "--mount", "sh", "-c", limit, "sh")


@pytest.mark.parametrize("is_working", [False, True])
def test_sigterm_to_the_group_leaves_ray_to_the_driver(tmp_path, is_working):
    """Ray that got the signal itself would take 10 s to end, or 30 s if it was still starting."""
    with Driver(tmp_path) as driver:
        driver.hold()
        run = driver.start(*driver.tuning("--workers", 1))
        driver.calls(at_least=is_working)

        def raylets():
            with suppress(psutil.NoSuchProcess):  # a short-lived helper
                children = psutil.Process(run.pid).children(recursive=True)
                return [each for each in children if each.name() == "raylet"]

        raylet = wait_for(raylets)[0]
        assert os.getpgid(raylet.pid) != run.pid
        os.killpg(run.pid, signal.SIGTERM)
        assert "Run the same command again to resume" in finish(run, succeeds=False)
        assert run.returncode == 128 + signal.SIGTERM
        wait_for(lambda: not is_alive(raylet))
