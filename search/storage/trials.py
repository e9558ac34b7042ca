"""A study's trials, asked for and told by many processes, within a budget and without loss.

If a trial's worker is lost, the trial goes back to WAITING, and the next `ask` takes it over with
the same parameters. It does no harm if the first worker was only slow: the first result counts.
"""

import copy
import time
from collections import Counter
from collections.abc import Collection, Container, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, NamedTuple, cast

import optuna
from optuna.exceptions import UpdateFinishedTrialError
from optuna.storages import BaseStorage, RDBStorage
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from clustering.errors import InputError
from search.storage.database import patiently, taking_turns
from search.storage.tickets import Tickets

COMPLETE, PRUNED, FAIL = TrialState.COMPLETE, TrialState.PRUNED, TrialState.FAIL
RUNNING, WAITING = TrialState.RUNNING, TrialState.WAITING
CONTESTED_TRIES, CONTESTED_SECONDS = 10, 0.02


class Tally(NamedTuple):
    complete: int
    pruned: int
    running: int
    waiting: int
    failed: int
    best: float | None

    @classmethod
    def of(
        cls, trials: Sequence[FrozenTrial], direction: StudyDirection = StudyDirection.MAXIMIZE
    ) -> "Tally":
        counts = Counter(trial.state for trial in trials)
        choose = min if direction == StudyDirection.MINIMIZE else max
        best = choose(
            (trial.values[0] for trial in trials if trial.state == COMPLETE), default=None
        )
        states = (COMPLETE, PRUNED, RUNNING, WAITING, FAIL)
        complete, pruned, running, waiting, failed = (counts[state] for state in states)
        return cls(complete, pruned, running, waiting, failed, best)

    @property
    def done(self) -> int:
        """The trials that count toward the budget."""
        return self.complete + self.pruned

    def unstarted(self, budget: int) -> int:
        """A waiting trial runs even beyond the budget, for someone enqueued it."""
        return max(budget - self.done - self.running, self.waiting)


class Trials:
    def __init__(self, storage: RDBStorage, study_name: str, key: str) -> None:
        """`key` tells this study from any other that ever had its name."""
        self.tickets = Tickets(storage.engine, key)
        self._url, self._snapshot = storage.engine.url, _Snapshot(storage)
        with _still_there():
            self._study_id = storage.get_study_id_from_name(study_name)
            self.study = optuna.load_study(
                study_name=study_name, storage=cast(BaseStorage, self._snapshot)
            )

    def read(self) -> list[FrozenTrial]:
        """The trials as they are now. Until the next call, `study` sees these."""
        with _still_there():
            return self._snapshot.refresh(self._study_id)

    def ask(self, budget: int, owner: str) -> optuna.Trial | None:
        """A waiting trial, or else a new one if the budget allows. `owner` holds its ticket."""
        for _ in range(CONTESTED_TRIES):
            rivals = self.tickets.announce(owner)
            tally = Tally.of(self.read())
            if len(rivals) < tally.unstarted(budget):
                with self._turn() if tally.waiting else nullcontext(), _still_there():
                    trial = self.study.ask()
                return trial if self.tickets.assign(owner, trial.number) else None
            # Too few trials are left for all who ask. The first by name wait for the rest to leave.
            if sum(rival < owner for rival in rivals) >= tally.unstarted(budget):
                break
            time.sleep(CONTESTED_SECONDS)
        self.tickets.remove([owner])
        return None

    @patiently
    def tell(
        self, number: int, state: TrialState, value: float | None, attributes: dict[str, Any]
    ) -> None:
        """This does nothing to a trial that someone else has ended or put back."""
        with _still_there(), suppress(UpdateFinishedTrialError):
            for key, attribute in attributes.items():
                self._snapshot.set_trial_user_attr(self._id(number), key, attribute)
            with self._turn(), suppress(ValueError):  # it is waiting
                self.study.tell(number, value, state, skip_if_finished=True)

    def release(self, owners: Collection[str]) -> list[int]:
        """Remove their tickets. Return the numbers of the trials that those named."""
        held = [ticket for ticket in self.tickets.read() if ticket.owner in owners]
        self.tickets.remove(owners)
        return [ticket.number for ticket in held if ticket.number is not None]

    def put_back(self, numbers: Collection[int]) -> list[int]:
        """Make these trials wait for another worker. Return those that had not ended."""
        unfinished = []
        for number in numbers:
            with self._turn(), _still_there(), suppress(UpdateFinishedTrialError):
                self._snapshot.set_trial_state_values(self._id(number), WAITING)
                unfinished.append(number)
        return unfinished

    def put_back_abandoned(self) -> None:
        """Take the trials of dead drivers back: those that run without a live ticket."""
        running = {trial.number for trial in self.read() if trial.state == RUNNING}
        tickets = self.tickets.read()
        if stale := [ticket.owner for ticket in tickets if ticket.is_stale]:
            self.tickets.remove(stale)
        held = {ticket.number for ticket in tickets if not ticket.is_stale}
        if None not in held:  # a worker that is asking may have any of them
            self.put_back(sorted(running - held))

    def _id(self, number: int) -> int:
        return self._snapshot.get_trial_id_from_study_id_trial_number(self._study_id, number)

    def _turn(self) -> AbstractContextManager[Any]:
        return taking_turns(self._url)


@contextmanager
def _still_there() -> Iterator[None]:
    try:
        yield
    except KeyError:
        raise InputError("the study was deleted or renamed while it ran; run it again") from None


class _Snapshot:
    """A storage that lists trials as they were when it was last refreshed.

    A sampler would otherwise read them from the database again for each parameter. It also shows a
    failed trial as pruned at the start, the worst outcome, or TPE would keep exploring where the
    objective fails.
    """

    def __init__(self, storage: RDBStorage) -> None:
        self._storage = optuna.storages.get_storage(storage)  # it reads only what has changed
        self._trials: list[FrozenTrial] = []
        self._fetched: dict[int, FrozenTrial] = {}  # by id; `ask` and `tell` both fetch the trial

    def refresh(self, study_id: int) -> list[FrozenTrial]:
        trials = self._storage.get_all_trials(study_id, deepcopy=False)
        self._trials = [_as_pruned(trial) if trial.state == FAIL else trial for trial in trials]
        self._fetched = {}
        return trials

    def get_trial(self, trial_id: int) -> FrozenTrial:
        if trial_id not in self._fetched:
            self._fetched[trial_id] = self._storage.get_trial(trial_id)
        return self._fetched[trial_id]

    def get_all_trials(
        self, study_id: int, deepcopy: bool = True, states: Container[TrialState] | None = None
    ) -> list[FrozenTrial]:
        trials = [trial for trial in self._trials if states is None or trial.state in states]
        return copy.deepcopy(trials) if deepcopy else trials

    def __getattr__(self, name: str) -> Any:
        return getattr(self._storage, name)


def _as_pruned(trial: FrozenTrial) -> FrozenTrial:
    trial = copy.copy(trial)
    trial.state, trial.intermediate_values = PRUNED, {}
    return trial
