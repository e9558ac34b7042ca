"""A collection of grey images of any sizes."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

NOWHERE = -1
# Where a glyph stands in its book.
PLACE = np.dtype(
    [
        ("page", "i4"),  # counted from 0, or NOWHERE for an image that came alone
        ("line", "i4"),  # of that page, in reading order, or NOWHERE if it is not known
        ("box", "i4", 4),  # left, top, right, bottom on the scan; y runs down, ends are exclusive
        ("baseline", "f4"),  # how far below the top of its own picture, in its pixels; or NaN
        ("starts_word", "?"),
    ]
)


def unplaced(count: int) -> np.ndarray:
    """The places of glyphs that come from no page."""
    return np.full(count, np.array((NOWHERE, NOWHERE, (0, 0, 0, 0), np.nan, False), PLACE))


@dataclass(frozen=True, eq=False)
class Glyphs:
    """Images packed end to end, so that kernels and Ray workers read them without copies."""

    names: Sequence[str]
    pixels: np.ndarray  # uint8, row by row; 0 is black and 255 is white
    shapes: np.ndarray  # (n, 2) int64: height, width
    places: np.ndarray  # (n,) of PLACE

    @classmethod
    def pack(
        cls,
        images: Sequence[np.ndarray],
        names: Sequence[str] | None = None,
        places: np.ndarray | None = None,
    ) -> "Glyphs":
        """Pack 2-D uint8 arrays. Without names, they are numbered."""
        return cls(
            [str(index) for index in range(len(images))] if names is None else names,
            np.concatenate([np.empty(0, np.uint8), *(image.ravel() for image in images)]),
            np.array([image.shape for image in images], np.int64).reshape(-1, 2),
            unplaced(len(images)) if places is None else places,
        )

    @classmethod
    def join(cls, parts: Sequence["Glyphs"]) -> "Glyphs":
        return cls(
            [name for part in parts for name in part.names],
            np.concatenate([part.pixels for part in parts]),
            np.concatenate([part.shapes for part in parts]),
            np.concatenate([part.places for part in parts]),
        )

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each image begins in `pixels`, and where the last one ends."""
        return np.concatenate([[0], np.cumsum(self.shapes.prod(axis=1))])

    def __len__(self) -> int:
        return len(self.shapes)

    def __iter__(self) -> Iterator[np.ndarray]:
        return self._images(slice(None))

    def __getitem__(self, index: int) -> np.ndarray:
        return next(self._images([index]))

    def take(self, indices: np.ndarray) -> "Glyphs":
        names = [self.names[i] for i in indices.tolist()]
        return Glyphs.pack(list(self._images(indices)), names, self.places[indices])

    def fingerprint(self) -> str:
        """A hash of the pictures in order, whatever their names and file formats."""
        digest = hashlib.sha256(self.shapes.astype("<i8").tobytes())
        digest.update(self.pixels.data)
        return digest.hexdigest()

    def _images(self, chosen: slice | list[int] | np.ndarray) -> Iterator[np.ndarray]:
        starts, shapes = self.starts[:-1][chosen].tolist(), self.shapes[chosen].tolist()
        for start, (height, width) in zip(starts, shapes, strict=True):
            yield self.pixels[start : start + height * width].reshape(height, width)
