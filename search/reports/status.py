"""The progress of every study in a database."""

from typing import Any

from optuna.trial import TrialState

from search.reports.console import say, show_table
from search.storage.database import Database
from search.storage.studies import list_studies
from search.storage.trials import TrialQueue


def read_status(database: Database) -> list[dict[str, Any]]:
    rows = []
    for name, study in list_studies(database).items():
        tally = TrialQueue(database.engine, study._study_id).tally()
        failed = study.get_trials(deepcopy=False, states=[TrialState.FAIL]) if tally.failed else []
        rows.append(
            {"name": str(name), "study": name.search, "method": name.method, "stage": name.stage}
            | {"budget": study.user_attrs.get("budget", 0), **tally._asdict()}
            | {"best_params": study.best_params if tally.complete else None}
            | {"last_error": failed[-1].user_attrs.get("error") if failed else None}
        )
    return rows


def show_status(rows: list[dict[str, Any]]) -> None:
    show_table(
        ["Study", "Complete", "Running", "Waiting", "Failed", "Best ARI", "At"],
        (
            [
                row["name"],
                f"{row['complete']}/{row['budget']}",
                *(str(row[key]) for key in ("running", "waiting", "failed")),
                "" if row["best"] is None else f"{row['best']:.6f}",
                ", ".join(
                    f"{key} {value:.4g}" for key, value in (row["best_params"] or {}).items()
                ),
            ]
            for row in rows
        ),
    )
    for row in rows:
        if row["last_error"]:
            say(f"{row['name']}: the last failure was {row['last_error']}")
