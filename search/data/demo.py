"""Made-up scans: letters rendered with the blur, shift and grain of a real one."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from clustering.files.labels import write_labels
from search.data.fonts import font

TEXT = (
    "Printers kept each letter in its own box, and the quick compositor, with a dozen jobs "
    "waiting, set them by touch. Every sort left nearly the same mark on the page. "
    "So Old Works Survive."
)
SIZE = 24
FINE = 4  # letters are drawn this much finer than they are scanned


def render(count: int, seed: int) -> Iterator[tuple[str, np.ndarray]]:
    """Letters, as often as they occur in a text, each with its picture."""
    rng = np.random.default_rng(seed)
    for letter in rng.choice(list(TEXT.replace(" ", "")), count).tolist():
        yield letter, _scan(_letter(letter), rng)


def write_set(folder: Path, count: int, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for number, (letter, image) in enumerate(render(count, seed)):
        rows.append((f"{seed}-{number:05}.png", letter))
        Image.fromarray(image).save(folder / rows[-1][0])
    write_labels(folder / "labels.csv", rows)


@cache
def _letter(letter: str) -> Image.Image:
    side = 3 * SIZE * FINE // 2
    ink = Image.new("L", (side, side))
    typeface = font("STIXGeneral", SIZE * FINE)
    ImageDraw.Draw(ink).text((side / 2, side / 2), letter, 255, typeface, "mm", stroke_width=1)
    return ink


def _scan(ink: Image.Image, rng: np.random.Generator) -> np.ndarray:
    shift = tuple(rng.uniform(-FINE, FINE, 2))
    ink = ink.rotate(rng.normal(0, 2), Image.Resampling.BILINEAR, translate=shift)
    ink = ink.filter(ImageFilter.GaussianBlur(rng.uniform(0.2, 0.5) * FINE)).reduce(FINE)
    clean = np.asarray(ink) / 255
    rows, columns = np.nonzero(clean > 0.2)
    clean = clean[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    inked = clean ** rng.uniform(0.7, 1.3) * rng.uniform(0.9, 1.2)
    grain = rng.normal(0, 0.02 + 0.1 * np.sqrt(clean))
    return (255 * (1 - (inked + grain).clip(0, 1))).round().astype(np.uint8)
