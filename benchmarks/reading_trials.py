"""What tuning the reading gains on each book, and how it scales.

SHARED holds data/books and tools/cer. Only the first three pages of a book count as typed.
"""

import contextlib
import runpy
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click
import optuna
from books import MODELS, read_with_glyphtune, with_typed_pages
from timing import table

from clustering.methods.params import Params
from search import tune
from search.workers.pool import Pool

LARGE_CLUSTERS = (16, 128)  # workers
SHARED = click.argument("shared", type=click.Path(exists=True, path_type=Path, resolve_path=True))
BOOK = click.Choice(list(MODELS))


class Timing(NamedTuple):
    """In seconds."""

    trials: float  # from the start of the first to the end of the last
    computing: float  # the sum over the trials
    whole: float  # with the preparation and the results


def tuned(scans: Path, out: Path, **options: Any) -> Params:
    with contextlib.redirect_stdout(sys.stderr):
        return tune(scans, score="cer", out=out, storage=out / "study.db", **options)


def error_rows(
    shared: Path, names: Sequence[str], folder: Path, trials: int
) -> Iterator[list[str]]:
    cer = runpy.run_path(str(shared / "tools/cer"))["cer"]
    for name in names:
        book, work = shared / "data/books" / name, folder / name
        with_typed_pages(book, work / name)
        scores = tuned(work / name, work / "study", trials=trials).scores
        rates = [each["whole_set"]["value"] for each in (scores["untuned_default"], scores)]
        for title, options in (("shipped", []), ("tuned", ["--params", work / "study"])):
            read_with_glyphtune(work / name, work / title, options)
            rates.append(cer(book, work / title / "text"))
        yield [name, *(f"{rate:.2%}" for rate in rates)]


def timed(scans: Path, folder: Path, trials: int, workers: int) -> Timing:
    """The random sampler gives any number of workers the same points."""
    out, began = Path(tempfile.mkdtemp(dir=folder)), time.perf_counter()
    tuned(scans, out, trials=trials, workers=workers, sampler="random")
    whole = time.perf_counter() - began
    done = optuna.load_study(study_name=None, storage=f"sqlite:///{out}/study.db").trials
    span = max(t.datetime_complete for t in done) - min(t.datetime_start for t in done)
    return Timing(span.total_seconds(), sum(t.user_attrs["seconds"] for t in done), whole)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@SHARED
@click.argument("names", type=BOOK, nargs=-1)
@click.option("--trials", default=30, show_default=True)
@click.option("--keep", type=Path, help="Leave the studies and the text here.")
def errors(shared: Path, names: Sequence[str], trials: int, keep: Path | None) -> None:
    """Tune each book on its own, and read it before and after."""
    header = ["Book", "Held out, shipped", "Held out, tuned", "Untyped, shipped", "Untyped, tuned"]
    with tempfile.TemporaryDirectory() as temporary:
        rows = error_rows(
            shared, names or list(MODELS), (keep or Path(temporary)).resolve(), trials
        )
        table(f"Character errors after {trials} trials", header, rows)


@main.command()
@SHARED
@click.argument("name", type=BOOK, default="hobbes-1668")
@click.option("--trials", default=20, show_default=True)
@click.option("--rounds", default=3, show_default=True)
def scaling(shared: Path, name: str, trials: int, rounds: int) -> None:
    """The same trials on one worker and on two."""
    with tempfile.TemporaryDirectory() as temporary, Pool(None, 2) as pool:
        folder, scans = Path(temporary), Path(temporary, name)
        with_typed_pages(shared / "data/books" / name, scans)
        pool.share(None)  # joins Ray, so that every search has the same workers
        timed(scans, folder, 4, 2)  # they load their kernels
        pairs = [[timed(scans, folder, trials, n) for n in (1, 2)] for _ in range(rounds)]
    one, two = (Timing(*map(statistics.median, zip(*each))) for each in zip(*pairs))  # noqa: B905
    gains = sorted(first.trials / second.trials for first, second in pairs)
    gain = f"{statistics.median(gains):.2f}x ({gains[0]:.2f} to {gains[-1]:.2f})"
    rows = [
        [1, f"{60 * trials / one.trials:.1f}", ""],
        [2, f"{60 * trials / two.trials:.1f}", gain],
    ]
    # At worst, all that a worker does between two trials makes the others wait.
    between = (one.trials - one.computing) / trials
    for workers in LARGE_CLUSTERS:
        rate = min(workers * trials / one.trials, 1 / between)
        rows.append(
            [f"{workers}, estimated", f"{60 * rate:.0f}", f"{rate * one.trials / trials:.0f}x"]
        )
    table(f"Trials on {name}", ["Workers", "Trials a minute", "Gain"], rows)
    print(
        f"\nA trial takes {one.computing / trials:.2f} s, and {between * 1000:.0f} ms pass between "
        f"two. Preparation and results take {one.whole - one.trials:.1f} s. The estimates assume "
        "that no two workers can spend the time between trials at once."
    )


@main.command()
@SHARED
@click.argument("folder", type=Path)
def books(shared: Path, folder: Path) -> None:
    """Copy the books of studies/reading.toml to FOLDER."""
    for name in MODELS:
        with_typed_pages(shared / "data/books" / name, folder / name)


if __name__ == "__main__":
    main()
