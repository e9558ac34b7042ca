"""A study's values over each of its parameters, for the plots and the dashboard alike."""

from typing import Any, NamedTuple

from optuna.distributions import CategoricalDistribution

from search.storage.studies import StoredStudy


class Panel(NamedTuple):
    title: str
    positions: list[Any]  # ascending numbers, or the names of categories
    values: list[float]
    best: Any  # the position of the best trial; None if it lacks this parameter
    is_log: bool

    @property
    def is_category(self) -> bool:
        return isinstance(self.positions[0], str)


def panels_of(study: StoredStudy) -> list[Panel]:
    trials = study.ranked_trials()
    distributions = {name: each for trial in trials for name, each in trial.distributions.items()}
    panels = []
    for name, distribution in distributions.items():
        place = str if isinstance(distribution, CategoricalDistribution) else float
        dots = [(place(t.params[name]), t.values[0]) for t in trials if name in t.params]
        best = dots[0][0] if name in trials[0].params else None
        positions, values = map(list, zip(*sorted(dots), strict=True))
        title = study.definition["titles"].get(name, name)
        # Over less than a factor of ten, a logarithmic axis has too few marks.
        is_log = getattr(distribution, "log", False) and positions[-1] >= 10 * positions[0]
        panels.append(Panel(title, positions, values, best, is_log))
    return panels
