"""The Optuna studies of a search: NAME/METHOD/1-distance and NAME/METHOD/2-eps-for-trial-N."""

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import optuna
from optuna.exceptions import ExperimentalWarning
from optuna.trial import FrozenTrial, TrialState

from clustering.errors import InputError
from search.storage.database import Database, patiently

FORMAT = 1
DISTANCE, EPS = "1-distance", "2-eps-for-trial-"
SETTINGS = ("seed", "subsets", "subset_size", "holdout")
METHOD_SETTINGS = ("space", "preprocessing", "code")


class Name(NamedTuple):
    search: str
    method: str
    stage: str

    def __str__(self) -> str:
        return "/".join(self)


@patiently
def list_studies(database: Database) -> dict[Name, optuna.Study]:
    """The studies that glyphtune made, oldest first."""
    found = {}
    for frozen in database.storage.get_all_studies():
        parts = frozen.study_name.split("/")
        if len(parts) == 3 and parts[2].startswith((DISTANCE, EPS)):
            if frozen.user_attrs.get("definition", {}).get("format", FORMAT) > FORMAT:
                raise InputError(f"{frozen.study_name} is from a newer glyphtune; upgrade")
            study = optuna.load_study(study_name=frozen.study_name, storage=database.storage)
            found[Name(*parts)] = study
    return found


@patiently
def open_study(database: Database, name: Name, definition: dict[str, Any]) -> optuna.Study:
    """Create or resume a study. All studies of a search have the same data and settings."""
    definition = {"format": FORMAT, **definition}
    with database.exclusive():
        for other, study in list_studies(database).items():
            stored = study.user_attrs.get("definition")
            if other.search != name.search or not stored:
                continue
            keys = SETTINGS + METHOD_SETTINGS * (other.method == name.method)
            if differences := list(_differences(stored, definition, keys)):
                raise InputError(
                    f"the study {name.search} was made with other data or settings: "
                    f"{'; '.join(differences)}. Give a new --study name, and another --out to "
                    "keep its results apart"
                )
        study = optuna.create_study(
            study_name=str(name),
            storage=database.storage,
            direction="maximize",
            load_if_exists=True,
        )
        study.set_user_attr("definition", definition)
        with warnings.catch_warnings(action="ignore", category=ExperimentalWarning):
            study.set_metric_names(["ARI"])
    return study


@patiently
def set_budget(study: optuna.Study, budget: int) -> None:
    study.set_user_attr("budget", budget)


@patiently
def complete_trials(study: optuna.Study) -> list[FrozenTrial]:
    return study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])


def ranked_trials(study: optuna.Study) -> list[FrozenTrial]:
    """Best first, and the earlier of equals, so that every driver picks the same."""
    return sorted(complete_trials(study), key=lambda trial: (-trial.values[0], trial.number))


def _differences(
    stored: dict[str, Any], wanted: dict[str, Any], keys: tuple[str, ...]
) -> Iterator[str]:
    for key in keys:
        if stored[key] != wanted[key]:
            yield f"{key.replace('_', '-')} was {stored[key]}, is now {wanted[key]}"
    if len(stored["data"]) != len(wanted["data"]):
        yield f"it had {len(stored['data'])} data sets, and now has {len(wanted['data'])}"
        return
    for before, now in zip(stored["data"], wanted["data"], strict=True):
        if before["image_fingerprint"] != now["image_fingerprint"]:
            counts = f"{before['images']} then, {now['images']} now"
            yield f"the images of {now['name']} differ ({counts})"
        elif before["label_fingerprint"] != now["label_fingerprint"]:
            yield f"the labels of {now['name']} differ"
        elif before["weight"] != now["weight"]:
            yield f"{now['name']} had the weight {before['weight']:.3g}, now {now['weight']:.3g}"
