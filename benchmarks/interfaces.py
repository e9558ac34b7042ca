"""Time every interface, start-up included, beside the alternatives and the floor.

    python benchmarks/interfaces.py SUS PAGE PHOTO [--work DIR] [--only PART]... [--release CLONE]

long_book.py times the commands on pages. SUS is Boruń's folder, PAGE a page of 40-pixel glyphs
with a box file, and PHOTO any photo.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from PIL import Image, ImageOps
from timing import BIN, cost, table

from clustering.files.labels import write_labels
from clustering.methods.dbscan import PUBLISHED_EPS
from clustering.naming.labelled import load_labelled

SIZES = (10, 5000, 76_000)
EPS = {"small": PUBLISHED_EPS, "40-pixel": 1.5}  # about the best for each
PATIENCE = 15  # seconds that an alternative gets
ALTERNATIVE = [sys.executable, Path(__file__).with_name("alternatives.py").resolve()]
STUDY = Path(__file__).resolve().parents[1] / "studies/sus-dbscan.toml"
GLYPHSORT, GLYPHTUNE = BIN / "glyphsort", BIN / "glyphtune"
FIT = """
import sys, clustering
paths = open(sys.argv[1]).read().split()
clustering.GlyphClusterer().fit(paths).predict(paths[:10])
"""
TUNE = "import search, sys; search.tune(sys.argv[1], labels=sys.argv[2], out='tuned', trials=4)"


def make_set(data: Path, work: Path, kind: str) -> None:
    """The real glyphs, then distinct copies of them: shifted, turned, darkened and grainy."""
    if (work / f"{kind}.csv").exists():
        return
    source, rng = load_labelled(data), np.random.default_rng(0)
    (work / kind).mkdir(parents=True, exist_ok=True)
    order, rows = rng.permutation(len(source.glyphs)), []
    classmates = np.flatnonzero(np.array(source.labels)[order] == source.labels[order[0]])
    order[[1, classmates[-1]]] = order[[classmates[-1], 1]]  # so that ten glyphs can be tuned on
    for number in range(max(SIZES)):
        index = order[number % len(order)]
        image = Image.fromarray(source.glyphs[index])
        if number >= len(order):
            shift, angle = tuple(rng.uniform(-0.3, 0.3, 2)), rng.normal(0, 1)
            ink = ImageOps.invert(image).rotate(angle, Image.Resampling.BICUBIC, translate=shift)
            levels = np.asarray(ink) * rng.normal(rng.uniform(0.95, 1.05), 0.03, ink.size[::-1])
            image = Image.fromarray(255 - levels.clip(0, 255).astype(np.uint8))
        rows.append((f"{kind}/{number:05}.png", str(source.labels[index])))
        image.save(work / rows[-1][0])
    for size in SIZES:
        (work / f"{kind}-{size}.txt").write_text("".join(f"{name}\n" for name, _ in rows[:size]))
    write_labels(work / f"{kind}.csv", rows)


def inference_rows(work: Path, kind: str) -> Iterator[list[object]]:
    hopeless: dict[str, str] = {}  # an alternative that fails on one size is not given the next
    for size in SIZES:
        listing, k = f"{kind}-{size}.txt", min(size // 2, 100)
        reading = [*ALTERNATIVE, "read", listing]
        cost(reading, work, repeats=1)  # fills the disk cache
        yield [f"**{size}**", "reading alone", cost(reading, work), ""]
        for title, options, alternative in (
            ("default", ["--out", "first"], ["average", listing, k]),
            (
                "`dbscan`",
                ["--method", "dbscan", "--eps", EPS[kind]],
                ["dbscan", listing, EPS[kind]],
            ),
            ("`kmeans`", ["--method", "kmeans", "-k", k], ["kmeans", listing, k]),
            ("`agglomerative`", ["--method", "agglomerative", "-k", k], ["centroid", listing, k]),
        ):
            ours = cost([GLYPHSORT, listing, *options], work)
            if title not in hopeless:
                other = cost([*ALTERNATIVE, *alternative], work, patience=PATIENCE)
                if other.problem:
                    hopeless[title] = other.problem
            yield ["", title, ours, hopeless.get(title) or other.beside(ours)]
        yield ["", "`--like` itself", cost([GLYPHSORT, listing, "--like", "first"], work), ""]
        yield ["", "`GlyphClusterer`", cost([sys.executable, "-c", FIT, listing], work), ""]


def release_rows(work: Path, release: Path) -> Iterator[list[object]]:
    """The default beside that of an earlier release, the two taking turns."""
    for size in SIZES[1:]:
        times = []
        for code in (release, STUDY.parents[1]) * 3:
            command = [sys.executable, "-m", "clustering", f"small-{size}.txt", "--out", code.name]
            env = os.environ | {"PYTHONPATH": str(code)}
            times.append(cost(command, work, repeats=1, env=env).seconds)
        before, now = np.median(times[::2]), np.median(times[1::2])
        yield [size, f"{before:.2f} s", f"{now:.2f} s ({now / before:.2f}x)"]


def extreme_rows(work: Path) -> Iterator[list[object]]:
    (work / "twins").mkdir(exist_ok=True)
    rng, letter = np.random.default_rng(0), np.asarray(Image.open(work / "small/00000.png"))
    for number in range(max(SIZES)):
        twin = rng.normal(letter, 2).clip(0, 255).astype(np.uint8)
        Image.fromarray(twin).save(work / f"twins/{number}.png")
    for title, source, options in (
        ("near-duplicates of one glyph", "twins", []),
        ("EPS = 1000", f"small-{max(SIZES)}.txt", ["--eps", 1000]),
    ):
        methods = (["--method", "average"], ["--method", "dbscan"])
        yield [title, *(cost([GLYPHSORT, source, *m, *options], work) for m in methods)]


def search_rows(work: Path) -> Iterator[list[object]]:
    """With a small budget: time grows with the trials, and memory does not."""
    for kind in EPS:
        row: list[object] = [kind]
        for size in SIZES[1:]:
            shutil.rmtree(work / "tuned", ignore_errors=True)
            data = ["--data", f"{kind}-{size}.txt", "--labels", f"{kind}.csv", "--out", "tuned"]
            budget = ["--trials", 2, "--eps-trials", 10, "--subsets", 2]
            row.append(cost([GLYPHTUNE, "run", *data, *budget], work, repeats=1))
        yield row


def whole_search_rows(sus: Path, page: Path) -> Iterator[list[object]]:
    for title, arguments in (
        ("sus, `dbscan`, 200 + 600 trials", [STUDY, "--data", sus]),
        ("sus, the defaults", ["--data", sus]),
        (f"{page.stem}, the defaults", ["--data", page]),
    ):
        with tempfile.TemporaryDirectory() as out:
            yield [title, cost([GLYPHTUNE, "run", *arguments, "--out", out], out, repeats=1)]


def other_rows(work: Path, sus: Path, photo: Path) -> Iterator[list[object]]:
    for name in ("glyphsort", "glyphtext", "glyphtune", "palettize"):
        yield [f"`{name} --help`", cost([BIN / name, "--help"], work)]
    yield ["Python alone", cost([sys.executable, "-c", ""], work)]
    yield ["`palettize`", cost([BIN / "palettize", photo], work)]
    with tempfile.TemporaryDirectory() as cache:
        cold = os.environ | {"NUMBA_CACHE_DIR": cache}
        command = [GLYPHSORT, "small-5000.txt", "--params", "published"]
        yield ["the first `glyphsort` with `dbscan`", cost(command, work, repeats=1, env=cold)]
    for folder in ("tuned", "glyphtune-demo"):
        shutil.rmtree(work / folder, ignore_errors=True)
    yield ["`glyphtune demo`", cost([GLYPHTUNE, "demo"], work, repeats=1)]
    tune = [sys.executable, "-c", TUNE, "small-5000.txt", "small.csv"]
    yield ["`search.tune`, 5000 glyphs, 4 trials", cost(tune, work, repeats=1)]
    for name in ("status", "export"):
        yield [f"`glyphtune {name}`", cost([GLYPHTUNE, name, "--out", "tuned"], work)]
    dashboard = f"{{ {GLYPHTUNE} dashboard --out tuned --port 8099 & echo $!; }} | "
    dashboard += "{ read id; read line; kill $id; }"
    started = cost(["sh", "-c", dashboard], work).seconds
    yield ["`glyphtune dashboard`, until it listens", f"{started:.2f} s"]
    yield ["`glyphtune fetch`, verifying a copy", cost([GLYPHTUNE, "fetch", "--to", sus], work)]
    numba = "import numba; numba.njit(lambda: 0)()"
    yield ["importing numba, and one empty kernel", cost([sys.executable, "-c", numba], work)]


PARTS = ("inference", "extremes", "search", "whole-searches", "others")
PATH = click.Path(path_type=Path, resolve_path=True)


@click.command(help=__doc__)
@click.argument("sus", type=PATH)
@click.argument("page", type=PATH)
@click.argument("photo", type=PATH)
@click.option("--work", type=PATH, default=Path(tempfile.gettempdir(), "glyphtune-benchmark"))
@click.option("--only", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--release", type=PATH, help="A checkout to compare the default with.")
def main(
    sus: Path, page: Path, photo: Path, work: Path, only: tuple[str, ...], release: Path | None
) -> None:
    for data, kind in zip((sus, page), EPS, strict=True):
        make_set(data, work, kind)
    if release:
        table("The default", ["Glyphs", "Release", "Now"], release_rows(work, release))
    if "inference" in only:
        header = ["Glyphs", "Run", "glyphtune", "Alternative"]
        table("Inference", header, inference_rows(work, "small"))
    if "extremes" in only:
        table("Extremes, 76,000 small glyphs", ["Input", "default", "`dbscan`"], extreme_rows(work))
    if "search" in only:
        header = ["Glyphs", *map(str, SIZES[1:])]
        table("`glyphtune run` with 2 trials and 2 subsets", header, search_rows(work))
    if "whole-searches" in only:
        table("Whole searches", ["Search", "Time, peak memory"], whole_search_rows(sus, page))
    if "others" in only:
        table("Other commands", ["Command", "Time, peak memory"], other_rows(work, sus, photo))


if __name__ == "__main__":
    main()
