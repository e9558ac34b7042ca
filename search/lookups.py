"""The trials of stage 2. Their values are read off a curve, so the driver records them."""

from collections.abc import Callable
from typing import Any

import optuna
from optuna.distributions import FloatDistribution

from search.objectives.curves import Curve
from search.storage.database import Database, patiently
from search.storage.trials import COMPLETE, RUNNING, WAITING, Tally, Trials

BATCH = 100  # trials that are recorded while other drivers wait
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly, however many are taken


def record_lookups(
    database: Database,
    trials: Trials,
    curve: Curve,
    budget: int,
    attributes: dict[str, Any],
    show: Callable[[Tally], None],
) -> None:
    """Fill the study up to its budget. Trial 0 is the optimum; the others show the curve."""
    space = {"eps": FloatDistribution(0, curve.searched_up_to())}
    best, spans = curve.optimum().eps, [(0, curve.searched_up_to()), curve.top()]

    def eps_of(number: int) -> float:
        low, high = spans[number % 2]
        high = min(high, space["eps"].high)
        return low + (high - low) * (number * GOLDEN % 1) if number else best

    def look_up(eps: float) -> tuple[float, dict[str, Any]]:
        step = curve.step_at(eps)
        found = {"spread": curve.spread[step], "clusters": curve.clusters[step].round(1)}
        return float(curve.values[step]), attributes | found

    @patiently
    def record_batch() -> Tally:
        with database.exclusive():
            trials.put_back([each.number for each in trials.read() if each.state == RUNNING])
            known = trials.read()
            for _ in [each for each in known if each.state == WAITING]:  # someone enqueued them
                trial = trials.study.ask(dict(space))
                trials.tell(trial.number, COMPLETE, *look_up(trial.params["eps"]))
                known = trials.read()
            missing = min(budget - Tally.of(known).done, BATCH)
            for eps in map(eps_of, range(len(known), len(known) + missing)):
                value, found = look_up(eps)
                trials.study.add_trial(
                    optuna.create_trial(
                        value=value, params={"eps": eps}, distributions={**space}, user_attrs=found
                    )
                )
            return Tally.of(trials.read())

    while True:
        show(tally := record_batch())
        if tally.done >= budget:
            return
