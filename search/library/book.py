"""What a worker does for one book: those of glyphsort and glyphtext that are still to do."""

import shutil
from pathlib import Path
from typing import NamedTuple, Self

from filelock import FileLock

from clustering.commands.calls import glyphsort, glyphtext
from clustering.errors import InputError
from clustering.files.scans import printable
from clustering.methods.params import Params, choose_params
from clustering.results.archive import ARCHIVE, TABLE
from clustering.results.reading import read_run
from search.library.fingerprints import fingerprint, of_book, of_contents
from search.library.options import Options
from search.library.shelf import CORRECTIONS, LOCK, RECORD, RUN, Record, Text, read_record
from search.workers.calling import node_name

LEFTOVERS = (".cutting-*", "*/.cutting-*", "*/.writing-*")  # of a process that was killed


class Recipe(NamedTuple):
    """What is the same for every book."""

    params: Params
    like: Path | None
    labels: Path | None  # the corrections of `like`
    skip_unreadable: bool
    formats: tuple[str, ...]
    fingerprint: str  # of all that goes into sorting

    @classmethod
    def of(cls, options: Options) -> Self:
        """Bad options are refused here, once, and not again for each book."""
        like, labels = (path and path.resolve() for path in (options.like, options.labels))
        if labels and not like:
            raise InputError(
                f"--labels corrects the run in --like; save a book's own as {CORRECTIONS} in "
                "its folder in --out"
            )
        if like and not labels and (like.parent / RECORD).is_file():
            labels = _corrections(like.parent)
        earlier = read_run(like, labels).params if like else None
        params = choose_params(options.params, seed=0, earlier=earlier)
        taught = like and of_contents(like / ARCHIVE, like / TABLE, labels)
        identity = fingerprint(params.to_json(), taught, options.skip_unreadable)
        return cls(params, like, labels, options.skip_unreadable, options.formats, identity)


class BookResult(NamedTuple):
    text: Text
    log: list[str]  # empty if nothing was left to do


def process_book(source: Path, folder: Path, recipe: Recipe) -> BookResult:
    if not (folder / RECORD).is_file():
        raise InputError(
            f"the worker on {node_name()} cannot see {folder}; share it with all nodes"
        )
    try:
        with FileLock(folder / LOCK):  # another driver may have the same book
            for pattern in LEFTOVERS:
                for leftover in folder.glob(pattern):
                    shutil.rmtree(leftover, ignore_errors=True)
            return _bring_up_to_date(source, folder, recipe)
    except OSError as error:
        raise InputError(f"on {node_name()}: {error}") from None


def _bring_up_to_date(source: Path, folder: Path, recipe: Recipe) -> BookResult:
    record, run = read_record(folder), folder / RUN
    logged, labels = len(record.log), _corrections(folder)
    if run == recipe.like:  # it stays as it is, since the other books are reading it
        labels = recipe.labels
    else:
        _sort(source, folder, recipe, record)
    wanted = fingerprint(record.sorted_from, of_contents(run / ARCHIVE, run / TABLE, labels))
    for format in recipe.formats:
        done = record.texts.get(format)
        if done and done.made_from == wanted and (folder / format).is_dir():
            continue
        record.texts.pop(format, None)
        record.save(folder)
        report = glyphtext(run, folder / format, labels=labels, format=format, parallel=False)
        doubtful = list(report.doubtful)
        record.texts[format] = Text(wanted, report.pages, report.named_share, doubtful)
        record.log += map(printable, [*report.summary, f"Wrote {folder / format}"])
        record.save(folder)
    text = max((record.texts[format] for format in recipe.formats), key=lambda each: each.pages)
    return BookResult(text, list(dict.fromkeys(record.log[logged:])))


def _sort(source: Path, folder: Path, recipe: Recipe, record: Record) -> None:
    wanted = fingerprint(of_book(source), recipe.fingerprint)
    if record.sorted_from == wanted and (folder / RUN / ARCHIVE).is_file():
        return
    record.sorted_from = ""
    record.save(folder)
    sorting = glyphsort(
        source,
        folder / RUN,
        params=recipe.params,
        like=recipe.like,
        labels=recipe.labels,
        skip_unreadable=recipe.skip_unreadable,
        parallel=False,
    )
    record.sorted_from = wanted
    record.log += map(
        printable, [*(f"Skipped {each}" for each in sorting.skipped), *sorting.summary]
    )
    record.save(folder)


def _corrections(folder: Path) -> Path | None:
    return folder / CORRECTIONS if (folder / CORRECTIONS).is_file() else None
