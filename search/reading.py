"""The search for the settings of cutting and reading: one study, whose value is an error rate."""

from collections.abc import Sequence
from functools import cache
from statistics import fmean

import msgspec
import numpy as np
from optuna.trial import FrozenTrial

from clustering.errors import InputError
from clustering.methods.method import Parameters, Range
from clustering.methods.params import Params, choose_params
from clustering.naming.reading.settings import RANGES, ReadingSettings
from search.data.books import Book, load_books
from search.data.options import CER
from search.objectives.reading import ReadingProblem
from search.objectives.spaces import Space, space_of
from search.reports.console import describe_set, say
from search.reports.dashboard import update_pages
from search.settings import Settings
from search.storage.results import load_result, save_result
from search.storage.studies import READING, SETTINGS_STAGE, parameters_of
from search.storage.urls import shown
from search.studying import Search
from search.tuning import conclude, searching, storage_of
from search.workers.pool import Pool

OF_CLUSTERING = ("labels", "method", "holdout", "eps_trials", "subsets", "subset_size")
# TPE would draw its first ten trials from the whole space, where few points are any good.
NEAR_TRIALS = 10
REACH = 0.4  # how far toward the end of a range those trials go


def tune_reading(settings: Settings, pool: Pool) -> Params:
    """Write the results, and return the default clustering with the best `reading`."""
    for name in OF_CLUSTERING:
        if getattr(settings, name) != getattr(Settings(), name):
            raise InputError(f"--{name.replace('_', '-')} does not go with --score {CER}")
    with searching(settings, storage_of(settings), pool) as search:
        if settings.start_from and not search.inherited(READING):
            raise InputError(f"--start-from {settings.start_from}: it has no trials of the reading")
        _tune(search, _space(settings), load_books(settings, pool.gather))
        update_pages(search.files, settings.study)
        return conclude(search, [READING])


def _space(settings: Settings) -> Space:
    """Each range takes in the shipped value, so that trial 0 can have it."""
    shipped = ReadingSettings()._asdict()
    ranges = {
        name: Range(min(low, shipped[name]), max(high, shipped[name]), shipped[name])
        for name, (low, high) in RANGES.items()
    }
    if unknown := sorted(set(settings.space) - set(ranges)):
        raise InputError(f"space: no parameter {unknown[0]}; there are {', '.join(ranges)}")
    space = space_of(ranges, settings.space)
    for name, wanted in space.narrowed.items():
        for value in wanted if isinstance(wanted, list | tuple) else [wanted]:
            ReadingSettings.of({name: value})
    return space


def _tune(search: Search, space: Space, books: Sequence[Book]) -> None:
    settings = search.settings
    definition = {
        "data": [book.description for book in books],
        "version": 1,
        "flat": True,
        "titles": {},
        "space": {name: [span.low, span.high] for name, span in space.declared.items()},
        "narrowed": dict(space.narrowed),
        "direction": "minimize",
    }
    study = search.open(READING, SETTINGS_STAGE, definition)
    for book in books:
        for line in book.skipped:
            say(f"Skipped {line}")
        say(f"{describe_set(book.description)}; {book.shipped_error:.2%} wrong before tuning")
    say(f"Study {settings.study} in {shown(search.database.url)}")

    shipped = [] if settings.from_scratch else [ReadingSettings()._asdict()]
    points = [*shipped, *search.inherited(READING)]
    if shipped and settings.sampler == "tpe":
        points += _near_the_shipped(space, NEAR_TRIALS - len(points), settings.seed)
    search.begin_with(study, [*filter(None, map(space.admitted, points))], settings.trials)
    problem = ReadingProblem([book.pages for book in books], [book.shipped_error for book in books])
    shared = cache(lambda: search.pool.share(problem))
    search.optimise(study, space, shared, settings.trials, settings.timeout, steps=len(books))
    params = _result(study.ranked_trials()[0], books)
    if params != load_result(search.files, study):
        save_result(search.files, [study], params)


def _near_the_shipped(space: Space, count: int, seed: int) -> list[Parameters]:
    uniform = np.random.default_rng(seed).uniform
    return [
        {
            name: span.default + REACH * (uniform(span.low, span.high) - span.default)
            for name, span in space.declared.items()
        }
        for _ in range(count)
    ]


def _result(best: FrozenTrial, books: Sequence[Book]) -> Params:
    shipped = [book.shipped_error for book in books]
    tuned = {"value": best.value, "trial": best.number, "by_book": best.user_attrs["by_book"]}
    untuned = {"value": fmean(shipped), "by_book": shipped}
    return msgspec.structs.replace(
        choose_params(),
        reading=ReadingSettings.of(parameters_of(best))._asdict(),
        data=[book.description for book in books],
        score=CER,
        scores={"whole_set": tuned, "untuned_default": {"whole_set": untuned}},
    )
