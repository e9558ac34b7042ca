"""The labelled sets of a search, and the random subsets drawn from them."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np

from clustering.books.kinds import needs_cutting
from clustering.errors import InputError
from clustering.files.sources import Source
from clustering.glyphs import Glyphs
from clustering.naming.labelled import fetched_set, load_labelled
from clustering.scores import UNLABELLED, number_classes
from search.data.options import DataSettings


class Draw(IntEnum):
    """Independent streams of random numbers."""

    HOLDOUT = 0
    SAMPLE = 1
    TUNING = 2
    FRESH = 3


@dataclass(frozen=True)
class LabelledSet:
    name: str
    glyphs: Glyphs
    classes: np.ndarray
    class_names: Sequence[str]
    weight: float  # in the mean over the sets

    @classmethod
    def of(cls, name: str, source: Source, weight: float = 1.0) -> "LabelledSet":
        return cls(name, source.glyphs, *number_classes(source.labels), weight)

    def __len__(self) -> int:
        return len(self.glyphs)

    def take(self, indices: np.ndarray) -> "LabelledSet":
        indices = np.sort(indices)
        return replace(self, glyphs=self.glyphs.take(indices), classes=self.classes[indices])

    def shuffled(self, *seed: int) -> np.ndarray:
        """A random order in which the labelled glyphs are evenly spread.

        So a subset has its share of them, even if few glyphs have a label.
        """
        rng, position = np.random.default_rng(seed), np.empty(len(self))
        for part in (self.classes == UNLABELLED, self.classes != UNLABELLED):
            position[part] = rng.permutation(part.sum()) / max(part.sum(), 1)
        return np.argsort(position, kind="stable")

    def subset(self, size: int, *seed: int) -> "LabelledSet":
        return self.take(self.shuffled(*seed)[:size])

    def subset_size(self, wanted: int) -> int:
        """Subsets must differ from the whole set, or their mean would say nothing new."""
        return wanted if wanted < len(self) else max(2, round(len(self) * 2 / 3))

    def description(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "images": len(self),
            "labelled": int((self.classes != UNLABELLED).sum()),
            "classes": len(self.class_names),
            "weight": self.weight,
            "image_fingerprint": self.glyphs.fingerprint(),
            # Classes are numbered by their first glyph, so renaming one changes nothing.
            "label_fingerprint": hashlib.sha256(
                json.dumps(self.classes.tolist()).encode()
            ).hexdigest(),
        }


@dataclass(frozen=True)
class Data:
    tuning: Sequence[LabelledSet]
    holdout: Sequence[LabelledSet]
    descriptions: list[dict[str, Any]]
    skipped: Sequence[str]


def load_data(settings: DataSettings) -> Data:
    sources = list(_load(settings))
    sets = [LabelledSet.of(*each) for each in sources]
    tuning, holdout = [], []
    for whole in sets:
        order = whole.shuffled(settings.seed, Draw.HOLDOUT)
        held = round(len(whole) * settings.holdout)
        tuning.append(_checked(whole.take(order[held:]) if held else whole, "to tune on"))
        if settings.holdout:
            holdout.append(_checked(whole.take(order[:held]), "in the holdout"))
    skipped = list(dict.fromkeys(line for _, source, _ in sources for line in source.skipped))
    return Data(tuning, holdout, [whole.description() for whole in sets], skipped)


def _load(settings: DataSettings) -> Iterator[tuple[str, Source, float]]:
    """Each `--data` weighs the same. In a folder of boxed pages, each is a set with a share."""
    folders = [Path(data) for data in settings.data] or [fetched_set()]
    labels: list[Path | None] = [Path(csv) for csv in settings.labels] or [None]
    if len(labels) not in (1, len(folders)):
        raise InputError("give --labels once, or once for each --data")
    for folder, csv in zip(folders, labels * len(folders), strict=False):
        book = None
        if needs_cutting(folder):
            from clustering.books.labelled import load_labelled_book  # slow, as it loads OpenCV

            book = load_labelled_book(folder, csv, skip_unreadable=settings.skip_unreadable)
        source = book or load_labelled(folder, csv, skip_unreadable=settings.skip_unreadable)
        pages = {} if csv or book else source.pages()
        for name, part in (pages or {name_of(folder): source}).items():
            yield name, part, 1 / max(len(pages), 1)


def name_of(data: Path) -> str:
    return data.resolve().name if data.is_dir() else data.stem


def _checked(part: LabelledSet, purpose: str) -> LabelledSet:
    if np.bincount(part.classes[part.classes != UNLABELLED]).max(initial=0) < 2:
        raise InputError(f"{part.name}: needs at least two images with the same label {purpose}")
    return part
