"""Choosing a trial's parameters with Optuna's TPE."""

import math
from collections.abc import Mapping
from typing import cast

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, FloatDistribution

from search.storage.trials import RUNNING, Claim, TrialQueue


class Sampler:
    """Samples from a copy of the study in memory, which one query brings up to date."""

    def __init__(self, queue: TrialQueue, space: Mapping[str, FloatDistribution], seed: int):
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self.queue, self.seed = queue, seed
        self.space = cast(dict[str, BaseDistribution], dict(space))
        self.copy = optuna.create_study(direction="maximize")
        self.numbers: dict[int, int] = {}  # from ids in the database to numbers in the copy
        self.first_open = 0

    def suggest(self, claim: Claim) -> dict[str, float]:
        self._catch_up()
        if claim.id in self.numbers:  # taken over from a lost worker
            return self.copy.get_trials(deepcopy=False)[self.numbers[claim.id]].params
        # A seed for each trial: with one for each worker, a rerun would repeat its points.
        seed = np.random.SeedSequence([self.seed, claim.number]).generate_state(1)[0]
        self.copy.sampler = optuna.samplers.TPESampler(seed=int(seed))
        trial = self.copy.ask(self.space)
        self.numbers[claim.id] = trial.number
        return trial.params

    def _catch_up(self) -> None:
        trials = self.queue.since(self.first_open)
        for trial in trials:
            if trial.id not in self.numbers and trial.point:
                self.numbers[trial.id] = len(self.numbers)
                self.copy.add_trial(
                    optuna.trial.create_trial(
                        state=RUNNING, params=trial.point, distributions=self.space
                    )
                )
            if trial.id in self.numbers and trial.state.is_finished():
                # A failure counts as the worst value, or TPE would keep exploring where it fails.
                value = -math.inf if trial.value is None else trial.value
                self.copy.tell(self.numbers[trial.id], value, skip_if_finished=True)
        still_open = (trial.id for trial in trials if not trial.state.is_finished())
        self.first_open = next(still_open, self.first_open)
