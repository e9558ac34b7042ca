"""The part of a run folder that lets its pages be read again."""

from pathlib import Path

import msgspec
import numpy as np

from clustering.errors import InputError
from clustering.files.outputs import NOT_GLYPHS
from clustering.pages.page import CutPage
from clustering.pages.pieces import RUN

FOLDER = "pages"
INDEX, RUNS = "index.json", "runs.npy"
FORMAT = 1


class BookIndex(msgspec.Struct):
    format: int = FORMAT
    boxed: list[int] = []  # pages whose glyphs were given; they have no file of pieces
    typed: dict[int, dict[int, str]] = {}  # the text that was found for a page's lines
    carries_cut_glyphs: bool = True  # what --like handed on was cut from pages too


class BookFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def of_run(cls, run: Path) -> "BookFolder | None":
        """None if the run's glyphs came as images or boxes."""
        return cls(run / FOLDER) if (run / FOLDER / INDEX).is_file() else None

    def page_file(self, number: int) -> Path:
        return self.path / f"{number + 1:05}.npz"

    def page(self, number: int) -> CutPage:
        return CutPage.load(self.page_file(number))

    def finish(self, index: BookIndex, runs: np.ndarray) -> None:
        """`runs` has the pieces of each glyph of the run."""
        (self.path / NOT_GLYPHS).touch()
        np.save(self.path / RUNS, runs)
        (self.path / INDEX).write_bytes(msgspec.json.encode(index))

    def attachments(self) -> dict[str, Path]:
        return {f"{FOLDER}/{file.name}": file for file in sorted(self.path.iterdir())}

    def index(self) -> BookIndex:
        path = self.path / INDEX
        try:
            stored = msgspec.json.decode(path.read_bytes(), type=dict)
            if msgspec.convert(stored.get("format"), int) > FORMAT:
                raise InputError(f"{path}: is from a newer glyphtune; upgrade")
            return msgspec.convert(stored, BookIndex, str_keys=True)
        except msgspec.DecodeError:
            raise InputError(f"{path}: damaged; run glyphsort again") from None

    def runs(self, count: int) -> np.ndarray:
        try:
            runs = np.load(self.path / RUNS)
            if runs.dtype != RUN or runs.shape != (count,):
                raise ValueError
        except (ValueError, EOFError):
            raise InputError(f"{self.path}: does not fit its run; run glyphsort again") from None
        return runs
