"""From grey levels to ink, whatever the paper."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clustering.glyphs import Glyphs

GRAIN = 0.3  # this share of an image's contrast, next to its paper, is not ink
NOISE = 0.2  # and up to this share more where the paper is noisy
FAINT = 0.25  # an image with less than this share of the usual contrast is blank
THIN = 0.4  # in image heights: a solid image no thicker than this is a stroke, not a blank
BATCH_PIXELS = 1 << 18


def ink_batches(glyphs: Glyphs, light_on_dark: bool) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Indices of glyphs of like size, and their ink from 0 to 1 as one array. Skips blanks."""
    levels = glyphs.pixels if light_on_dark else ~glyphs.pixels
    paper, contrast = _paper_and_contrast(levels, glyphs)
    images = list(replace(glyphs, pixels=levels))
    for batch in _batches(glyphs.shapes, np.flatnonzero(contrast)):
        ink = np.zeros((len(batch), *glyphs.shapes[batch].max(0)), np.float32)
        for slot, index in enumerate(batch.tolist()):
            image = images[index]
            ink[slot, : image.shape[0], : image.shape[1]] = image
        ink -= (paper[batch] + GRAIN * contrast[batch])[:, None, None]
        ink /= (1 - GRAIN) * contrast[batch, None, None]
        yield batch, np.maximum(ink, 0, out=ink)


def _paper_and_contrast(levels: np.ndarray, glyphs: Glyphs) -> tuple[np.ndarray, np.ndarray]:
    """Each image's own, as lighting varies over a page. A blank has no contrast."""
    paper = np.minimum.reduceat(levels, glyphs.starts[:-1]).astype(np.float32)
    peak = np.maximum.reduceat(levels, glyphs.starts[:-1]).astype(np.float32)
    varied = peak > paper
    if not varied.any():
        return paper, peak - paper
    usual_paper, usual_contrast = np.median(paper[varied]), np.median((peak - paper)[varied])
    # On noisy paper the lightest pixel is an outlier; the lightest corner is nearer the truth.
    firsts, lasts, across = glyphs.starts[:-1], glyphs.starts[1:] - 1, glyphs.shapes[:, 1] - 1
    corner = levels[np.array([firsts, firsts + across, lasts - across, lasts])].min(0)
    paper += min(np.median((corner - paper)[varied]), NOISE * usual_contrast)
    # A tight crop of a dot, a dash or a sans-serif l shows no paper at all.
    thin = glyphs.shapes.min(1) <= THIN * np.median(glyphs.shapes[varied, 0])
    paper[thin & (paper > usual_paper + usual_contrast / 2)] = usual_paper
    contrast = peak - paper
    return paper, contrast * (contrast > FAINT * usual_contrast)


def _batches(shapes: np.ndarray, indices: np.ndarray) -> Iterator[np.ndarray]:
    """Groups within half an octave in height and width, so no large image pads the small ones."""
    half_octaves = np.ceil(2 * np.log2(shapes[indices].clip(8))).astype(int)
    groups = half_octaves[:, 0] << 8 | half_octaves[:, 1]
    for group in set(groups.tolist()):
        alike = indices[groups == group]
        step = max(1, BATCH_PIXELS // shapes[alike].max(0).clip(16).prod())
        yield from np.split(alike, range(step, len(alike), step))
