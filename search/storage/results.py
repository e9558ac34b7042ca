"""What each method of a search has found, whichever of its studies still exist."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from clustering.errors import InputError
from clustering.methods.params import Params
from search.storage.files import PARAMS, FileStore
from search.storage.studies import EPS, StoredStudy, list_studies


class Result(NamedTuple):
    params: Params
    first: StoredStudy | None  # stage 1
    second: StoredStudy | None  # a flat method has none

    @property
    def last(self) -> StoredStudy:
        study = self.second or self.first
        assert study
        return study


class SearchRecord(NamedTuple):
    name: str
    studies: list[StoredStudy]
    results: dict[str, Result]  # by method
    missing: list[str]  # the methods that have been tuned, but have no result now

    def is_superseded(self, study: StoredStudy) -> bool:
        """Whether it is a stage 2 for a trial that is no longer the best, or no longer exists."""
        first = _first_stage(self.studies, study.name.method)
        if study.name.is_first_stage or not first:
            return False
        best = [f"{EPS}{trial.number}" for trial in first.ranked_trials()[:1]]
        return study.origin != first.origin or study.name.stage not in best


def value_of(scores: dict[str, Any]) -> float:
    """The search's own score, from one entry of `Params.scores`."""
    return scores["value"] if "value" in scores else scores["ari"]


def winner_of(results: Sequence[Result]) -> Params:
    if len(results) == 1:  # as for the reading, which has no subsets
        return results[0].params
    return max((each.params for each in results), key=lambda p: value_of(p.scores["fresh_subsets"]))


def load_result(files: FileStore, study: StoredStudy) -> Params | None:
    stored = study.get("result")
    content = msgspec.json.encode(stored) if stored else files.load(study, PARAMS)
    try:
        return msgspec.json.decode(content, type=Params) if content else None
    except msgspec.DecodeError as error:
        raise InputError(f"the result in {study.study.study_name} is damaged: {error}") from None


def save_result(files: FileStore, studies: Sequence[StoredStudy], params: Params) -> None:
    """Each study keeps it, and the others of the search learn that this method has one.

    So a deleted study can never pass unnoticed, and leave a worse method as the winner.
    """
    with files.database.exclusive():
        search = [
            s for s in list_studies(files.database) if s.name.search == studies[0].name.search
        ]
        methods = {studies[0].name.method}.union(
            *(each.get("finished_methods", []) for each in search)
        )
        for each in search:
            each.set("finished_methods", sorted(methods))
    files.save(studies[-1], PARAMS, params.to_json())
    for study in studies:
        study.set("result", msgspec.json.decode(params.to_json()))


def read_searches(files: FileStore) -> dict[str, SearchRecord]:
    studies = list_studies(files.database)
    names = dict.fromkeys(each.name.search for each in studies)
    return {
        name: _record(files, name, [each for each in studies if each.name.search == name])
        for name in names
    }


def _record(files: FileStore, name: str, studies: list[StoredStudy]) -> SearchRecord:
    results, tuned = {}, set().union(*(each.get("finished_methods", []) for each in studies))
    for method in dict.fromkeys(each.name.method for each in studies):
        own = [each for each in studies if each.name.method == method]
        if result := _result(files, own, _first_stage(own, method)):
            results[method] = result
        elif any(each.complete_trials() for each in own):
            tuned.add(method)
    return SearchRecord(name, studies, results, sorted(tuned - set(results)))


def _result(files: FileStore, own: list[StoredStudy], first: StoredStudy | None) -> Result | None:
    """For the best trial that has one: a larger budget may have found a better one since."""
    origin = (first or own[-1]).origin
    found = [(load_result(files, each), each) for each in own if each.origin == origin]
    finished = [(params, study) for params, study in found if params]
    if not finished:
        return None
    best = max((params for params, _ in finished), key=lambda p: value_of(p.scores["whole_set"]))
    seconds = (study for params, study in finished if params == best and study is not first)
    return Result(best, first, next(seconds, None))


def _first_stage(studies: list[StoredStudy], method: str) -> StoredStudy | None:
    return next((s for s in studies if s.name.method == method and s.name.is_first_stage), None)
