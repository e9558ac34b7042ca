"""The progress and the results of every search in a database."""

from typing import Any

from search.objectives.scores import title_of
from search.reports.console import compare, describe_set, describe_values, say, show_table
from search.reports.verdict import objection
from search.storage.database import Database
from search.storage.files import FileStore
from search.storage.results import SearchRecord, read_searches, value_of, winner_of
from search.storage.studies import StoredStudy
from search.storage.trials import FAIL, Tally


def read_status(database: Database) -> list[dict[str, Any]]:
    """A row for each study."""
    searches = read_searches(FileStore(database)).values()
    return [_row(search, study) for search in searches for study in search.studies]


def show_status(database: Database) -> None:
    searches = read_searches(FileStore(database))
    if not searches:
        say("The database has no studies.")
    for search in searches.values():
        definition = search.studies[0].definition
        held = f", {definition['holdout']:.0%} held out" if definition["holdout"] else ""
        say(f"Study {search.name}, seed {definition['seed']}{held}")
        for each in definition["data"]:
            say(f"  {describe_set(each)} (images {each['image_fingerprint'][:8]})")
        _show_progress([_row(search, study) for study in search.studies])
        if results := list(search.results.values()):
            winner = None if search.missing else winner_of(results)
            compare([each.params for each in results], winner)
            if not winner:
                say(f"No winner yet: {', '.join(search.missing)} is unfinished or was deleted.")
            elif reason := objection(winner):
                say(f"Not recommended: {reason}.")
        say("")


def _row(search: SearchRecord, study: StoredStudy) -> dict[str, Any]:
    trials, ranked = study.trials(), study.ranked_trials()
    failed = [trial.user_attrs for trial in trials if trial.state == FAIL] or [{}]
    result = search.results.get(study.name.method)
    scores = result.params.scores if result else {}
    winner = winner_of(list(search.results.values())) if result and not search.missing else None
    return {
        "name": study.study.study_name,
        "study": search.name,
        "method": study.name.method,
        "stage": study.name.stage,
        "superseded": search.is_superseded(study),
        "data": [each["name"] for each in study.definition["data"]],
        "score": study.definition["score"],
        "budget": study.get("budget", 0),
        **Tally.of(trials, study.study.direction)._asdict(),
        "best_params": ranked[0].params if ranked else None,
        "last_error": failed[-1].get("error"),
        "last_traceback": failed[-1].get("traceback"),
        **{k: value_of(scores[k]) if k in scores else None for k in ("fresh_subsets", "holdout")},
        "winner": winner and next(m for m, each in search.results.items() if each.params is winner),
        "recommended": winner and not objection(winner),
    }


def _show_progress(rows: list[dict[str, Any]]) -> None:
    counts = ("pruned", "running", "waiting", "failed")
    show_table(
        ["Study", "Done", *map(str.title, counts), f"Best {title_of(rows[0]['score'])}", "At"],
        (
            [
                row["name"] + " (superseded)" * row["superseded"],
                f"{row['complete'] + row['pruned']}/{row['budget']}",
                *(str(row[key]) for key in counts),
                "" if row["best"] is None else f"{row['best']:.6f}",
                describe_values(row["best_params"] or {}),
            ]
            for row in rows
        ),
    )
    for row in rows:
        if row["last_error"]:
            say(f"{row['name']}: the last failure was {row['last_error']}")
