"""A method's search space, as a user has narrowed it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution

from clustering.errors import InputError
from clustering.methods.method import Parameters, Range

PROBES = 200  # random trials, which find the parameters that a function asks for


@dataclass(frozen=True)
class Space:
    """A function from a trial to parameters.

    `narrowed` has for some of them a value, or a list: of a number's two ends, or of categories.
    """

    declared: Mapping[str, Range] | Any  # or a function of a trial
    narrowed: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, trial: optuna.Trial) -> Parameters:
        view = _NarrowedTrial(trial, self.narrowed)
        if callable(self.declared):
            return self.declared(view)
        return {name: _suggest(view, name, span) for name, span in self.declared.items()}

    def admitted(self, parameters: Parameters) -> Parameters:
        """Those that lie in the narrowed space. A trial that is given them samples the others."""
        distributions = self.distributions()
        return {
            name: value
            for name, value in parameters.items()
            if name in distributions and _contains(distributions[name], value)
        }

    def distributions(self) -> dict[str, BaseDistribution]:
        study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
        found: dict[str, BaseDistribution] = {}
        for _ in range(PROBES if callable(self.declared) else 1):
            trial = study.ask()
            with suppress(Exception):  # a real trial will report it
                self(trial)
            found |= trial.distributions
        return found


def _suggest(trial: "_NarrowedTrial", name: str, span: Range) -> float:
    """An enqueued value comes back as it was given, but is stored as the parameter's type."""
    if span.integer:
        return int(trial.suggest_int(name, int(span.low), int(span.high), log=span.log))
    return float(trial.suggest_float(name, span.low, span.high, log=span.log))


def space_of(space: Mapping[str, Range] | Any, narrowed: Mapping[str, Any]) -> Space:
    """A method's space, with those entries of `narrowed` that are its parameters."""
    declared = Space(space).distributions() if narrowed else {}
    own = {name: wanted for name, wanted in narrowed.items() if name in declared}
    for name, wanted in own.items():
        _check(name, wanted, declared[name], None if callable(space) else space[name])
    return Space(space, own)


def _check(name: str, wanted: Any, declared: Any, span: Range | None) -> None:
    values = _listed(wanted)
    if isinstance(declared, CategoricalDistribution):
        if not values or not all(value in declared.choices for value in values):
            raise InputError(f"space: {name} must be among {list(declared.choices)}, not {wanted}")
        return
    low, high = span.valid if span else (declared.low, declared.high)
    kinds = (int,) if isinstance(declared, optuna.distributions.IntDistribution) else (int, float)
    fits = len(values) in (1, 2) and all(type(value) in kinds for value in values)
    if not (
        fits and low <= values[0] <= values[-1] <= high and (values[0] > 0 or not declared.log)
    ):
        kind = (
            "an integer" if kinds == (int,) else "a positive number" if declared.log else "a number"
        )
        raise InputError(
            f"space: {name} must be {kind} from {low} to {high}, or [low, high]; not {wanted}"
        )


def _contains(distribution: Any, value: Any) -> bool:
    if isinstance(distribution, CategoricalDistribution):
        return value in distribution.choices
    return isinstance(value, int | float) and distribution.low <= value <= distribution.high


def _listed(wanted: Any) -> list[Any]:
    return list(wanted) if isinstance(wanted, list | tuple) else [wanted]


class _NarrowedTrial:
    """A trial that suggests from the user's ranges in place of the method's."""

    def __init__(self, trial: optuna.Trial, narrowed: Mapping[str, Any]) -> None:
        self._trial, self._narrowed = trial, narrowed

    def suggest_float(self, name: str, low: float, high: float, **options: Any) -> float:
        return self._trial.suggest_float(name, *self._ends(name, low, high), **options)

    def suggest_int(self, name: str, low: int, high: int, **options: Any) -> int:
        return self._trial.suggest_int(name, *self._ends(name, low, high), **options)

    def suggest_categorical(self, name: str, choices: Sequence[Any]) -> Any:
        return self._trial.suggest_categorical(name, _listed(self._narrowed.get(name, [*choices])))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._trial, name)

    def _ends(self, name: str, low: Any, high: Any) -> tuple[Any, Any]:
        ends = _listed(self._narrowed.get(name, [low, high]))
        return ends[0], ends[-1]
