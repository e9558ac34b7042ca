"""What a search costs, beside an earlier release and Ray Tune.

    python benchmarks/trials.py SUS --release CLONE [--postgres URL] [--all LIST]

SUS is Boruń's folder, and CLONE a checkout of the release to compare with. The database at URL gets
new studies. With --all and a list of 5000 of the images, it also measures single trials, the gain
of a second worker, and glyphsort, which takes several minutes more.
"""

import contextlib
import io
import json
import logging
import os
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import click
import numpy as np
import optuna
from alternatives import padded, read
from scipy.spatial.distance import pdist
from sqlalchemy import URL
from threadpoolctl import threadpool_limits
from timing import BIN, cost, table

from clustering.methods import find_method
from clustering.methods.dbscan import PUBLISHED_EPS, PUBLISHED_P
from clustering.naming.labelled import load_labelled
from search.data.datasets import LabelledSet
from search.data.demo import write_set
from search.objectives.objective import Outcome
from search.objectives.problem import Problem
from search.objectives.spaces import Space
from search.storage.database import Database
from search.storage.trials import Trials
from search.storage.urls import choose_url
from search.workers.pool import Pool
from search.workers.shift import Stage
from search.workers.strategies import Strategy
from search.workers.supervisor import Supervisor

HERE = Path(__file__).resolve().parents[1]
SAMPLE = 600  # images for pdist; its time is scaled by the number of pairs
EMPTY_TRIALS, REAL_TRIALS = 200, 100
ROUNDS = 5  # of one worker, then two: a shared machine's speed drifts too much for a single pair
FLOOR_ROUNDS = 2
ATTRIBUTES = {"P": 1, "eps": 1, "eps_from": 1, "eps_below": 1, "clusters": 1}


def seconds(call: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


def run_command(code: Path, folder: str, *options: object) -> tuple[float, dict]:
    """The seconds that `glyphtune run` of that checkout takes, and its parameter file."""
    out = Path(folder, uuid.uuid4().hex)
    command = [sys.executable, "-m", "search", "run", *options, "--out", out]
    taken = cost(command, code, repeats=1, env=os.environ | {"PYTHONPATH": str(code)})
    return taken.seconds, json.loads((out / "params.json").read_text())


def release_rows(release: Path, sus: Path, folder: str) -> Iterator[list[object]]:
    def row(title: str, before: float, now: float) -> list[object]:
        return [title, f"{before:.1f} s", f"{now:.1f} s ({now / before - 1:+.0%})"]

    write_set(small := Path(folder, "small"), 90, seed=1)
    least = ["--data", small, "--trials", 1, "--eps-trials", 1, "--subsets", 1]
    # The first round may have to compile kernels.
    rounds = [
        [run_command(code, folder, *least)[0] for code in (release, HERE)]
        for _ in range(1 + FLOOR_ROUNDS)
    ]
    yield row("The floor: both methods, one trial a stage, 90 images", *np.mean(rounds[1:], axis=0))
    published = ["studies/sus-dbscan.toml", "--data", sus]
    times, results = zip(
        *(run_command(c, folder, *published) for c in (release, HERE)), strict=True
    )
    yield row("The published search: 200 + 600 trials", *times)
    for title, key in (("f", "whole_set"), ("g", "tuning_subsets")):
        yield [f"Its {title}", *(f"{each['scores'][key]['ari']:.6f}" for each in results)]


def trial_rows(problem: Problem, folder: Path) -> Iterator[list[object]]:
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
    sets = [each.data for each in problem.sets]
    yield ["`average`, prepared once", f"{seconds(Problem.of, method, sets):.2f} s", ""]
    yield ["`average`, a trial", f"{seconds(Problem.of(method, sets), method.defaults):.2f} s", ""]


@contextlib.contextmanager
def full_ray(folder: str) -> Iterator[None]:
    """Tune needs more of Ray than glyphtune embeds. These settings keep it on loopback."""
    Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
    quiet = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    os.environ.update(quiet, HOME=folder)
    import ray

    with ray.init("local", num_cpus=2, include_dashboard=False, logging_level=logging.ERROR):
        yield


def run_stage(url: URL, pool: Pool, objective: Callable, count: int, workers: int) -> float:
    """Seconds a trial."""
    pool.workers, name = workers, uuid.uuid4().hex
    with Database(url, create=True) as database:
        optuna.create_study(storage=database.storage, study_name=name, direction="maximize")
        shared = pool.share(objective)
        stage = Stage(url, name, name, count, Space(find_method("dbscan").space), Strategy())
        supervisor = Supervisor(pool, Trials(database.storage, name, name), stage)
        return seconds(supervisor.run, lambda: shared, lambda _: None) / count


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
            run_config=tune.RunConfig(
                storage_path=folder, verbose=0, failure_config=tune.FailureConfig(fail_fast=True)
            ),
        )
        # From the first result to the last, which leaves out Tune's start-up.
        with contextlib.redirect_stdout(io.StringIO()):
            stamps = [result.metrics["at"] for result in tuner.fit()]
        return (max(stamps) - min(stamps)) / trials


