"""What each glyph is called, and who says so."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from clustering.scores import UNLABELLED

GENERATED_TITLE = re.compile(r"cluster-\d+(-new)*")  # corrections.js has the same pattern


class Origin(IntEnum):
    """The source of a name. A person's decision beats a label, which beats a suggestion."""

    NONE = 0
    SUGGESTION = 1
    LABEL = 2
    CLUSTER = 3  # a person named the glyph's cluster
    GLYPH = 4  # a person named, moved or marked this very glyph


class Mark(IntEnum):
    """Why a person took a glyph out of its cluster. A marked glyph has no name."""

    NONE = 0
    DROPPED = 1
    NOISE = 2
    PIECE_OF_LEFT = 3
    PIECE_OF_RIGHT = 4


# One glyph's name. A decision without a text or a mark says that the glyph has no name.
NAME = np.dtype(
    [
        ("text", "i4"),  # an index into Names.texts, or UNLABELLED
        ("origin", "u1"),
        ("mark", "u1"),
        ("confidence", "f2"),  # from 0 to 1 for a suggestion; 1 for other names
    ]
)


@dataclass(frozen=True, eq=False)
class Names:
    texts: Sequence[str]  # distinct, composed (NFC), and none like cluster-7
    rows: np.ndarray  # (n,) of NAME

    @classmethod
    def blank(cls, count: int) -> "Names":
        return cls([], np.full(count, np.array((UNLABELLED, 0, 0, 0), NAME)))

    @classmethod
    def coded(
        cls,
        texts: Sequence[str | None],
        codes: np.ndarray,
        origin: Origin | np.ndarray,
        confidence: float | np.ndarray = 1.0,
    ) -> "Names":
        """Glyph i is called texts[codes[i]]. Code -1, an empty text and cluster-7 give no name."""
        numbers: dict[str, int] = {}
        renumbered = [
            numbers.setdefault(unicodedata.normalize("NFC", text), len(numbers))
            if text and not GENERATED_TITLE.fullmatch(text)
            else UNLABELLED
            for text in (*texts, None)
        ]
        rows = np.zeros(len(codes), NAME)
        rows["text"] = np.array(renumbered)[codes]
        named = rows["text"] != UNLABELLED
        rows["origin"], rows["confidence"] = named * origin, named * confidence
        return cls(list(numbers), rows)

    @classmethod
    def of(cls, labels: Sequence[str | None], origin: Origin | np.ndarray) -> "Names":
        """From a text or None for each glyph."""
        numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
        codes = np.fromiter(map(numbers.__getitem__, labels), np.int32, len(labels))
        return cls.coded(list(numbers), codes, origin)

    @classmethod
    def join(cls, parts: Sequence["Names"]) -> "Names":
        """The first part keeps its codes."""
        texts = list(dict.fromkeys(text for part in parts for text in part.texts))
        numbers = {text: number for number, text in enumerate(texts)}
        rows = np.concatenate([part.rows for part in parts])
        rows["text"] = np.concatenate(
            [
                np.array([*map(numbers.__getitem__, part.texts), UNLABELLED])[part.codes]
                for part in parts
            ]
        )
        return cls(texts, rows)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def codes(self) -> np.ndarray:
        return self.rows["text"]

    @property
    def origins(self) -> np.ndarray:
        return self.rows["origin"]

    @property
    def marks(self) -> np.ndarray:
        return self.rows["mark"]

    @property
    def confidences(self) -> np.ndarray:
        return self.rows["confidence"]

    @property
    def classes(self) -> np.ndarray:
        """The codes without the suggestions: what may be scored and tuned on."""
        return np.where(self.origins >= Origin.LABEL, self.codes, UNLABELLED).astype(np.int64)

    def labels(self) -> list[str | None]:
        """`classes` as a text or None for each glyph."""
        return np.array([*self.texts, None], object)[self.classes].tolist()

    def take(self, indices: np.ndarray) -> "Names":
        """The names at these indices. Index -1 gives no name."""
        return replace(self, rows=np.concatenate([self.rows, Names.blank(1).rows])[indices])

    def followed_by(self, more: "Names") -> "Names":
        return Names.join([self, more])

    def over(self, earlier: "Names") -> "Names":
        """For each glyph the stronger of two names, and this one if they are equally strong."""
        wins = self.origins >= earlier.origins.clip(1, Origin.CLUSTER)
        return earlier.followed_by(self).take(np.arange(len(self)) + len(self) * wins)

    def with_majorities(self, clusters: np.ndarray) -> "Names":
        """Suggest its cluster's commonest name for each glyph of which nothing is known."""
        majority = self.majorities(clusters)[clusters]
        return self.over(Names.coded(self.texts, majority, Origin.SUGGESTION, 0.5))

    def majorities(self, clusters: np.ndarray) -> np.ndarray:
        """For each cluster number, the code of the name that speaks for it, or UNLABELLED.

        One label is enough. Names of single glyphs and suggestions need half of the cluster,
        since a person names the strays first.
        """
        sizes = np.bincount(clusters, self.marks == Mark.NONE)
        named = self.codes != UNLABELLED
        pairs = clusters[named].astype(np.int64) * len(self.texts) + self.codes[named]
        pairs, which, votes = np.unique(pairs, return_inverse=True, return_counts=True)
        owners, codes = np.divmod(pairs, max(len(self.texts), 1))
        spreads = np.isin(self.origins[named], [Origin.LABEL, Origin.CLUSTER])
        eligible = (np.bincount(which, spreads) > 0) | (2 * votes >= sizes[owners])
        sure_votes = np.bincount(which, self.origins[named] >= Origin.LABEL)
        ranked = np.lexsort((-votes, -sure_votes))
        ranked = ranked[eligible[ranked]]
        winners = ranked[np.unique(owners[ranked], return_index=True)[1]]
        majorities = np.full(len(sizes), UNLABELLED)
        majorities[owners[winners]] = codes[winners]
        return majorities
