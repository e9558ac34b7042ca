"""A made-up book: pages set in type, then turned, blurred and stained as a scan would be."""

import textwrap
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from search.data.fonts import font

SENTENCES = (
    "The compositor stood at his case from six in the morning.",
    "He took each letter from its box without looking, and set it upside down in the stick.",
    "A quick hand could justify a dozen lines before the ink was mixed.",
    "When the forme was locked, two men carried it to the press.",
    "The paper had been dampened the evening before, so that it would take the ink.",
    "One man beat the type with leather balls, while the other pulled the bar.",
    "Then the sheets were hung on cords to dry.",
    "A reader went over the proof, and marked every broken or turned letter.",
    "When the job was done, the type was washed and put back, sort by sort.",
    "He knew that the same letters would serve again in the next book.",
    "That is why one page of old print looks so very like another.",
    "Only the wear of the metal, and the weight of the pull, make a difference.",
)
SIZE, LEADING, MARGIN = 36, 50, 70  # in pixels
LINE, LINES = 52, 14  # characters on a line, and lines on a page


def page_text(seed: int) -> str:
    order = np.random.default_rng(seed).permutation(len(SENTENCES))
    return "\n".join(textwrap.wrap(" ".join(SENTENCES[at] for at in order), LINE)[:LINES]) + "\n"


def render_page(text: str, seed: int, typeface: str = "STIXGeneral") -> Image.Image:
    rng, lines, face = np.random.default_rng(seed), text.splitlines(), font(typeface, SIZE)
    width = round(max(map(face.getlength, lines))) + 2 * MARGIN
    ink = Image.new("L", (width, len(lines) * LEADING + 2 * MARGIN))
    for number, line in enumerate(lines):
        ImageDraw.Draw(ink).text((MARGIN, MARGIN + number * LEADING), line, 255, face)
    ink = ink.rotate(rng.uniform(-1.5, 1.5), Image.Resampling.BICUBIC)
    inked = np.asarray(ink.filter(ImageFilter.GaussianBlur(0.6))) / 255
    stains = Image.fromarray(rng.integers(190, 240, (4, 4), np.uint8))
    paper = np.asarray(stains.resize(ink.size, Image.Resampling.BICUBIC))
    grey = rng.normal(paper * (1 - 0.85 * inked), 5)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))


def write_book(folder: Path, pages: int, typed: int, seed: int = 0) -> list[str]:
    """Write page-N.png, with page-N.txt for the first `typed`. Returns the text of every page."""
    folder.mkdir(parents=True, exist_ok=True)
    texts = [page_text(seed + number) for number in range(pages)]
    for number, text in enumerate(texts):
        render_page(text, seed + number).save(folder / f"page-{number + 1}.png", compress_level=1)
        if number < typed:
            (folder / f"page-{number + 1}.txt").write_text(text, encoding="utf-8")
    return texts
