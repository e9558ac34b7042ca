"""The Optuna studies of a search: NAME/METHOD/1-distance and NAME/METHOD/2-eps-for-trial-N, or
NAME/reading/1-settings alone.

All that glyphtune needs to know of a study is in its user attributes, since the dashboard keeps
those when it renames one.
"""

import uuid
import warnings
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal, NamedTuple

import optuna
from optuna.exceptions import ExperimentalWarning
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from clustering.methods.method import Parameters
from search.storage.database import Database, patiently
from search.storage.definitions import Definition, check_same, read_definition

DISTANCE, EPS = "1-distance", "2-eps-for-trial-"
READING, SETTINGS_STAGE = "reading", "1-settings"


class Name(NamedTuple):
    search: str
    method: str
    stage: str

    def __str__(self) -> str:
        return "/".join(self)

    @property
    def is_first_stage(self) -> bool:
        return self.stage in (DISTANCE, SETTINGS_STAGE)


@dataclass(frozen=True)
class StoredStudy:
    study: optuna.Study
    name: Name  # as it was created, whatever it is called now
    definition: Definition

    @property
    def origin(self) -> str:
        """The id of the stage 1 that it is, or that it was built on."""
        return self.definition["origin"]

    @property
    def key(self) -> str:
        """Tells it from any other study that ever had its name."""
        return self.id_of("")

    def id_of(self, part: str) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self.name}{self.definition['id']}/{part}"))

    @patiently
    def get(self, key: str, default: Any = None) -> Any:
        return self.study.user_attrs.get(key, default)

    @patiently
    def set(self, key: str, value: Any) -> None:
        self.study.set_user_attr(key, value)

    @patiently
    def trials(self) -> list[FrozenTrial]:
        return self.study.get_trials(deepcopy=False)

    def complete_trials(self) -> list[FrozenTrial]:
        return [trial for trial in self.trials() if trial.state == TrialState.COMPLETE]

    def ranked_trials(self) -> list[FrozenTrial]:
        """Best first, and the earlier of equals, so that every driver picks the same."""
        sign = 1 if self.study.direction == StudyDirection.MINIMIZE else -1
        return sorted(self.complete_trials(), key=lambda t: (sign * t.values[0], t.number))


def parameters_of(trial: FrozenTrial) -> Parameters:
    """The method's keywords, which a function may have derived from what Optuna suggested."""
    return trial.user_attrs.get("parameters", trial.params)


@patiently
def list_studies(database: Database) -> list[StoredStudy]:
    """The studies that glyphtune made, oldest first."""
    found = []
    for frozen in database.storage.get_all_studies():
        if not isinstance(stored := frozen.user_attrs.get("definition"), dict):
            continue
        definition = read_definition(frozen.study_name, stored)
        parts = definition.get("name") or frozen.study_name.split("/")
        if len(parts) == 3 and parts[2].startswith((DISTANCE, EPS, SETTINGS_STAGE)):
            study = optuna.load_study(study_name=frozen.study_name, storage=database.storage)
            found.append(StoredStudy(study, Name(*parts), definition))
    return found


@patiently
def open_study(
    database: Database, name: Name, definition: Definition, title: str, origin: str | None = None
) -> StoredStudy:
    """Create or resume a study whose values are called `title`. A stage 2 needs its `origin`.

    All studies of a search have the same data and settings.
    """
    with database.exclusive():
        others = [each for each in list_studies(database) if each.name.search == name.search]
        for other in others:
            check_same(name.search, other.definition, definition, other.name.method == name.method)
        found = [each for each in others if each.name == name and origin in (None, each.origin)]
        if found:
            study, own_id, origin = found[0].study, found[0].definition["id"], found[0].origin
        else:
            study = _create(database, str(name), definition.get("direction", "maximize"))
            own_id = uuid.uuid4().hex
            origin = own_id if origin is None else origin
        definition = definition | {"name": list(name), "id": own_id, "origin": origin}
        study.set_user_attr("definition", definition)
        with warnings.catch_warnings(action="ignore", category=ExperimentalWarning):
            study.set_metric_names([title])
    return StoredStudy(study, name, definition)


def _create(
    database: Database, name: str, direction: Literal["minimize", "maximize"]
) -> optuna.Study:
    """A study left from a deleted stage 1 may have the name. One without attributes is unused."""
    taken = {each.study_name for each in database.storage.get_all_studies() if each.user_attrs}
    candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return optuna.create_study(
        study_name=next(each for each in candidates if each not in taken),
        storage=database.storage,
        direction=direction,
        load_if_exists=True,
    )
