"""The plots that a search leaves, drawn from what its database holds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from optuna.trial import FrozenTrial

from clustering.scores import UNLABELLED
from search.objectives.curves import Curve

BEST: dict[str, Any] = {"marker": "*", "s": 160, "color": "tab:red", "zorder": 3}
NAMED_CLASSES = 25


def plot_distance_stage(path: Path, title: str, trials: Sequence[FrozenTrial]) -> None:
    """The best ARI of each trial over each parameter, and over the trial's number."""
    best, values = max(trials, key=lambda trial: trial.values), [t.values[0] for t in trials]
    panels = {name: [trial.params[name] for trial in trials] for name in best.params}
    panels["trial"] = [trial.number for trial in trials]
    rows = -(-len(panels) // 3)
    columns = -(-len(panels) // rows)
    figure = Figure((max(4.2 * columns, 7), 3.8 * rows), layout="constrained")
    for place, (name, positions) in enumerate(panels.items()):
        axes = figure.add_subplot(rows, columns, place + 1)
        axes.scatter(positions, values, s=12, alpha=0.7)
        axes.scatter(best.params.get(name, best.number), values[trials.index(best)], **BEST)
        axes.set(xlabel="Q = 1/P" if name == "q" else name, ylabel="ARI at the best EPS")
    figure.suptitle(f"{title}, stage 1: best ARI {best.value:.6f} on the whole set")
    figure.savefig(path, dpi=100)


def plot_eps_stage(path: Path, title: str, trials: Sequence[FrozenTrial], curve: Curve) -> None:
    """The whole curve, and its top enlarged."""
    best = curve.optimum()
    near = np.flatnonzero(curve.ari >= best.ari - 0.02)
    end = np.append(curve.eps, curve.reach())[near[-1] + 1]
    figure = Figure((11, 4), layout="constrained")
    whole, top = figure.subplots(1, 2)
    for axes, span in ((whole, (0, curve.searched_up_to())), (top, (curve.eps[near[0]], end))):
        eps, ari, spread = curve.sampled(*span)
        axes.fill_between(eps, ari - spread, ari + spread, alpha=0.25, lw=0, label="± 1 s.d.")
        axes.plot(eps, ari, label="mean over the subsets")
        inside = [trial for trial in trials if span[0] <= trial.params["eps"] <= span[1]]
        tried = [trial.params["eps"] for trial in inside], [trial.value for trial in inside]
        axes.scatter(*tried, s=8, color="black", label="trials", zorder=2)
        axes.scatter(best.eps, best.ari, label="best", **BEST)
        axes.set(xlabel="EPS", ylabel="ARI")
    whole.legend()
    figure.suptitle(f"{title}, stage 2: best mean ARI {best.ari:.6f} at EPS {best.eps:.6g}")
    figure.savefig(path, dpi=100)


def plot_projections(folder: Path, prefix: str, stored: dict[str, Any]) -> None:
    places, classes, example = stored["places"], stored["classes"], stored["example"]
    names = stored["class_names"]
    for file, title, chosen, groups, captions in (
        ("subset-clustered", "a subset as clustered", example, stored["clusters"], ()),
        ("subset-labelled", "the same subset as labelled", example, classes[example], names),
        ("all-labelled", "the whole set as labelled", slice(None), classes, names),
    ):
        figure = Figure((8, 7), layout="constrained")
        axes = figure.add_subplot(xticks=[], yticks=[])
        axes.update_datalim(places)  # the same frame in all three
        count = _scatter_groups(axes, places[chosen], groups, captions)
        heading = f"{stored['name']}: {title} ({len(groups)} glyphs in {count} groups)"
        axes.set_title(heading, parse_math=False)
        axes.set_xlabel("Near points have similar shapes")
        figure.savefig(folder / f"{prefix}-{file}.png", dpi=100)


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
