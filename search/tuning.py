"""The search over clustering methods, from settings to results."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL

from clustering.errors import InputError
from clustering.methods import TUNED_BY_DEFAULT, load_method
from clustering.methods.params import Params
from clustering.naming.plausibility import look_random
from search.candidates import Candidate, check_narrowed
from search.data.datasets import Data, load_data
from search.measuring import Measurer
from search.objectives.scores import Score, load_score, title_of
from search.own_code import own_code
from search.reports.console import describe_set, say
from search.reports.dashboard import update_pages
from search.reports.export import export
from search.reports.verdict import advice
from search.settings import Settings
from search.stages import MethodSearch
from search.storage.database import Database
from search.storage.studies import list_studies
from search.storage.urls import choose_url, shown, sqlite_file
from search.studying import Search
from search.workers.cluster import belongs_to_a_job
from search.workers.pool import Pool


def tune_methods(settings: Settings, pool: Pool) -> Params:
    """Tune each method, write the results, and return the winner's parameters."""
    url = storage_of(settings)
    methods = list(dict.fromkeys(map(load_method, settings.method or TUNED_BY_DEFAULT)))
    score, data = load_score(settings.score), load_data(settings)
    with searching(settings, url, pool) as search:
        # Opened together, so that a study with other settings is refused before any work.
        searches = _open(search, methods, score, data)
        _introduce(search, data)
        end = time.monotonic() + (settings.timeout or 0)
        for done, each in enumerate(searches):
            each.run(settings.timeout and (end - time.monotonic()) / (len(searches) - done))
            update_pages(search.files, settings.study)
        return conclude(search, methods)


def storage_of(settings: Settings) -> URL:
    url = choose_url(settings.storage, settings.storage_file, Path(settings.out).resolve())
    file = sqlite_file(url)
    if file and belongs_to_a_job(file):
        raise InputError(
            "the database would vanish with this Ray job's temporary folder; give --storage "
            "with a Postgres URL, or an absolute path for --out"
        )
    return url


@contextmanager
def searching(settings: Settings, url: URL, pool: Pool) -> Iterator[Search]:
    # Ray unpacks a job's current folder anew when a second node on its machine gets a task.
    out = Path(settings.out).resolve()
    out.mkdir(parents=True, exist_ok=True)  # a folder that cannot be made should stop the run now
    with Database(url, create=True) as database:
        pool.check(one_machine=bool(sqlite_file(url)))
        yield Search(settings, database, pool, title_of(settings.score), out)


def conclude(search: Search, methods: list[str]) -> Params:
    """Write the results, and return the winner's parameters."""
    settings, out = search.settings, search.out
    with search.database.exclusive():  # several drivers may share one folder
        best = export(search.database, settings.study, out, methods)
    if belongs_to_a_job(out):
        say(f"This job's folder is temporary. Use: glyphtune export --study {settings.study}")
    else:
        say(advice(best, Path(settings.out, "params.json")))
    return best


def _open(search: Search, methods: list[str], score: Score, data: Data) -> list[MethodSearch]:
    settings = search.settings
    stored = {
        each.name.method: each.definition
        for each in list_studies(search.database)
        if each.name.search == settings.study
    }
    candidates = [Candidate.named(name, settings, stored.get(name)) for name in methods]
    check_narrowed(settings, candidates)
    if settings.start_from and not any(map(search.inherited, methods)):
        raise InputError(f"--start-from {settings.start_from}: it has no trials of these methods")
    score_code = own_code(None, [score.function])
    definition = {"data": data.descriptions, "score_code": score_code.helpers}
    searches = []
    for each in candidates:
        modules = [*each.code.modules, *score_code.modules]
        measurer = Measurer(each, score, data, settings, search.pool, modules)
        searches.append(MethodSearch(search, each, measurer, definition))
    return searches


def _introduce(search: Search, data: Data) -> None:
    settings = search.settings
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
    say(f"Study {settings.study} in {shown(search.database.url)}")
