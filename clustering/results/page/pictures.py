"""The glyphs' pictures for the page: small, dark on white, at full contrast, in sixteen greys."""

import numpy as np
from PIL import Image

from clustering.glyphs import Glyphs
from clustering.shapes.polarity import in_one_polarity

SIDES = (96, 64, 48, 32, 24)  # larger images become thumbnails of the first of these that fits
SAMPLE_PIXELS = 30_000_000  # in the page of a run that is too large to show whole
GRAIN = 0.12  # this share of the contrast, next to the paper, is shown as white
BATCH = 256  # glyphs


def packed_pictures(glyphs: Glyphs, is_sample: bool) -> dict[str, np.ndarray]:
    """Each glyph's size and the whole factor it was shrunk by, and all ink at two pixels a byte."""
    for side in SIDES:
        reductions = -(-glyphs.shapes.max(axis=1) // side)
        if not is_sample or (glyphs.shapes.prod(axis=1) / reductions**2).sum() <= SAMPLE_PIXELS:
            break
    ink = _ink(*in_one_polarity(_reduced(glyphs, reductions)))
    ink = np.append(ink, np.zeros(len(ink) % 2, np.uint8))
    return {
        "height": glyphs.shapes[:, 0].astype(np.int32),
        "width": glyphs.shapes[:, 1].astype(np.int32),
        "reduction": reductions.astype(np.int32),
        "pixels": ink[::2] | ink[1::2] << 4,
    }


def _reduced(glyphs: Glyphs, reductions: np.ndarray) -> Glyphs:
    if reductions.max() == 1:
        return glyphs
    return Glyphs.pack(
        [
            image if factor == 1 else np.asarray(Image.fromarray(image).reduce(factor))
            for image, factor in zip(glyphs, reductions.tolist(), strict=True)
        ]
    )


def _ink(glyphs: Glyphs, light_on_dark: bool) -> np.ndarray:
    """From 0 for paper to 15 for each glyph's darkest ink."""
    levels, starts = glyphs.pixels if light_on_dark else ~glyphs.pixels, glyphs.starts
    paper = np.minimum.reduceat(levels, starts[:-1]).astype(np.float32)
    contrast = np.maximum.reduceat(levels, starts[:-1]) - paper
    if (varied := contrast > 0).any():
        # A blank would turn into noise, and a tight crop of a dot has no paper of its own.
        usual_paper, usual = np.median(paper[varied]), np.median(contrast[varied])
        paper = np.minimum(paper, usual_paper + usual / 3)
        contrast = (np.maximum.reduceat(levels, starts[:-1]) - paper).clip(usual / 2)
    else:
        paper[:], contrast[:] = 0, 255
    white, gain, sizes = paper + GRAIN * contrast, 16 / (1 - GRAIN) / contrast, np.diff(starts)
    ink = np.empty(len(levels), np.uint8)
    for first in range(0, len(glyphs), BATCH):
        batch = slice(first, first + BATCH)
        span = slice(starts[first], starts[min(first + BATCH, len(glyphs))])
        values = levels[span] - white[batch].repeat(sizes[batch])
        values *= gain[batch].repeat(sizes[batch])
        ink[span] = values.clip(0, 15, out=values)
    return ink
