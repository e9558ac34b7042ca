"""Small books, printed here in worn type, of which the first pages are typed."""

import re

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from rapidfuzz.distance import Levenshtein

from search.data.fonts import font

WORDS = (
    "the and for not one her his was are has had set ink line hand seen dark sort leaf note this "
    "that three stone other stain listen letter the and old darker inside another reader"
)
LINES, SIZE = 9, 36


def print_book(folder, pages=3, typed=2, seed=0, wear=0.0):
    """Write page1.png and so on, and return the text of each. `wear` of 1 breaks some letters."""
    folder.mkdir(parents=True)
    random, texts = np.random.default_rng(seed), []
    for number in range(1, pages + 1):
        lines = [" ".join(random.choice(WORDS.split(), 6 + line % 3)) for line in range(LINES)]
        texts.append("\n".join(lines) + "\n")
        _scan(lines, random, wear).save(folder / f"page{number}.png")
        if number <= typed:
            (folder / f"page{number}.txt").write_text(texts[-1])
    return texts


def assert_read(folder, texts):
    """In a book's folder from `glyphtune apply`, each page has nearly the text that was printed."""
    for number, text in enumerate(texts, 1):
        read = (folder / f"txt/page{number}.txt").read_text("utf-8")
        assert Levenshtein.normalized_distance(read, text) < 0.03


def states(output):
    """Of each book in the table that `glyphtune apply` ends with."""
    return dict(re.findall(r"^ (\S+) +(done before|done|failed)\b", output, re.MULTILINE))


def _scan(lines, random, wear):
    page = Image.new("L", (26 * SIZE, (3 * LINES + 8) * SIZE // 2), 255)
    for row, line in enumerate(lines):
        place = (SIZE, (3 * row + 4) * SIZE // 2)
        ImageDraw.Draw(page).text(place, line, 0, font("DejaVuSerif", SIZE))
    ink = 255 - np.asarray(page.filter(ImageFilter.GaussianBlur(0.7)), float)
    is_worn = random.random((page.height // 3, page.width // 3)) < 0.15 * wear
    worn = np.asarray(Image.fromarray(is_worn).resize(page.size))
    return Image.fromarray((255 - ink * ~worn).astype(np.uint8))
