"""Running glyphtune as users do, and reading its studies through Optuna's own interface."""

import importlib
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest import mock

import optuna
from click.testing import CliRunner
from optuna.trial import TrialState

from clustering.commands.glyphsort import main as glyphsort
from search.cli import glyphtune
from search.data.demo import write_set
from servers import BIN, wait_for

ROOT = Path(__file__).parents[1]
BUDGET = 12


class Driver:
    """A folder with a small labelled set and the puppet method, and commands run in it."""

    no_plots = False  # whether the puppet's searches in other processes leave them out

    def __init__(self, folder, cluster=None):
        self.folder, self.started = folder, []
        self.env = cluster.env if cluster else dict(os.environ)
        self.address = ["--address", cluster.address] if cluster else []
        write_set(folder / "data", 90, seed=1)
        shutil.copy(ROOT / "tests" / "puppet.py", folder)
        self.url = f"sqlite:///{folder}/glyphtune-out/study.db"

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.started:
            process.kill()
            process.communicate()

    def start(self, *arguments, program="glyphtune"):
        process = subprocess.Popen(
            [BIN / program, *map(str, arguments)],
            cwd=self.folder,
            env=self.env | {"PUPPET_NO_PLOTS": "1"} if self.no_plots else self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        self.started.append(process)
        return process

    def call(self, *arguments, program="glyphtune", succeeds=True):
        return finish(self.start(*arguments, program=program), succeeds)

    def tuning(self, *options, method="puppet:method"):
        budget = ["--trials", BUDGET, "--eps-trials", BUDGET, "--subsets", 3]
        return ["run", "--data", "data", "--method", method, *budget, *self.address, *options]

    def hold(self):
        """Make the puppet's trials hang until `release`."""
        (self.folder / "hold").touch()

    def release(self):
        (self.folder / "hold").unlink()

    def calls(self, at_least=0):
        """The process id and the parameter of each of the puppet's calls."""

        def read():
            file = self.folder / "calls"
            return file.read_text().splitlines() if file.exists() else []

        wait_for(lambda: len(read()) >= at_least)
        return [(int(line.split()[0]), float(line.split()[1])) for line in read()]


class Insider(Driver):
    """Runs each command in the test's process, on the Ray that it has joined.

    That saves the imports of a driver and its workers, which take longer than a small search.
    """

    def call(self, *arguments, program="glyphtune", succeeds=True):
        command = {"glyphtune": glyphtune, "glyphsort": glyphsort}[program]
        with self.as_new_process():
            result = CliRunner().invoke(command, [*map(str, arguments)], catch_exceptions=False)
        assert (result.exit_code == 0) == succeeds, result.output
        return result.output

    @contextmanager
    def as_new_process(self):
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
        importlib.invalidate_caches()
        try:
            with chdir(self.folder), mock.patch.object(sys, "path", [str(self.folder), *sys.path]):
                yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
            for file in self.folder.glob("*.py"):
                sys.modules.pop(file.stem, None)

    def read(self, name="params.json"):
        return json.loads((self.folder / "glyphtune-out" / name).read_text())

    def status(self, *options):
        return json.loads(self.call("status", "--json", *options))


def finish(process, succeeds=True):
    output = process.communicate(timeout=240)[0]
    assert (process.returncode == 0) == succeeds, output
    assert "Traceback" not in output, output
    return output


@contextmanager
def optuna_storage(url):
    storage = optuna.storages.RDBStorage(url.replace("postgresql:", "postgresql+psycopg:"))
    try:
        yield storage
    finally:
        storage.engine.dispose()


def studies(url):
    with optuna_storage(url) as storage:
        names = optuna.get_all_study_names(storage)
        return [optuna.load_study(study_name=name, storage=storage).trials for name in names]


def assert_budget_met(url, begun=()):
    """Both stages have exactly the budget, complete and distinct, and no begun trial is lost."""
    first, second = studies(url)
    for trials in (first, second):
        assert [trial.state for trial in trials] == [TrialState.COMPLETE] * BUDGET
        assert [trial.number for trial in trials] == list(range(BUDGET))
        assert len({tuple(trial.params.values()) for trial in trials}) == BUDGET
    assert {x for _, x in begun} <= {trial.params.get("x") for trial in first}
