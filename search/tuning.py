"""The two-stage search, from settings to results."""

from pathlib import Path

from clustering.errors import InputError
from clustering.methods import TUNED_BY_DEFAULT
from clustering.methods.params import Params
from search.data.datasets import load_data
from search.measuring import Measurer
from search.reports.console import introduce, say
from search.reports.export import export
from search.settings import Settings
from search.stages import MethodSearch
from search.storage.database import Database
from search.storage.urls import choose_url, sqlite_file
from search.workers.pool import Pool


def tune_methods(settings: Settings, pool: Pool) -> Params:
    """Tune each method, write the results, and return the winner's parameters."""
    methods, out = (
        list(dict.fromkeys(settings.method or TUNED_BY_DEFAULT)),
        Path(settings.out).resolve(),
    )
    url = choose_url(settings.storage, settings.storage_file, out)
    file = sqlite_file(url)
    if file and _belongs_to_a_job(file):
        raise InputError(
            "the database would vanish with this Ray job's temporary folder; give --storage "
            "with a Postgres URL, or an absolute path for --out"
        )
    data = load_data(settings)
    measurers = [Measurer(method, data, settings, pool) for method in methods]
    out.mkdir(parents=True, exist_ok=True)  # a folder that cannot be made should stop the run now

    with Database(url, create=True) as database:
        pool.check(one_machine=bool(file))
        # Opened together, so that a study with other settings is refused before any work.
        searches = [MethodSearch(measurer, database) for measurer in measurers]
        introduce(settings, data, url)
        for search in searches:
            search.run()
        best = export(database, settings.study, out, methods)
        if _belongs_to_a_job(out):
            say(f"This job's folder is temporary. Use: glyphtune export --study {settings.study}")
        else:
            say(f"To use the result: glyphsort IMAGES --params {Path(settings.out, 'params.json')}")
    return best


def _belongs_to_a_job(path: Path) -> bool:
    """Whether it lies in the copy of `--working-dir` that Ray deletes afterwards."""
    return "runtime_resources" in path.parts
