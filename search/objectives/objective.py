"""What any study optimises, whether or not it is about clustering."""

from collections.abc import Callable
from typing import Any, NamedTuple

from clustering.methods.method import Parameters


class Outcome(NamedTuple):
    value: float
    attributes: dict[str, Any]  # shown with the trial


# Takes a trial's value so far, and raises TrialPruned if the pruner gives the trial up.
Report = Callable[[float], None]
# The report is None if there is no pruner, so that the objective can skip the early steps.
Objective = Callable[[Parameters, Report | None], Outcome]
