"""What a study shows in optuna-dashboard beyond its trials."""

import hashlib
import html
import io
import json
import time
from typing import Any

from search.objectives.curves import Curve
from search.objectives.scores import title_of
from search.reports.notes import with_remarks, write_note
from search.reports.panels import panels_of
from search.storage.database import patiently
from search.storage.files import CURVE, FileStore
from search.storage.results import SearchRecord, read_searches
from search.storage.studies import StoredStudy
from search.storage.trials import Tally

FIRST_SECONDS, REFRESH_SECONDS = 3, 15

Figure = dict[str, Any]  # in plotly's schema


def update_pages(files: FileStore, search_name: str) -> None:
    """Of every study in the search, since a new result changes what the others' notes say."""
    search = read_searches(files)[search_name]
    for study in search.studies:
        StudyPage(files, study).update(search)


class StudyPage:
    """A study's note and figure."""

    def __init__(self, files: FileStore, study: StoredStudy) -> None:
        self.files, self.study = files, study
        self.due, self.shown = time.monotonic() + FIRST_SECONDS, 0

    def refresh(self, tally: Tally) -> None:
        if tally.complete > self.shown and tally.running and time.monotonic() > self.due:
            self.update(None)
            self.due, self.shown = time.monotonic() + REFRESH_SECONDS, tally.complete

    @patiently
    def update(self, search: SearchRecord | None) -> None:
        """Write what has changed since the last time, and nothing else."""
        study, files = self.study.study, self.files
        figure, note = self._figure(), write_note(files, self.study, search)
        # A renamed study has lost its figure.
        drawn = hashlib.sha256(json.dumps([study.study_name, figure]).encode()).hexdigest()
        page = {"note": note, "figure": drawn}
        if self._last_written() == page:
            return
        import optuna_dashboard  # slow, as it loads scikit-learn
        from plotly.graph_objects import Figure

        with files.database.exclusive():
            last = self._last_written()
            if figure and last.get("figure") != drawn:
                optuna_dashboard.save_plotly_graph_object(
                    study, Figure(figure), graph_object_id="curve"
                )
            if last.get("note") != note:
                shown = optuna_dashboard.get_note(study)
                optuna_dashboard.save_note(study, with_remarks(note, last.get("note", ""), shown))
            files.write(self.study.key, io.BytesIO(json.dumps(page).encode()))

    def _last_written(self) -> dict[str, str]:
        return json.loads(self.files.read(self.study.key) or "{}")

    def _figure(self) -> Figure | None:
        score = html.escape(title_of(self.study.definition["score"]))
        if self.study.name.is_first_stage:
            return _parameters_figure(self.study, score)
        arrays = self.files.load_arrays(self.study, CURVE)
        return _eps_figure(Curve.from_stored(arrays), score) if arrays else None


def _parameters_figure(study: StoredStudy, score: str) -> Figure | None:
    """One parameter at a time, chosen from a menu: the dashboard gives a figure little room."""
    if not (panels := panels_of(study)):
        return None
    traces, axes, buttons = [], [], []
    for panel in panels:
        name = html.escape(panel.title)
        kind = "category" if panel.is_category else "log" if panel.is_log else "linear"
        axes.append({"xaxis": {"title": {"text": name}, "type": kind}})
        mode = "lines+markers" if len(panels) == 1 else "markers"
        dots = {"x": panel.positions, "y": panel.values, "visible": panel is panels[0]}
        traces.append({"type": "scatter", "mode": mode, "name": name, **dots})
        only_this = {"visible": [each is panel for each in panels]}
        buttons.append({"label": name, "method": "update", "args": [only_this, axes[-1]]})
    if len(panels) == 1:
        return _titled(traces, axes[0], f"{score} over {traces[0]['name']}", score)
    menu = {"buttons": buttons, "x": 0, "y": 1, "xanchor": "left", "yanchor": "bottom"}
    return _titled(traces, axes[0] | {"updatemenus": [menu]}, f"{score} over each parameter", score)


def _eps_figure(curve: Curve, score: str) -> Figure:
    eps, mean, spread = curve.sampled(0, curve.searched_up_to())
    edge = {"line": {"width": 0}, "hoverinfo": "skip"}
    traces = [
        {"type": "scatter", "dx": eps[1], "y": values.round(5).tolist(), **style}
        for values, style in (
            (mean - spread, edge),
            (mean + spread, edge | {"fill": "tonexty", "fillcolor": "#bcd"}),
            (mean, {"name": "g", "line": {"color": "#147"}}),
        )
    ]
    title = f"Mean {score} over EPS, ± one standard deviation"
    return _titled(traces, {"xaxis": {"title": {"text": "EPS"}}}, title, score)


def _titled(traces: list[Any], axes: dict[str, Any], title: str, score: str) -> Figure:
    layout = {"title": {"text": title}, "yaxis": {"title": {"text": score}}, "showlegend": False}
    return {"data": traces, "layout": layout | axes | {"template": "none"}}
