"""The plots that a search leaves, drawn from what its database holds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from clustering.scores import UNLABELLED
from search.objectives.curves import Curve
from search.objectives.scores import title_of
from search.reports.panels import Panel, panels_of
from search.storage.studies import READING, StoredStudy

BEST: dict[str, Any] = {"marker": "*", "s": 160, "color": "tab:red", "zorder": 3}
NAMED_CLASSES = 25


def plot_first_stage(path: Path, study: StoredStudy) -> None:
    """The value of each complete trial over each parameter, and over the trial's number."""
    trials, score = study.complete_trials(), title_of(study.definition["score"])
    best = study.ranked_trials()[0]
    numbers, values = [trial.number for trial in trials], [trial.values[0] for trial in trials]
    panels = [*panels_of(study), Panel("trial", numbers, values, best.number, is_log=False)]
    rows = -(-len(panels) // 3)
    columns = -(-len(panels) // rows)
    figure = _figure(max(4.2 * columns, 7), 3.2 * rows + 0.6)
    for place, panel in enumerate(panels):
        axes = figure.add_subplot(rows, columns, place + 1, xscale="log" if panel.is_log else None)
        axes.scatter(panel.positions, panel.values, s=12, alpha=0.7)
        if panel.best is not None:
            axes.scatter([panel.best], [best.values[0]], **BEST)
        if panel.is_log:  # powers of ten would load a typesetter for formulas, which is slow
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.xaxis.set_major_formatter("{x:g}")
            axes.minorticks_off()
        elif not panel.is_category:
            axes.locator_params(axis="x", nbins=5)
        axes.locator_params(axis="y", nbins=5)
        axes.set_xlabel(panel.title, parse_math=False)
        if place % columns == 0:
            axes.set_ylabel(score if study.definition["flat"] else f"{score} at the best EPS")
    title = f"{study.name.method}, stage 1: best {score} {best.value:.6f} on the whole set"
    if study.name.method == READING:
        title = f"Reading: lowest character error rate {best.value:.2%} on held-out pages"
    figure.suptitle(title)
    figure.savefig(path, dpi=100)


def plot_eps_stage(path: Path, study: StoredStudy, curve: Curve) -> None:
    """The whole curve, and its top enlarged."""
    best, trials = curve.optimum(), study.complete_trials()
    score = title_of(study.definition["score"])
    figure = _figure(11, 4)
    whole, top = figure.subplots(1, 2)
    for axes, span in ((whole, (0, curve.searched_up_to())), (top, curve.top())):
        eps, mean, spread = curve.sampled(*span)
        axes.fill_between(eps, mean - spread, mean + spread, alpha=0.25, lw=0, label="± 1 s.d.")
        axes.plot(eps, mean, label="mean over the subsets")
        inside = [trial for trial in trials if span[0] <= trial.params["eps"] <= span[1]]
        tried = [trial.params["eps"] for trial in inside], [trial.value for trial in inside]
        axes.scatter(*tried, s=8, color="black", label="trials", zorder=2)
        axes.scatter(best.eps, best.value, label="best", **BEST)
        axes.set(xlabel="EPS", ylabel=score)
    whole.legend()
    found = f"best mean {score} {best.value:.6f} at EPS {best.eps:.6g}"
    figure.suptitle(f"{study.name.method}, stage 2: {found}")
    figure.savefig(path, dpi=100)


def plot_projections(folder: Path, prefix: str, stored: dict[str, Any]) -> None:
    places, classes, example = stored["places"], stored["classes"], stored["example"]
    names = stored["class_names"]
    for file, title, chosen, groups, captions in (
        ("subset-clustered", "a subset as clustered", example, stored["clusters"], ()),
        ("subset-labelled", "the same subset as labelled", example, classes[example], names),
        ("all-labelled", "the whole set as labelled", slice(None), classes, names),
    ):
        figure = _figure(8, 7, left=0.2)
        axes = figure.add_subplot(xticks=[], yticks=[])
        axes.update_datalim(places)  # the same frame in all three
        count = _scatter_groups(axes, places[chosen], groups, captions)
        heading = f"{stored['name']}: {title} ({len(groups)} glyphs in {count} groups)"
        axes.set_title(heading, parse_math=False)
        axes.set_xlabel("Near points have similar shapes")
        figure.savefig(folder / f"{prefix}-{file}.png", dpi=100)


def _figure(width: float, height: float, left: float = 0.9) -> Figure:
    """All in inches. Fixed margins take half the time of those that matplotlib works out."""
    figure = Figure((width, height))
    margins = (left / width, 0.55 / height, 1 - 0.2 / width, 1 - 0.55 / height)
    figure.subplots_adjust(*margins, wspace=0.22, hspace=0.26)
    return figure


def _scatter_groups(
    axes: Axes, places: np.ndarray, groups: np.ndarray, names: Sequence[str]
) -> int:
    """Colour by rank in size, so that a class and its cluster tend to look alike."""
    sizes = np.bincount(groups[groups != UNLABELLED])
    largest = np.argsort(-sizes, kind="stable")
    colours = colormaps["tab20"](np.argsort(largest)[groups] % 20)
    colours[groups == UNLABELLED] = (0.9, 0.9, 0.9, 1)
    axes.scatter(places[:, 0], places[:, 1], s=7, c=colours, lw=0)
    count = int(np.count_nonzero(sizes))
    for group in largest[: min(NAMED_CLASSES, count, len(names))]:
        x, y = np.median(places[groups == group], axis=0)
        axes.text(x, y, names[group][:12], ha="center", va="center", parse_math=False)
    return count
