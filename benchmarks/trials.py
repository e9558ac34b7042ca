"""What a trial costs, and how the search scales.

    python benchmarks/trials.py SUS LIST [--postgres URL]

SUS is Boruń's folder and LIST a list of 5000 of its images. The database at URL gets new studies.
"""

import contextlib
import io
import logging
import os
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import optuna
from alternatives import padded, read
from optuna.distributions import FloatDistribution
from scipy.spatial.distance import pdist
from sqlalchemy import URL
from threadpoolctl import threadpool_limits
from timing import BIN, cost, table

from clustering.methods import find_method
from clustering.methods.dbscan import PUBLISHED_EPS, PUBLISHED_P
from clustering.naming.labelled import load_labelled
from search.data.datasets import LabelledSet
from search.objectives.problem import Outcome, Problem
from search.storage.database import Database
from search.storage.trials import TrialQueue
from search.storage.urls import choose_url
from search.workers.pool import Pool
from search.workers.supervisor import Supervisor
from search.workers.tasks import Stage

SAMPLE = 600  # images for pdist; its time is scaled by the number of pairs
EMPTY_TRIALS, REAL_TRIALS = 200, 100
ROUNDS = 5  # of one worker, then two: a shared machine's speed drifts too much for a single pair


def seconds(call: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


def trial_rows(problem: Problem, folder: Path) -> Iterator[list[object]]:
    [sus] = problem.sets
    with tempfile.NamedTemporaryFile("w") as listing:
        print(*sorted(folder.glob("*.png")), sep="\n", file=listing, flush=True)
        points = padded(read(Path(listing.name)))
    sample = points[np.random.default_rng(0).choice(len(points), SAMPLE, replace=False)]
    pairs = len(points) * (len(points) - 1) / (SAMPLE * (SAMPLE - 1))
    baseline = seconds(lambda: pdist(sample, "minkowski", p=PUBLISHED_P)) * pairs
    yield [f"scipy's `pdist`, scaled up from {SAMPLE} images", f"{baseline:.0f} s", ""]

    problem({"q": 0.5})
    times = [seconds(problem, {"q": q}) for q in [*np.linspace(0, 1, 41), 1e-9, 1e-3, 0.01, 0.999]]
    for title, value in (("mean", np.mean(times)), ("slowest", max(times))):
        yield [f"`dbscan`, {title} of {len(times)} Q", f"{value:.2f} s", f"{baseline / value:.0f}x"]
    method = find_method("average")
    average = Problem("average", method, [replace(sus, glyphs=replace(sus.glyphs))])
    for title in ("first trial", "later trials"):
        yield [f"`average`, {title}", f"{seconds(average, method.defaults):.2f} s", ""]


def run_stage(url: URL, objective: object, trials: int, workers: int) -> float:
    """Seconds a trial."""
    with Database(url, create=True) as database, Pool(None, workers) as pool:
        study_id = optuna.create_study(storage=database.storage, direction="maximize")._study_id
        stage = Stage(url, study_id, trials, 0, {"q": FloatDistribution(0, 1)}, {"q": 0.5})
        shared = pool.share(objective)
        supervisor = Supervisor(pool, TrialQueue(database.engine, study_id), stage)
        return seconds(supervisor.run, lambda: shared, lambda _: None) / trials


def run_tune(url: URL, trials: int, workers: int, folder: str) -> float:
    from ray import tune
    from ray.tune.search.optuna import OptunaSearch

    with Database(url, create=True) as database:
        config = tune.TuneConfig(
            metric="value",
            mode="max",
            search_alg=OptunaSearch(storage=database.storage, study_name=uuid.uuid4().hex),
            num_samples=trials,
            max_concurrent_trials=workers,
            reuse_actors=True,
        )
        tuner = tune.Tuner(
            lambda point: {"value": point["q"], "at": time.time()},
            param_space={"q": tune.uniform(0, 1)},
            tune_config=config,
            run_config=tune.RunConfig(storage_path=folder, verbose=0),
        )
        # From the first result to the last, which leaves out Tune's start-up.
        with contextlib.redirect_stdout(io.StringIO()):
            stamps = [result.metrics["at"] for result in tuner.fit()]
        return (max(stamps) - min(stamps)) / trials


def overhead_rows(urls: dict[str, URL], folder: str) -> Iterator[list[object]]:
    def empty(point: dict[str, float]) -> Outcome:
        return Outcome(point["q"], {"P": 1, "eps": 1, "eps_from": 1, "eps_below": 1, "clusters": 1})

    for name, url in urls.items():
        for workers in (1, 2):
            run_stage(url, empty, 20, 2)  # so that the workers have their imports
            ours = run_stage(url, empty, EMPTY_TRIALS, workers)
            tune = run_tune(url, EMPTY_TRIALS, workers, folder)
            yield [
                name,
                workers,
                f"{ours * 1000:.1f} ms",
                f"{tune * 1000:.0f} ms ({tune / ours:.0f}x)",
            ]


def scaling_rows(urls: dict[str, URL], problem: Problem) -> Iterator[list[object]]:
    for name, url in urls.items():
        run_stage(url, problem, 8, 2)
        rounds = [[run_stage(url, problem, REAL_TRIALS, n) for n in (1, 2)] for _ in range(ROUNDS)]
        one, two = 1 / np.transpose(rounds)
        gain = "{:.2f}x ({:.2f} to {:.2f})".format(*np.percentile(two / one, [50, 0, 100]))
        yield [name, f"{np.median(one):.2f}", f"{np.median(two):.2f}", gain]


def lock_rows(urls: dict[str, URL]) -> Iterator[list[object]]:
    """Claiming and finishing hold the study's lock, so no number of workers makes them overlap."""
    for name, url in urls.items():
        with Database(url, create=True) as database:
            study = optuna.create_study(storage=database.storage)
            queue, times = TrialQueue(database.engine, study._study_id), []
            for _ in range(2000):
                began = time.perf_counter()
                queue.finish(queue.claim(10**6, "").id, 0.5, dict.fromkeys("abcdefg", 1))
                times.append(time.perf_counter() - began)
            yield [
                name,
                *(f"{np.mean(part) * 1000:.1f} ms" for part in (times[:200], times[-200:])),
            ]


PATH = click.Path(exists=True, path_type=Path, resolve_path=True)


@click.command(help=__doc__)
@click.argument("sus", type=PATH)
@click.argument("listing", metavar="LIST", type=PATH)
@click.option("--postgres", metavar="URL")
def main(sus: Path, listing: Path, postgres: str | None) -> None:
    problem = Problem("dbscan", find_method("dbscan"), [LabelledSet.of("sus", load_labelled(sus))])
    with threadpool_limits(1):
        table("One trial on one core", ["", "Time", "Faster by"], trial_rows(problem, sus))

    with tempfile.TemporaryDirectory() as folder:
        urls = {"SQLite": choose_url(None, None, folder)}
        if postgres:
            urls["Postgres"] = choose_url(postgres, None, folder)
        table("Time under the lock", ["Database", "First 200", "Near trial 2000"], lock_rows(urls))
        os.environ["TUNE_DISABLE_AUTO_CALLBACK_LOGGERS"] = "1"
        with Pool(None, 2) as pool:
            pool.size()  # connects, so that Ray Tune and the other pools use this Ray
            logging.disable(logging.WARNING)
            header = ["Database", "1 worker", "2 workers", f"Gain: median (and range) of {ROUNDS}"]
            table("Trials of `dbscan` a second", header, scaling_rows(urls, problem))
            header = ["Database", "Workers", "glyphtune", "Ray Tune"]
            table("Time for a trial that does nothing", header, overhead_rows(urls, folder))

        ours = cost([BIN / "glyphsort", listing, "--params", "published"], folder, repeats=5)
        script = [sys.executable, Path(__file__).with_name("alternatives.py").resolve()]
        rows = [
            ["`glyphsort`", cost([BIN / "glyphsort", listing], folder, repeats=5)],
            ["`glyphsort --params published`", ours],
            [
                "scikit-learn's `dbscan`",
                cost([*script, "dbscan", listing, PUBLISHED_EPS], folder).beside(ours),
            ],
        ]
        table("The whole process on 5000 images", ["", "Time, peak memory"], rows)


if __name__ == "__main__":
    main()
