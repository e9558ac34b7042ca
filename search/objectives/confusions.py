"""A picture of a clustering's worst mistakes."""

import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from clustering.methods.method import Parameters
from clustering.scores import UNLABELLED, pairs_within
from search.data.datasets import LabelledSet
from search.data.fonts import font
from search.objectives.problem import Problem

ROWS, EXAMPLES, CELL = 8, 7, 44


class Confusion(NamedTuple):
    share: float  # the wrong pairs, over the pairs that the set's labels put together
    caption: str
    sides: list[list[np.ndarray]]


def draw_confusions(problem: Problem, parameters: Parameters, eps: Sequence[float | None]) -> bytes:
    """A PNG with a row for each mistake: two classes in one cluster, or one class in two.

    `eps` has a value for each set.
    """
    found = [
        confusion
        for each, cut in zip(problem.sets, eps, strict=True)
        for confusion in _confusions(each.data, each.cluster(cut, parameters))
    ]
    worst = sorted(found, key=lambda confusion: -confusion.share)[:ROWS]
    pitch = CELL + 36
    sheet = Image.new(
        "L", ((2 * EXAMPLES + 1) * CELL + 20, max(len(worst) * pitch + 10, 40)), "white"
    )
    if not worst:
        worst = [Confusion(0, "No confusions: the clusters equal the labels.", [])]
    draw = ImageDraw.Draw(sheet)
    for row, confusion in enumerate(worst):
        draw.text((10, 10 + row * pitch), confusion.caption, "black", font("DejaVuSans", 14))
        tallest = max((max(image.shape) for side in confusion.sides for image in side), default=1)
        for half, side in enumerate(confusion.sides):
            for place, image in enumerate(side):
                corner = (10 + (half * (EXAMPLES + 1) + place) * CELL, 32 + row * pitch)
                sheet.paste(_enlarged(image, (CELL - 4) / tallest), corner)
    sheet.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def _enlarged(image: np.ndarray, factor: float) -> Image.Image:
    size = [max(round(side * min(factor, 4)), 1) for side in image.shape[::-1]]
    return Image.fromarray(image).resize((size[0], size[1]), Image.Resampling.BOX)


def _confusions(data: LabelledSet, clusters: np.ndarray) -> Iterator[Confusion]:
    labelled = np.flatnonzero(data.classes != UNLABELLED)
    cells, counts = np.unique(
        np.stack([clusters, data.classes], axis=1)[labelled], axis=0, return_counts=True
    )
    alike = pairs_within(data.classes[labelled])

    def examples(cell: int) -> list[np.ndarray]:
        members = np.flatnonzero((clusters == cells[cell, 0]) & (data.classes == cells[cell, 1]))
        return [data.glyphs[index] for index in members[:EXAMPLES]]

    for shared, caption in enumerate(
        ["joined {0} of “{2}” with {1} of “{3}”", "split “{2}” into {0} and {1}"]
    ):
        # Neighbours in this order are the largest parts of one cluster, or of one class.
        order = np.lexsort((-counts, cells[:, shared]))
        together = cells[order[:-1], shared] == cells[order[1:], shared]
        first, second = order[:-1][together], order[1:][together]
        for at in np.argsort(-counts[first] * counts[second], kind="stable")[:ROWS]:
            pair = [first[at], second[at]]
            text = caption.format(*counts[pair], *(data.class_names[k] for k in cells[pair, 1]))
            share = counts[pair].prod() / alike
            yield Confusion(share, f"{data.name}: {text}", [examples(cell) for cell in pair])
