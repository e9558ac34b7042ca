"""The scores in docs/methods.md.

    python benchmarks/quality.py SUS PAGES [--leave-out]

SUS is Boruń's folder, and PAGES a folder of pages with box files. With --leave-out, the default
study is also rerun without each page in turn, on half its budget.
"""

import contextlib
import io
import math
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import click
import numpy as np
from alternatives import padded, thumbnails
from PIL import Image
from sklearn.cluster import HDBSCAN, AgglomerativeClustering
from timing import table

from clustering.methods import find_method
from clustering.methods.params import PUBLISHED, choose_params
from clustering.naming.labelled import load_labelled
from clustering.naming.matching import match
from clustering.scores import score
from clustering.tree import MergeTree
from search.data.datasets import LabelledSet
from search.objectives.problem import Problem
from search.objectives.walks import curve_of
from search.running import run_search
from search.settings import read_settings

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from scans import CHANGES, changed  # noqa: E402

SEED = 12345  # not that of any study


def ari(data: LabelledSet, clusters: np.ndarray) -> float:
    return score(data.classes, clusters).ari


def default(data: LabelledSet) -> float:
    return ari(data, choose_params().cluster(data.glyphs))


def tuned_dbscan(data: LabelledSet) -> float:
    problem = Problem.of(find_method("dbscan"), [data])
    return max(problem({"q": q}).value for q in (0, 0.05, 0.1, 0.2, 0.28, 0.4, 0.5, 0.75, 1))


def pixel_spaces(data: LabelledSet) -> Iterator[np.ndarray]:
    """Thumbnails, and Boruń's centred pixels on their 50 principal axes."""
    from sklearn.decomposition import PCA

    images = list(map(Image.fromarray, data.glyphs))
    yield thumbnails(images)
    points = padded(images).astype(np.float32)
    yield PCA(50, random_state=0).fit_transform(points[:, points.any(axis=0)])


def best_hdbscan(data: LabelledSet) -> float:
    scores = []
    for points in pixel_spaces(data):
        for size, samples in ((2, 1), (5, 2), (5, 5), (15, 3), (40, 3)):
            found = HDBSCAN(size, samples, copy=True).fit_predict(points)
            scores.append(ari(data, np.where(found < 0, len(data) + np.arange(len(data)), found)))
    return max(scores)


def best_agglomerative(data: LabelledSet) -> float:
    scores = []
    for points in pixel_spaces(data):
        for linkage in ("ward", "average", "complete", "single"):
            fit = AgglomerativeClustering(1, linkage=linkage, compute_distances=True).fit(points)
            tree = MergeTree.from_linkage(np.column_stack([fit.children_, fit.distances_]))
            scores.append(curve_of(tree, data.classes, math.inf).values.max())
    return max(scores)


def best_k(method: str) -> Callable[[LabelledSet], float]:
    counts = (20, 25, 30, 40, 50, 70, 100, 150, 200, 300)
    return lambda data: max(
        ari(data, choose_params(method=method, k=k).cluster(data.glyphs)) for k in counts
    )


METHODS = {
    "**The default**": default,
    "`dbscan`, published": lambda data: ari(data, PUBLISHED.cluster(data.glyphs)),
    "`dbscan`, tuned *": tuned_dbscan,
    "`kmeans` *": best_k("kmeans"),
    "`agglomerative` *": best_k("agglomerative"),
    "scikit-learn HDBSCAN *": best_hdbscan,
    "scikit-learn agglomerative *": best_agglomerative,
}


def method_rows(sus: LabelledSet, pages: list[LabelledSet]) -> Iterator[list[str]]:
    for name, method in METHODS.items():
        scores = list(map(method, pages))
        yield [name, *(f"{value:.3f}" for value in (method(sus), np.mean(scores), *scores))]


def robustness_rows(sus: LabelledSet) -> Iterator[list[str]]:
    for size in (5000, 200):
        scores = [default(sus.subset(size, SEED, number)) for number in range(50)]
        yield [f"50 subsets of {size}", f"{np.mean(scores):.4f} ± {np.std(scores):.4f}"]
    yield ["all, as they are", f"{default(sus):.4f}"]
    for change in CHANGES:
        found = choose_params().cluster(changed(sus.glyphs, change))
        yield ["all, " + change.__name__.replace("_", " ").strip(), f"{ari(sus, found):.4f}"]


def like_rows(sus: LabelledSet) -> Iterator[list[str]]:
    shares = []
    for number in range(20):
        known, new = map(sus.take, np.split(sus.shuffled(SEED, number), [5000]))
        found, seen = (
            match(known.glyphs, known.classes, new.glyphs),
            np.isin(new.classes, known.classes),
        )
        shares.append([(found == new.classes)[seen].mean(), (found < 0)[~seen].mean()])
    for title, pick in (("mean of 20 splits", np.mean), ("lowest", np.min)):
        yield [title, *(f"{share:.1%}" for share in pick(shares, axis=0))]


def left_out_scores(sus: Path, page_folder: Path, pages: list[LabelledSet]) -> Iterator[float]:
    for page in pages:
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
            others = Path(folder, "pages")
            others.mkdir()
            for file in set(page_folder.iterdir()) - set(page_folder.glob(f"{page.name}.*")):
                shutil.copyfile(file, others / file.name)
            subprocess.run([sys.executable, ROOT / "studies/ink_pages.py", others], check=True)
            smaller = {"trials": 50, "eps_trials": 1, "subsets": 3}
            options = {"data": [sus, others], "out": folder, **smaller}
            params = run_search(read_settings(ROOT / "studies/default.toml", options))
        yield ari(page, params.cluster(page.glyphs))


PATH = click.Path(exists=True, path_type=Path)


@click.command(help=__doc__)
@click.argument("sus_folder", metavar="SUS", type=PATH)
@click.argument("page_folder", metavar="PAGES", type=PATH)
@click.option("--leave-out", is_flag=True)
def main(sus_folder: Path, page_folder: Path, leave_out: bool) -> None:
    sus = LabelledSet.of("sus", load_labelled(sus_folder))
    pages = [LabelledSet.of(*page) for page in load_labelled(page_folder).pages().items()]
    table("The default on sus", ["Images", "ARI"], robustness_rows(sus))
    table("`--like`", ["", "Named rightly", "Unseen shapes kept apart"], like_rows(sus))
    names = ["Pages, mean", *(page.name for page in pages)]
    table("ARI on all images of each set", ["Method", "sus", *names], method_rows(sus, pages))
    if leave_out:
        scores = list(left_out_scores(sus_folder, page_folder, pages))
        table(
            "Each page left out of the tuning",
            names,
            [[f"{v:.3f}" for v in (np.mean(scores), *scores)]],
        )


if __name__ == "__main__":
    main()
