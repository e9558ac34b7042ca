"""A page as pieces of ink on lines, and its file in a run folder."""

import unicodedata
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from clustering.errors import InputError
from clustering.pages.pieces import Pieces
from clustering.pages.strips import Strip


class _Line(msgspec.Struct, array_like=True):
    width: int
    spine: list[tuple[float, float]]
    down: tuple[float, float]
    region: int
    text: str


class CutPage(NamedTuple):
    pieces: Pieces
    strips: Sequence[Strip]  # for their places and texts; their ink is in `pieces`
    text: str  # all that was typed of it

    @property
    def typed_lines(self) -> Mapping[int, str]:
        return {
            line: tidy(strip.text) for line, strip in enumerate(self.strips) if strip.text.strip()
        }

    def on_scan(self, runs: np.ndarray, width: int, height: int) -> np.ndarray:
        """The boxes of runs on a scan of that size. None is empty."""
        boxes, lines = self.pieces.solid_boxes(runs), self.pieces.lines(runs)
        for line in np.unique(lines).tolist():
            boxes[lines == line] = self.strips[line].on_scan(boxes[lines == line])
        boxes[:, :2] = boxes[:, :2].clip(0, (width - 1, height - 1))
        boxes[:, 2:] = boxes[:, 2:].clip(boxes[:, :2] + 1, (width, height))
        return boxes

    def save(self, path: Path) -> None:
        lines = [
            _Line(
                each.ink.shape[1],
                each.spine.tolist(),
                each.down.tolist(),
                int(each.region),
                each.text,
            )
            for each in self.strips
        ]
        index = np.frombuffer(msgspec.json.encode((self.text, lines)), np.uint8)
        np.savez(path, index=index, pieces=self.pieces.table, pixels=self.pieces.pixels)

    @classmethod
    def load(cls, path: Path) -> "CutPage":
        try:
            with np.load(path) as stored:
                pieces = Pieces(stored["pieces"], stored["pixels"])
                text, lines = msgspec.json.decode(
                    stored["index"].data, type=tuple[str, list[_Line]]
                )
            pieces.check(len(lines))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            raise InputError(f"{path}: missing or damaged; run glyphsort again") from None
        strips = [
            Strip(
                np.empty((0, each.width), np.uint8),
                np.array(each.spine),
                np.array(each.down),
                each.region,
                each.text,
            )
            for each in lines
        ]
        return cls(pieces, strips, text)


def tidy(text: str) -> str:
    """Composed letters, single spaces, and no characters that print nothing."""
    text = unicodedata.normalize("NFC", text).replace("\N{SOFT HYPHEN}\n", "-\n")
    visible = "".join(each for each in text if unicodedata.category(each) != "Cf")
    return "\n".join(" ".join(words) for line in visible.splitlines() if (words := line.split()))
