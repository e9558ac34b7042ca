"""What a study shows in optuna-dashboard beyond its trials."""

import math
import re
import time
from collections.abc import Sequence
from typing import Any

import optuna
import optuna_dashboard
from optuna.trial import FrozenTrial
from plotly import graph_objects as go
from plotly.subplots import make_subplots

from search.objectives.curves import Curve
from search.reports.console import describe_set
from search.storage.database import patiently
from search.storage.files import CONFUSIONS, CURVE, FileStore, file_id
from search.storage.studies import DISTANCE, Name, complete_trials
from search.storage.trials import Tally

REFRESH_SECONDS = 15


class StudyPage:
    """A study's note and curve."""

    def __init__(self, files: FileStore, study: optuna.Study) -> None:
        self.files, self.study = files, study
        self.name = Name(*study.study_name.split("/"))
        self.due, self.shown = -math.inf, 0

    def refresh(self, tally: Tally) -> None:
        if tally.complete > self.shown and tally.running and time.monotonic() > self.due:
            self.update()
            self.due, self.shown = time.monotonic() + REFRESH_SECONDS, tally.complete

    @patiently
    def update(self) -> None:
        if self.name.stage == DISTANCE:
            figure = _distance_figure(complete_trials(self.study))
        else:
            figure = _eps_figure(Curve(**self.files.load_arrays(self.study, CURVE)))
        note = self._note()
        with self.files.database.exclusive():
            optuna_dashboard.save_plotly_graph_object(self.study, figure, graph_object_id="curve")
            # Whatever someone wrote below the rule in the dashboard stays.
            remarks = optuna_dashboard.get_note(self.study).partition("\n---\n")[2]
            optuna_dashboard.save_note(self.study, f"{note}\n\n---\n{remarks}")

    def _note(self) -> str:
        definition: dict[str, Any] = self.study.user_attrs["definition"]
        if self.name.stage == DISTANCE:
            task = (
                f"Stage 1 tunes {', '.join(definition['space']) or 'nothing'}. A trial's value is "
                "the adjusted Rand index (ARI) on the whole set, at the best EPS."
            )
        else:
            task = (
                f"Stage 2 tunes EPS, with the parameters of trial {self.name.stage.split('-')[-1]} "
                f"of stage 1. A trial's value is the mean ARI on {definition['subsets']} subsets "
                f"of at most {definition['subset_size']} images."
            )
        parts = [
            f"## {_as_text(self.name.method)}",
            _as_text(task),
            "\n".join(f"- {_as_text(describe_set(each))}" for each in definition["data"]),
            f"Seed {definition['seed']}; {definition['holdout']:.0%} of the images are held out.",
        ]
        if self.files.load(self.study, CONFUSIONS):
            path = f"/artifacts/{self.study._study_id}/{file_id(self.study, CONFUSIONS)}"
            parts += ["### The best trial's worst confusions", f"![The worst confusions]({path})"]
        return "\n\n".join(parts)


def _as_text(text: str) -> str:
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def _distance_figure(trials: Sequence[FrozenTrial]) -> go.Figure:
    names = list(trials[0].params)
    figure = make_subplots(cols=max(len(names), 1), shared_yaxes=True)
    for column, name in enumerate(names, 1):
        x, y = zip(*sorted((trial.params[name], trial.value) for trial in trials), strict=True)
        mode = "lines+markers" if len(names) == 1 else "markers"
        figure.add_scatter(x=x, y=y, mode=mode, name=name, row=1, col=column)
        figure.update_xaxes(title="Q = 1/P" if name == "q" else name, row=1, col=column)
    return _titled(figure, f"ARI over {'Q' if names == ['q'] else 'each parameter'}")


def _eps_figure(curve: Curve) -> go.Figure:
    eps, ari, spread = curve.sampled(0, curve.searched_up_to())
    x, edge = eps.tolist(), {"line": {"width": 0}, "hoverinfo": "skip"}
    figure = go.Figure()
    figure.add_scatter(x=x, y=(ari - spread).tolist(), **edge)
    figure.add_scatter(x=x, y=(ari + spread).tolist(), fill="tonexty", fillcolor="#bcd", **edge)
    figure.add_scatter(x=x, y=ari.tolist(), name="g", line={"color": "#147"})
    figure.update_xaxes(title="EPS")
    return _titled(figure, "Mean ARI over EPS, ± one standard deviation")


def _titled(figure: go.Figure, title: str) -> go.Figure:
    return figure.update_layout(title=title, yaxis_title="ARI", showlegend=False, template="none")
