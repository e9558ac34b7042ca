"""Time K-means, agglomerative clustering and palettize beside the alternatives.

    python benchmarks/photos.py PHOTO... [--repeats N]

Needs the `bench` extra. Prints Markdown tables of errors and median wall times.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import click
import faiss
import numpy as np
from PIL import Image
from sklearn.cluster import KMeans
from timing import cost, table

from clustering.files.images import read_image
from clustering.points.agglomerative import agglomerate
from clustering.points.assignment import assign
from clustering.points.kmeans import STARTS, kmeans
from clustering.points.partition import Partition, as_points

KS = (2, 4, 8, 16)
SEEDS = range(10)
LARGE = (6000, 4000)
SETTLE = 0.2  # seconds for the last library's idle threads to stop spinning

PALETTIZE = "from clustering.commands.palettize import main; main()"
# The least that a user would write to get the picture of `palettize -k 16 --method kmeans`.
SCRIPT = """
import sys, numpy as np
from PIL import Image
photo = Image.open(sys.argv[1]).convert("RGB")
x = np.asarray(photo).reshape(-1, 3).astype(np.float32)
{}
image = Image.fromarray(labels.astype(np.uint8).reshape(photo.height, photo.width))
image.putpalette(centres.round().astype(np.uint8).tobytes())
image.save("out.png", compress_level=3)
"""
SKLEARN_SCRIPT = SCRIPT.format(
    "from sklearn.cluster import KMeans\n"
    "fit = KMeans(16, random_state=0).fit(x); centres, labels = fit.cluster_centers_, fit.labels_"
)
FAISS_SCRIPT = SCRIPT.format(
    "import faiss\n"
    "fit = faiss.Kmeans(3, 16); fit.train(x); centres, labels = fit.centroids, fit.assign(x)[1]"
)


def with_sklearn(pixels: np.ndarray, k: int) -> Partition:
    fit = KMeans(k, random_state=0).fit(pixels.astype(np.float32))
    return Partition(fit.cluster_centers_, fit.labels_)


def with_faiss(pixels: np.ndarray, k: int) -> Partition:
    points = pixels.astype(np.float32)
    fit = faiss.Kmeans(points.shape[1], k)
    fit.train(points)
    return Partition(np.asarray(fit.centroids), fit.assign(points)[1])


def with_pillow(pixels: np.ndarray, k: int) -> Partition:
    image = Image.fromarray(pixels[None]).quantize(k)
    return Partition(np.asarray(image.getpalette()).reshape(-1, 3), np.asarray(image).ravel())


def error(pixels: np.ndarray, found: Partition) -> float:
    return float(np.square(pixels - found.centroids.astype(float)[found.labels]).mean())


def race(calls: Sequence[Callable[[], Partition]], repeats: int) -> list[tuple[Partition, float]]:
    """Each call's result and median time. They take turns, so that a busy spell hits them all."""
    results = [call() for call in calls]
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(repeats):
        for call, seconds in zip(calls, times, strict=True):
            time.sleep(SETTLE)
            began = time.perf_counter()
            call()
            seconds.append(time.perf_counter() - began)
    return list(zip(results, map(statistics.median, times), strict=True))


def kmeans_row(pixels: np.ndarray, k: int, repeats: int) -> list[str]:
    methods = (kmeans, with_sklearn, with_faiss, with_pillow)
    (found, ours), *others = race([partial(method, pixels, k) for method in methods], repeats)
    return [f"{error(pixels, found):.1f}, {ours:.3f} s"] + [
        f"{error(pixels, found):.1f}, {seconds:.3f} s ({seconds / ours:.1f}x)"
        for found, seconds in others
    ]


def starts_row(pixels: np.ndarray, k: int) -> Iterable[str]:
    for start in STARTS:
        errors = [error(pixels, kmeans(pixels, k, start=start, seed=seed)) for seed in SEEDS]
        yield f"{statistics.mean(errors):.1f} ({max(errors):.1f})"


def agglomerative_row(pixels: np.ndarray, k: int, repeats: int) -> list[str]:
    [(found, seconds)] = race([partial(agglomerate, pixels, k)], repeats)
    painted = assign(pixels, found.centroids).error / pixels.size
    return [f"{painted:.1f}", f"{error(pixels, found):.1f}", f"{seconds:.3f} s"]


def run_python(arguments: Sequence[object], repeats: int, *, compiled: bool = True) -> str:
    """The median time and peak memory of a new Python process."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | ({} if compiled else {"NUMBA_CACHE_DIR": folder})
        return str(cost([sys.executable, "-c", *arguments], folder, repeats, env=environment))


def command_row(path: Path, repeats: int) -> Iterable[str]:
    yield run_python([PALETTIZE, path], repeats)
    yield run_python([PALETTIZE, path, "-k", 16, "--method", "kmeans"], repeats)
    yield run_python([SKLEARN_SCRIPT, path], repeats)
    yield run_python([FAISS_SCRIPT, path], repeats)


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--repeats", default=3, type=click.IntRange(1))
def main(paths: Sequence[Path], repeats: int) -> None:
    paths = [path.resolve() for path in paths]
    photos = {path.name: read_image(path).convert("RGB") for path in paths}
    pixels = {name: as_points(np.asarray(photo).reshape(-1, 3)) for name, photo in photos.items()}
    cases = [(name, k) for name in pixels for k in KS]
    table(
        "K-means: error, time (and times ours)",
        ["Photo", "K", "`kmeans`", "scikit-learn", "faiss", "Pillow's median cut"],
        ([name, k, *kmeans_row(pixels[name], k, repeats)] for name, k in cases),
    )
    table(
        f"Starts at K = 16: mean (and worst) error of {len(SEEDS)} seeds",
        ["Photo", *(f"`{start}`" for start in STARTS)],
        ([name, *starts_row(pixels[name], 16)] for name in pixels),
    )
    table(
        "Agglomerative",
        ["Photo", "K", "Error by nearest colour", "Error by merges", "Time"],
        ([name, k, *agglomerative_row(pixels[name], k, repeats)] for name, k in cases),
    )
    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder, "enlarged to 24 MP.jpg")
        photos[paths[0].name].resize(LARGE).save(large, quality=95)
        table(
            "Whole commands: time, peak memory",
            ["Photo", "`palettize`", "K-means, K = 16", "scikit-learn script", "faiss script"],
            (
                [path.name, *command_row(path, 1 if path == large else repeats)]
                for path in [*paths, large]
            ),
        )
    table(
        "Start-up",
        ["Run", "Time, peak memory"],
        [
            ["`palettize --help`", run_python([PALETTIZE, "--help"], repeats)],
            [
                "Imports alone",
                run_python(["import numba, PIL.Image, scipy.linalg, click"], repeats),
            ],
            [
                f"First `palettize {paths[0].name}`, which compiles",
                run_python([PALETTIZE, paths[0]], 1, compiled=False),
            ],
        ],
    )


if __name__ == "__main__":
    main()
