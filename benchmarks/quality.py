"""The scores in docs/methods.md.

    python benchmarks/quality.py DATA [TABLE...]

DATA holds the sets as studies/data does. The tables are sets, left-out, sus, like and rivals.
"""

import csv
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np
from rivals import RIVALS, ari
from timing import table

from clustering.glyphs import Glyphs
from clustering.methods.params import choose_params
from clustering.naming.labelled import load_labelled
from clustering.naming.matching import match
from clustering.scores import misplaced, work
from search.data.datasets import LabelledSet

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from scans import CHANGES, changed  # noqa: E402

SEED = 12345  # not that of any study
DEFAULT = choose_params()
TABLES = ("sets", "left-out", "sus", "like", "rivals")


def default(data: LabelledSet) -> float:
    return ari(data, DEFAULT.cluster(data.glyphs))


def set_table(
    title: str, sets: Sequence[LabelledSet], found: Sequence[np.ndarray], pages: int
) -> None:
    """`sets` begins with this many Fraktur pages."""
    marks = np.array(
        [
            (misplaced(data.classes, clusters) / len(data), clusters.max() + 1, ari(data, clusters))
            for data, clusters in zip(sets, found, strict=True)
        ]
    )
    names = [data.name for data in sets] + ["Mean of the Fraktur pages", f"Mean of all {len(sets)}"]
    rows = (
        [name, f"{share:.2%}", f"{clusters:.0f}", f"{index:.3f}"]
        for name, (share, clusters, index) in zip(
            names, [*marks, marks[:pages].mean(0), marks.mean(0)], strict=True
        )
    )
    table(title, ["Set", "Misplaced", "Clusters", "ARI"], rows)


def left_out(sets: Sequence[LabelledSet], sus: LabelledSet) -> Iterator[np.ndarray]:
    """Each set's clusters under the study's trial that leaves the least work on all other sets."""
    method, everything = DEFAULT.implementation, [*sets, sus]
    with (ROOT / "studies/default/average-stage1-log.csv").open(encoding="utf-8") as log:
        trials = [{name: float(row[name]) for name in method.ranges} for row in csv.DictReader(log)]

    def work_share(data: LabelledSet, trial: dict[str, float]) -> float:
        return work(data.classes, method.cluster(data.glyphs, DEFAULT.eps, trial)) / len(data)

    shares = np.array([[work_share(data, trial) for trial in trials] for data in everything])
    for data, own in zip(sets, shares, strict=False):
        yield method.cluster(data.glyphs, DEFAULT.eps, trials[(shares.sum(0) - own).argmin()])


def robustness_rows(sus: LabelledSet) -> Iterator[list[str]]:
    for size, count in ((5000, 20), (200, 50)):
        scores = [default(sus.subset(size, SEED, number)) for number in range(count)]
        yield [f"{count} subsets of {size}", f"{np.mean(scores):.4f} ± {np.std(scores):.4f}"]
    yield ["all, as they are", f"{default(sus):.4f}"]
    for change in CHANGES:
        found = DEFAULT.cluster(changed(sus.glyphs, change))
        yield ["all, " + change.__name__.replace("_", " ").strip(), f"{ari(sus, found):.4f}"]
    mixed = [~image if number % 2 else image for number, image in enumerate(sus.glyphs)]
    yield ["all, every other one inverted", f"{ari(sus, DEFAULT.cluster(Glyphs.pack(mixed))):.4f}"]


def like_rows(sus: LabelledSet) -> Iterator[list[str]]:
    shares = []
    for number in range(10):
        known, new = map(sus.take, np.split(sus.shuffled(SEED, number), [5000]))
        found, seen = (
            match(known.glyphs, known.classes, new.glyphs),
            np.isin(new.classes, known.classes),
        )
        shares.append([(found == new.classes)[seen].mean(), (found < 0)[~seen].mean()])
    for title, pick in (("mean of 10 splits", np.mean), ("lowest", np.min)):
        yield [title, *(f"{share:.1%}" for share in pick(shares, axis=0))]


def other_book_row(known: LabelledSet, new: LabelledSet) -> list[object]:
    found = match(known.glyphs, known.classes, new.glyphs)
    right = np.array(known.class_names)[found] == np.array(new.class_names)[new.classes]
    named = found >= 0
    return [known.name, new.name, (named & right).sum(), (named & ~right).sum(), (~named).sum()]


def rival_rows(sus: LabelledSet, pages: Sequence[LabelledSet]) -> Iterator[list[str]]:
    for name, method in ({"**The default**": default} | RIVALS).items():
        scores = list(map(method, pages))
        yield [name, *(f"{value:.3f}" for value in (method(sus), np.mean(scores), *scores))]


@click.command(help=__doc__)
@click.argument("folder", metavar="DATA", type=click.Path(exists=True, path_type=Path))
@click.argument("tables", metavar="[TABLE...]", nargs=-1, type=click.Choice(TABLES))
def main(folder: Path, tables: tuple[str, ...]) -> None:
    def load(path: Path) -> LabelledSet:
        return LabelledSet.of(path.stem, load_labelled(path))

    tables, sus = tables or TABLES, load(folder / "sus")
    pages = list(map(load, sorted(folder.glob("fraktur/*.tif"))))
    sets = pages + list(map(load, sorted(folder.glob("boxed/*/"))))
    if "sets" in tables:
        set_table("The default", sets, [DEFAULT.cluster(data.glyphs) for data in sets], len(pages))
    if "left-out" in tables:
        set_table("Each set left out of the choice", sets, list(left_out(sets, sus)), len(pages))
    if "sus" in tables:
        table("The default on sus", ["Images", "ARI"], robustness_rows(sus))
    if "like" in tables:
        table("`--like` on sus", ["", "Named rightly", "Unseen shapes kept apart"], like_rows(sus))
        page = {data.name: data for data in pages}
        rows = [
            other_book_row(page[known], page["enteneller"])
            for known in ("paakierkegaardske", "embedsiver2")
        ]
        table("`--like` across books", ["From", "To", "Right", "Wrong", "Left unnamed"], rows)
    if "rivals" in tables:
        names = ["Method", "sus", "Pages, mean", *(page.name for page in pages)]
        table("ARI on all images of each set", names, rival_rows(sus, pages))


if __name__ == "__main__":
    main()
