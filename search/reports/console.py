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

from clustering.methods.params import Params
from search.data.options import CER
from search.objectives.scores import title_of
from search.storage.results import value_of
from search.storage.trials import Tally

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


def describe_set(description: dict[str, Any]) -> str:
    if "characters" in description:
        return "{name}: {images} typed pages, {characters} characters".format(**description)
    return "{name}: {images} images, {labelled} labelled in {classes} classes".format(**description)


@contextmanager
def progress(title: str, budget: int, score: str) -> Iterator[Callable[[Tally], None]]:
    console = Console()
    columns = (BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    bar = Progress(*columns, console=console, transient=True)
    task, line, logged = bar.add_task(title, total=budget), "", -math.inf

    def show(tally: Tally) -> None:
        nonlocal line, logged
        line = f"{title}: {tally.done}/{budget} trials"
        line += "" if tally.best is None else f", best {score} {tally.best:.6f}"
        line += f", {tally.pruned} pruned" if tally.pruned else ""
        line += f", {tally.failed} failed" if tally.failed else ""
        bar.update(task, completed=tally.done, description=line)
        due = time.monotonic() > logged + LOG_SECONDS and tally.done < budget
        if due and not console.is_terminal:
            logged = time.monotonic()
            say(line)

    with bar if console.is_terminal else nullcontext():
        yield show
    say(line)


def describe_values(values: dict[str, Any]) -> str:
    return ", ".join(
        f"{key} = {value:.6g}" if isinstance(value, float) else f"{key} = {value}"
        for key, value in values.items()
    )


def describe_result(params: Params) -> str:
    """Unlike `Params.describe`, this needs no code of the method."""
    if params.score == CER:
        return describe_values(params.reading)
    stored = {key: v for key, v in {"P": params.p, "EPS": params.eps}.items() if v is not None}
    return ", ".join(filter(None, [params.method, describe_values(stored | params.parameters)]))


def compare(results: Sequence[Params], winner: Params | None) -> None:
    """The tuned methods side by side with the untuned default."""
    if results[0].score == CER:
        return _compare_readings(results[0])
    rows = [(f"{each.method}, tuned" + " *" * (each is winner), each.scores) for each in results]
    by_preference = sorted(results, key=lambda each: each is not winner)
    untuned = [p.scores["untuned_default"] for p in by_preference if "untuned_default" in p.scores]
    rows += [("default, untuned", scores) for scores in untuned[:1]]
    columns = {
        "Whole set (f)": ("whole_set", "{value:.6f}"),
        "Subsets (g)": ("tuning_subsets", "{value:.6f}"),
        "Fresh subsets": ("fresh_subsets", "{value:.4f} ± {spread:.4f}"),
        **({} if results[0].score == "ari" else {"ARI": ("fresh_subsets", "{ari:.4f}")}),
        **({"Work": ("fresh_subsets", "{work:.1f}")} if results[0].score == "work" else {}),
        "Rand index": ("fresh_subsets", "{rand:.4f}"),
        "Holdout": ("holdout", "{value:.4f}"),
    }
    used = {title: cell for title, cell in columns.items() if any(cell[0] in s for _, s in rows)}

    def cell(entry: dict[str, Any] | None, form: str) -> str:
        return form.format(**entry | {"value": value_of(entry)}) if entry else ""

    show_table(
        [title_of(results[0].score), *used],
        ([name, *(cell(s.get(key), form) for key, form in used.values())] for name, s in rows),
    )
    if winner:
        say(f"* {describe_result(winner)}")


def _compare_readings(params: Params) -> None:
    both = params.scores["untuned_default"]["whole_set"], params.scores["whole_set"]
    names = [each["name"] for each in params.data]
    rows = list(zip(names, *(each["by_book"] for each in both), strict=True))
    rows += [("mean", *(each["value"] for each in both))] * (len(names) > 1)
    show_table(
        ["CER on held-out typed pages", "Shipped", "Tuned"],
        ([name, *(f"{rate:.2%}" for rate in rates)] for name, *rates in rows),
    )
