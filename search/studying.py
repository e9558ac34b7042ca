"""Running one Optuna study on the workers. Nothing here knows what is being tuned."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from clustering.errors import InputError
from clustering.methods.method import Parameters
from search.objectives.spaces import Space
from search.reports.console import progress
from search.reports.dashboard import StudyPage
from search.settings import Settings
from search.storage.database import Database, patiently
from search.storage.definitions import FORMAT, SETTINGS, Definition
from search.storage.files import FileStore
from search.storage.studies import Name, StoredStudy, list_studies, open_study
from search.storage.trials import Tally, Trials
from search.storage.urls import choose_url
from search.workers.pool import Pool
from search.workers.shift import Stage
from search.workers.strategies import Strategy
from search.workers.supervisor import Supervisor

INHERITED = 5  # best trials of the study in --start-from


@dataclass(frozen=True)
class Search:
    """One `glyphtune run`, with its database and its workers."""

    settings: Settings
    database: Database
    pool: Pool
    title: str  # of the score
    out: Path  # absolute, since the current folder may not last

    @cached_property
    def files(self) -> FileStore:
        return FileStore(self.database)

    def open(
        self, method: str, stage: str, definition: Definition, origin: str | None = None
    ) -> StoredStudy:
        """Create or resume a study. `definition` needs `data`, and what identifies the method."""
        common = {"format": FORMAT} | {key: getattr(self.settings, key) for key in SETTINGS}
        name = Name(self.settings.study, method, stage)
        return open_study(self.database, name, common | definition, self.title, origin)

    def trials_of(self, study: StoredStudy) -> Trials:
        return patiently(Trials)(self.database.storage, study.study.study_name, study.key)

    @patiently
    def begin_with(self, study: StoredStudy, points: Sequence[Parameters], budget: int) -> None:
        """Enqueue these points, unless the study has begun. Whatever they leave out is sampled."""
        with self.database.exclusive():
            trials = study.trials()
            if not any(trial.datetime_start for trial in trials):
                for point in points[:budget]:
                    study.study.enqueue_trial(point, skip_if_exists=True)

    def inherited(self, method: str) -> list[Parameters]:
        """The best points that `--start-from` has for a method."""
        source = self.settings.start_from
        if not source:
            return []
        known = [each for each in list_studies(self.database) if each.name.search == source]
        if known:
            return _best_points(known, method)
        path = Path(source).expanduser()
        if not path.exists():
            raise InputError(f"--start-from {source}: no such study, results folder or database")
        file = path / "study.db" if path.is_dir() else path
        with Database(choose_url(f"sqlite:///{file}", None, path)) as other:
            return _best_points(list_studies(other), method)

    def optimise(
        self,
        study: StoredStudy,
        space: Space,
        objective: Callable[[], Any],
        budget: int,
        timeout: float | None = None,
        steps: int = 1,
    ) -> None:
        """Run trials until `budget` are done, or `timeout` seconds have passed.

        `objective` gives an `Objective` in the object store, and is called only if there is work
        left. That reports `steps` times to a pruner.
        """
        settings, page = self.settings, StudyPage(self.files, study)
        study.set("budget", budget)
        strategy = Strategy(settings.sampler, settings.pruner, settings.seed, steps)
        stage = Stage(self.database.url, study.study.study_name, study.key, budget, space, strategy)
        trials = self.trials_of(study)
        supervisor = Supervisor(self.pool, trials, stage, timeout, settings.trial_timeout)

        def begin() -> Any:
            _import_reports_meanwhile()
            return objective()

        with progress(str(study.name), budget, self.title) as show_progress:

            def show(tally: Tally) -> None:
                show_progress(tally)
                page.refresh(tally)

            supervisor.run(begin, show)
        if not study.complete_trials():
            raise InputError(f"every trial of {study.name} was pruned; ask for more --trials")


@cache
def _import_reports_meanwhile() -> None:
    """The driver has time while it waits for the first trial, and these take a second or two."""

    def load() -> None:
        for module in ("optuna_dashboard", "search.reports.plots"):
            import_module(module)

    threading.Thread(target=load).start()


def _best_points(studies: list[StoredStudy], method: str) -> list[Parameters]:
    firsts = [each for each in studies if each.name.method == method and each.name.is_first_stage]
    return [trial.params for each in firsts for trial in each.ranked_trials()[:INHERITED]]
