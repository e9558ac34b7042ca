"""Samplers, pruners, narrowed spaces, enqueued trials and time limits."""

import os
import pickle

import optuna
import pytest

from clustering import Range
from driving import BUDGET, optuna_storage, studies
from search.data.demo import write_set
from search.objectives.spaces import Space
from search.settings import PRUNERS, SAMPLERS

pytestmark = pytest.mark.usefixtures("no_plots")


@pytest.mark.parametrize("sampler", SAMPLERS[1:])
def test_each_sampler_meets_the_budget_with_distinct_points(insider, sampler):
    insider.call(*insider.tuning("--sampler", sampler, "--trials", 26, method="average"))
    trials = studies(insider.url)[0]
    assert [trial.state.name for trial in trials] == ["COMPLETE"] * 26
    assert len({tuple(trial.params.values()) for trial in trials}) > 22


@pytest.mark.parametrize("pruner", PRUNERS[1:])
def test_each_pruner_gives_up_trials_between_sets(insider, pruner):
    write_set(insider.folder / "more", 60, seed=2)
    sets = ["--data", "more", "--data", "data"]
    insider.call(*insider.tuning(*sets, "--pruner", pruner, "--trials", 20, "--sampler", "random"))
    first = insider.status()[0]
    assert first["pruned"] and first["pruned"] + first["complete"] == 20
    complete = [trial for trial in studies(insider.url)[0] if trial.state.name == "COMPLETE"]
    assert all(list(trial.intermediate_values) == [1, 2] for trial in complete)
    assert first["best"] == max(trial.value for trial in complete)


def test_a_range_gives_its_own_type_even_for_an_enqueued_value():
    space = Space({"count": Range(4, 40, 20, integer=True), "blur": Range(0, 3, 1)})
    study = optuna.create_study()
    study.enqueue_trial({"count": 20.0, "blur": 1})
    for _ in range(3):
        assert [type(value) for value in space(study.ask()).values()] == [int, float]


def test_a_file_narrows_and_fixes_parameters(insider):
    def run(space, **expectation):
        (insider.folder / "study.toml").write_text(f"[space]\n{space}")
        return insider.call(*insider.tuning("study.toml", method="average"), **expectation)

    assert "no parameter blur; there are" in run("blur = 1", succeeds=False)
    assert "adaptation must be a number from 0 to 1" in run("adaptation = [0, 2]", succeeds=False)
    run("adaptation = [0.9, 1]\nsize_weight = 4")
    trials = studies(insider.url)[0]
    assert all(trial.params["adaptation"] >= 0.9 for trial in trials)
    assert {trial.params["size_weight"] for trial in trials} == {4}
    assert insider.read()["parameters"]["size_weight"] == 4
    assert "narrowed was" in run("size_weight = 3", succeeds=False)


def test_enqueued_trials_run_and_a_new_study_starts_from_the_best(insider):
    insider.call(*insider.tuning("--trials", 3))
    with optuna_storage(insider.url) as storage:
        first, second = optuna.get_all_study_names(storage)
        optuna.load_study(study_name=first, storage=storage).enqueue_trial({"x": 0.123})
        optuna.load_study(study_name=second, storage=storage).enqueue_trial({"eps": 0.25})
    insider.call(*insider.tuning("--trials", 3))
    trials, lookups, *_ = studies(insider.url)
    assert [trial.state.name for trial in trials] == ["COMPLETE"] * 4
    assert trials[3].params == {"x": 0.123} and 0.123 in [x for _, x in insider.calls()]
    assert lookups[BUDGET].system_attrs["fixed_params"] == {"eps": 0.25}

    insider.call(*insider.tuning("--start-from", "glyphtune-out", "--out", "new", "--seed", 1))
    new = studies(f"sqlite:///{insider.folder}/new/study.db")[0]
    assert len(new) == BUDGET
    assert {trial.params["x"] for trial in new[:4]} == {trial.params["x"] for trial in trials}
    assert "no such study" in insider.call(*insider.tuning("--start-from", "x"), succeeds=False)


def test_a_timeout_ends_stage_1_with_a_result(insider):
    insider.call(*insider.tuning("--trials", 10**6, "--timeout", 0.2))
    first = insider.status()[0]
    assert first["complete"] and not first["running"]
    assert insider.read()["scores"]["whole_set"]["ari"] == first["best"]


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_a_samplers_state_in_a_received_study_runs_no_code(insider):
    options = insider.tuning("--sampler", "cmaes", method="average")
    insider.call(*options, "--trials", 2)
    with optuna_storage(insider.url) as storage:
        study = optuna.load_study(study_name="glyphtune/average/1-distance", storage=storage)
        state = {"cma:optimizer:0": pickle.dumps(Trap(str(insider.folder / "sprung"))).hex()}
        like = study.trials[1]
        study.add_trial(
            optuna.create_trial(
                value=0, params=like.params, distributions=like.distributions, system_attrs=state
            )
        )
    assert "unsafe" in insider.call(*options, succeeds=False)
    assert not (insider.folder / "sprung").exists()
