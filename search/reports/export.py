"""Writing a search's results from its database alone."""

import csv
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import optuna
from optuna.trial import FrozenTrial

from clustering.errors import InputError
from clustering.files.outputs import NOT_GLYPHS, writing
from clustering.methods.params import Params
from search.objectives.curves import Curve
from search.reports.console import compare
from search.storage.database import Database
from search.storage.files import CONFUSIONS, CURVE, PARAMS, PROJECTIONS, FileStore
from search.storage.studies import DISTANCE, EPS, complete_trials, list_studies, ranked_trials
from search.storage.urls import shown


class Finished(NamedTuple):
    params: Params
    distance_study: optuna.Study
    eps_study: optuna.Study


def export(
    database: Database, search: str | None, out: Path, methods: Sequence[str] = ()
) -> Params:
    """Write each finished method's files, and the best one's parameters as params.json."""
    files = FileStore(database)
    results = _finished(files, search, methods)
    winner = max((each.params for each in results), key=lambda p: p.scores["fresh_subsets"]["ari"])
    with writing(out, "export") as (stage, _):
        (plots := stage / "plots").mkdir()
        (plots / NOT_GLYPHS).touch()
        (stage / PARAMS).write_bytes(winner.to_json())
        for result in results:
            prefix = re.sub(r"\W", "-", result.params.method)
            (stage / f"params-{prefix}.json").write_bytes(result.params.to_json())
            _write_log(stage / f"{prefix}-stage1-log.csv", result.distance_study.trials)
            _write_log(stage / f"{prefix}-stage2-log.csv", result.eps_study.trials)
            _draw(plots, prefix, result, files)
    compare([each.params for each in results], winner)
    return winner


def _finished(files: FileStore, search: str | None, methods: Sequence[str]) -> list[Finished]:
    studies = list_studies(files.database)
    searches = sorted({name.search for name in studies})
    if search is None and len(searches) == 1:
        search = searches[0]
    if search not in searches:
        listed = ", ".join(searches) or "none"
        raise InputError(f"give --study one of those in {shown(files.database.url)}: {listed}")

    results = []
    for name, study in studies.items():
        is_wanted = name.search == search and (not methods or name.method in methods)
        if not is_wanted or name.stage != DISTANCE:
            continue
        # A larger budget may have found a better trial whose stage 2 is not done yet.
        for trial in ranked_trials(study):
            eps_study = studies.get(name._replace(stage=f"{EPS}{trial.number}"))
            if eps_study and (stored := files.load(eps_study, PARAMS)):
                results.append(Finished(msgspec.json.decode(stored, type=Params), study, eps_study))
                break
    if not results:
        raise InputError(f"the study {search} is not finished; run its command again to resume")
    return results


def _write_log(path: Path, trials: Sequence[FrozenTrial]) -> None:
    rows = [
        {"trial": trial.number, "state": trial.state.name, "ari": trial.value}
        | trial.params
        | {key: value for key, value in trial.user_attrs.items() if key != "node"}
        for trial in trials
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        columns = list(dict.fromkeys(key for row in rows for key in row))
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def _draw(folder: Path, prefix: str, result: Finished, files: FileStore) -> None:
    from search.reports import plots  # matplotlib is slow to import

    title, study = result.params.method, result.eps_study
    first, curve = complete_trials(result.distance_study), Curve(**files.load_arrays(study, CURVE))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # labels the font lacks
        plots.plot_distance_stage(folder / f"{prefix}-stage1.png", title, first)
        plots.plot_eps_stage(folder / f"{prefix}-stage2.png", title, complete_trials(study), curve)
        plots.plot_projections(folder, prefix, files.load_arrays(study, PROJECTIONS))
    (folder / f"{prefix}-{CONFUSIONS}").write_bytes(files.load(study, CONFUSIONS) or b"")
