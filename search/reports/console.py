"""What a run prints."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from sqlalchemy import URL

from clustering.methods.params import Params
from clustering.naming.plausibility import look_random
from search.data.datasets import Data
from search.settings import Settings
from search.storage.trials import Tally
from search.storage.urls import shown

LOG_SECONDS = 5  # between progress lines, where the output is a log and not a terminal


def say(line: str) -> None:
    print(line, flush=True)


def show_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*row)
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table)


def introduce(settings: Settings, data: Data, url: URL) -> None:
    for line in data.skipped:
        say(f"Skipped {line}")
    for whole, tuning in zip(data.descriptions, data.tuning, strict=True):
        held = whole["images"] - len(tuning)
        say(
            f"{describe_set(whole)}{f', {held} held out' if held else ''}; "
            f"{settings.subsets} subsets of {tuning.subset_size(settings.subset_size)}"
        )
        if look_random(tuning.glyphs, tuning.classes):
            say("Warning: these labels hardly go with the shapes. Are they for other images?")
    say(f"Study {settings.study} in {shown(url)}")


def describe_set(description: dict[str, Any]) -> str:
    return "{name}: {images} images, {labelled} labelled in {classes} classes".format(**description)


@contextmanager
def progress(title: str, budget: int) -> Iterator[Callable[[Tally], None]]:
    console = Console()
    columns = (BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    bar = Progress(*columns, console=console, transient=True)
    task, line, logged = bar.add_task(title, total=budget), "", -math.inf

    def show(tally: Tally) -> None:
        nonlocal line, logged
        line = f"{title}: {tally.complete}/{budget} trials"
        line += "" if tally.best is None else f", best ARI {tally.best:.6f}"
        line += f", {tally.failed} failed" if tally.failed else ""
        bar.update(task, completed=tally.complete, description=line)
        due = time.monotonic() > logged + LOG_SECONDS and tally.complete < budget
        if due and not console.is_terminal:
            logged = time.monotonic()
            say(line)

    with bar if console.is_terminal else nullcontext():
        yield show
    say(line)


def compare(results: Sequence[Params], winner: Params) -> None:
    """The tuned methods side by side with the untuned default."""
    rows = [(f"{each.method}, tuned" + " *" * (each is winner), each.scores) for each in results]
    rows += [
        ("default, untuned", each.scores["untuned_default"])
        for each in results
        if "untuned_default" in each.scores
    ]
    columns = {
        "Whole set (f)": ("whole_set", "{ari:.6f}"),
        "Subsets (g)": ("tuning_subsets", "{ari:.6f}"),
        "Fresh subsets": ("fresh_subsets", "{ari:.4f} ± {spread:.4f}"),
        "Rand index": ("fresh_subsets", "{rand:.4f}"),
        "Holdout": ("holdout", "{ari:.4f}"),
    }
    columns = {title: cell for title, cell in columns.items() if cell[0] in winner.scores}
    show_table(
        ["ARI", *columns],
        (
            [
                name,
                *(
                    form.format(**scores[key]) if key in scores else ""
                    for key, form in columns.values()
                ),
            ]
            for name, scores in rows
        ),
    )
    others = "".join(f", {key} = {value:.4g}" for key, value in winner.parameters.items())
    say(f"* {winner.describe(winner.subset_size or 1)}{others}")
    untuned = dict(rows).get("default, untuned")
    if untuned and untuned["fresh_subsets"]["ari"] >= winner.scores["fresh_subsets"]["ari"]:
        say("Tuning gained nothing here: glyphsort does as well without --params.")