def overhead_rows(urls: dict[str, URL], pool: Pool, folder: str) -> Iterator[list[object]]:
    def empty(parameters: dict[str, float], report: object) -> Outcome:
        return Outcome(parameters["q"], {})

    for name, url in urls.items():
        run_stage(url, pool, empty, 40, 2)  # so that the workers have their imports
        one, two = (run_stage(url, pool, empty, EMPTY_TRIALS, workers) for workers in (1, 2))
        tune = run_tune(url, EMPTY_TRIALS, 2, folder)
        beside = f"{tune * 1000:.1f} ms ({tune / two:.1f}x)"
        yield [name, f"{one * 1000:.1f} ms", f"{two * 1000:.1f} ms", beside]


def scaling_rows(urls: dict[str, URL], pool: Pool, problem: Problem) -> Iterator[list[object]]:
    for name, url in urls.items():
        run_stage(url, pool, problem, 8, 2)
        rounds = [
            [run_stage(url, pool, problem, REAL_TRIALS, n) for n in (1, 2)] for _ in range(ROUNDS)
        ]
        one, two = 1 / np.transpose(rounds)
        gain = "{:.2f}x ({:.2f} to {:.2f})".format(*np.percentile(two / one, [50, 0, 100]))
        yield [name, f"{np.median(one):.2f}", f"{np.median(two):.2f}", gain]


def limit_rows(urls: dict[str, URL]) -> Iterator[list[object]]:
    """What more workers cannot hide: Optuna numbers a new trial under the study's lock, and each
    worker reads the trials of all the others."""
    space = {"q": optuna.distributions.FloatDistribution(0, 1)}
    trial = optuna.create_trial(
        value=0, params={"q": 0}, distributions=space, user_attrs=ATTRIBUTES
    )
    for name, url in urls.items():
        with Database(url, create=True) as database:
            storage, study = database.storage, optuna.create_study(storage=database.storage)
            trials = Trials(storage, study.study_name, "")
            study.add_trials([trial] * EMPTY_TRIALS)
            reading = seconds(trials.read) / EMPTY_TRIALS
            study_id = storage.get_study_id_from_name(study.study_name)
            locked = np.mean([seconds(storage.create_new_trial, study_id) for _ in range(100)])
            yield [name, f"{locked * 1000:.1f} ms", f"{reading * 1000:.2f} ms"]


def process_rows(listing: Path, folder: str) -> Iterator[list[object]]:
    ours = cost([BIN / "glyphsort", listing, "--params", "published"], folder, repeats=5)
    script = [sys.executable, Path(__file__).with_name("alternatives.py").resolve()]
    yield ["`glyphsort`", cost([BIN / "glyphsort", listing], folder, repeats=5)]
    yield ["`glyphsort --params published`", ours]
    theirs = cost([*script, "dbscan", listing, PUBLISHED_EPS], folder)
    yield ["scikit-learn's `dbscan`", theirs.beside(ours)]


PATH = click.Path(exists=True, path_type=Path, resolve_path=True)


@click.command(help=__doc__)
@click.argument("sus", type=PATH)
@click.option("--release", metavar="CLONE", type=PATH)
@click.option("--postgres", metavar="URL")
@click.option("--all", "listing", metavar="LIST", type=PATH)
def main(sus: Path, release: Path | None, postgres: str | None, listing: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if release:
            header = ["", "The release", "This checkout"]
            table("`glyphtune run`", header, release_rows(release, sus, folder))
        urls = {"SQLite": choose_url(None, None, folder)}
        if postgres:
            urls["Postgres"] = choose_url(postgres, None, folder)
        header = ["Database", "Under the study's lock", "Reading another worker's trial"]
        table("What limits many workers", header, limit_rows(urls))
        if listing:
            problem = Problem.of(find_method("dbscan"), [LabelledSet.of("sus", load_labelled(sus))])
            with threadpool_limits(1):
                table("One trial on one core", ["", "Time", "Faster by"], trial_rows(problem, sus))
            header = ["", "Time, peak memory"]
            table("The whole process on 5000 images", header, process_rows(listing, folder))

        os.environ["TUNE_DISABLE_AUTO_CALLBACK_LOGGERS"] = "1"
        with full_ray(folder), Pool(None, 2) as pool:
            logging.disable(logging.WARNING)
            if listing:
                gain = f"Gain: median (and range) of {ROUNDS}"
                header = ["Database", "1 worker", "2 workers", gain]
                table("Trials of `dbscan` a second", header, scaling_rows(urls, pool, problem))
            header = ["Database", "1 worker", "2 workers", "Ray Tune, 2 workers"]
            table("Time for a trial that does nothing", header, overhead_rows(urls, pool, folder))


if __name__ == "__main__":
    main()
