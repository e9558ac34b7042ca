"""Writing a search's results from its database alone."""

import csv
import hashlib
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from clustering.errors import InputError
from clustering.files.outputs import NOT_GLYPHS, read_record, writing
from clustering.methods.params import Params
from search.data.options import CER
from search.objectives.curves import Curve
from search.reports.console import compare, say
from search.reports.verdict import misfit
from search.storage.database import Database
from search.storage.files import CONFUSIONS, CURVE, PARAMS, PROJECTIONS, FileStore
from search.storage.results import Result, read_searches, winner_of
from search.storage.studies import StoredStudy
from search.storage.urls import shown

UNLOGGED = ("node", "traceback")


def export(
    database: Database, search: str | None, out: Path, methods: Sequence[str] = ()
) -> Params:
    """Write each method's files, and the best one's parameters as params.json."""
    files = FileStore(database)
    results = _results(files, search, methods)
    winner, purpose = winner_of(results), _purpose(results)
    # More methods of the same search make the earlier winner needless. Nothing else does.
    earlier = {each.purpose for each in read_record(out).values()}
    needless = [each for each in earlier if set(each.split()) <= set(purpose.split())]
    fault = misfit(winner)
    with writing(out, purpose, supersedes=needless) as (stage, notes):
        (plots := stage / "plots").mkdir()
        (plots / NOT_GLYPHS).touch()
        if not fault:
            (stage / PARAMS).write_bytes(winner.to_json())
        for result in results:
            prefix = re.sub(r"\W", "-", result.last.name.method)
            if not fault:
                (stage / f"params-{prefix}.json").write_bytes(result.params.to_json())
            for number, study in enumerate((result.first, result.second), 1):
                if study:
                    _write_log(stage / f"{prefix}-stage{number}-log.csv", study)
            if lost := list(_draw(plots, prefix, result, files)):
                notes.append(
                    f"{result.params.method}: the database no longer has {', '.join(lost)}; "
                    "run the search's command again to restore what is missing"
                )
    compare([each.params for each in results], None if fault else winner)
    for note in notes:
        say(note)
    if fault:
        raise InputError(f"wrote no parameters, since {fault}")
    return winner


def _results(files: FileStore, name: str | None, methods: Sequence[str]) -> list[Result]:
    searches = read_searches(files)
    if name is None and len(searches) == 1:
        [name] = searches
    if name is None or name not in searches:
        listed = ", ".join(sorted(searches)) or "none"
        raise InputError(f"give --study one of those in {shown(files.database.url)}: {listed}")
    search = searches[name]
    if not search.results:
        raise InputError(f"the study {name} is not finished; run its command again to resume")
    if missing := [each for each in methods or search.missing if each not in search.results]:
        raise InputError(
            f"the study {name} has no result for {', '.join(missing)}, which may be the best: it "
            "is unfinished or was deleted. Run the search's command again, or export with "
            + " ".join(f"--method {each}" for each in search.results)
        )
    return [result for method, result in search.results.items() if not methods or method in methods]


def _purpose(results: Sequence[Result]) -> str:
    """A word for each method, which differs in any other search."""
    identities = (json.dumps([*r.last.name[:2], r.last.origin, r.params.data]) for r in results)
    words = (hashlib.sha256(each.encode()).hexdigest()[:12] for each in identities)
    return " ".join(["glyphtune", *sorted(words)])


def _write_log(path: Path, study: StoredStudy) -> None:
    value = study.definition["score"] if study.definition["score"] in ("ari", CER) else "value"
    rows = []
    for trial in study.trials():
        own = {"trial": trial.number, "state": trial.state.name, value: trial.value}
        found = {key: each for key, each in trial.user_attrs.items() if key not in UNLOGGED}
        taken = own.keys() | found.keys()
        chosen = {f"param_{k}" if k in taken else k: each for k, each in trial.params.items()}
        rows.append(own | chosen | found)
    with path.open("w", encoding="utf-8", newline="") as file:
        columns = list(dict.fromkeys(key for row in rows for key in row))
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def _draw(folder: Path, prefix: str, result: Result, files: FileStore) -> Iterator[str]:
    """Yield what could not be drawn, because someone deleted it."""
    from search.reports import plots  # matplotlib is slow to import

    with warnings.catch_warnings(action="ignore", category=UserWarning):  # labels the font lacks
        if result.first:
            plots.plot_first_stage(folder / f"{prefix}-stage1.png", result.first)
        else:
            yield "stage 1"
        if result.params.score == CER:
            return
        if result.second and (arrays := files.load_arrays(result.second, CURVE)):
            curve = Curve.from_stored(arrays)
            plots.plot_eps_stage(folder / f"{prefix}-stage2.png", result.second, curve)
        elif result.params.eps is not None:
            yield CURVE if result.second else "stage 2"
        if arrays := files.load_arrays(result.last, PROJECTIONS):
            plots.plot_projections(folder, prefix, arrays)
        else:
            yield PROJECTIONS
    if picture := files.load(result.last, CONFUSIONS):
        (folder / f"{prefix}-{CONFUSIONS}").write_bytes(picture)
    else:
        yield CONFUSIONS
