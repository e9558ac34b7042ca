"""From grey levels to ink, whatever the paper."""

from typing import NamedTuple

import numpy as np

from clustering.glyphs import Glyphs

GRAIN = 0.3  # this share of an image's contrast, next to its paper, is not ink
NOISE = 0.2  # and up to this share more where the paper is noisy
FAINT = 0.25  # an image with less than this share of the usual contrast is blank
THIN = 0.4  # in image heights: a solid image no thicker than this is a stroke, not a blank
BATCH_PIXELS = 1 << 18


class Tones(NamedTuple):
    """Each image's own paper and contrast, as lighting varies over a page."""

    light_on_dark: bool
    paper: np.ndarray  # on a scale from 0 to 255 on which ink is higher
    contrast: np.ndarray  # 0 for a blank


def tones_of(glyphs: Glyphs, light_on_dark: bool) -> Tones:
    def levels(pixels: np.ndarray) -> np.ndarray:
        return (pixels if light_on_dark else ~pixels).astype(np.float32)

    firsts, lasts, across = glyphs.starts[:-1], glyphs.starts[1:] - 1, glyphs.shapes[:, 1] - 1
    extremes = [levels(end.reduceat(glyphs.pixels, firsts)) for end in (np.minimum, np.maximum)]
    paper, peak = np.minimum(*extremes), np.maximum(*extremes)
    varied = peak > paper
    if not varied.any():
        return Tones(light_on_dark, paper, peak - paper)
    usual_paper, usual_contrast = np.median(paper[varied]), np.median((peak - paper)[varied])
    # On noisy paper the lightest pixel is an outlier; the lightest corner is nearer the truth.
    corners = glyphs.pixels[np.array([firsts, firsts + across, lasts - across, lasts])]
    paper += min(np.median((levels(corners).min(0) - paper)[varied]), NOISE * usual_contrast)
    # A tight crop of a dot, a dash or a sans-serif l shows no paper at all.
    thin = glyphs.shapes.min(1) <= THIN * np.median(glyphs.shapes[varied, 0])
    paper[thin & (paper > usual_paper + usual_contrast / 2)] = usual_paper
    contrast = peak - paper
    return Tones(light_on_dark, paper, contrast * (contrast > FAINT * usual_contrast))


def batches(glyphs: Glyphs, tones: Tones) -> list[np.ndarray]:
    """The indices of all glyphs but blanks, grouped by size so that none pads another much."""
    indices, found = np.flatnonzero(tones.contrast), []
    half_octaves = np.ceil(2 * np.log2(glyphs.shapes[indices].clip(8))).astype(int)
    groups = half_octaves[:, 0] << 8 | half_octaves[:, 1]
    for group in set(groups.tolist()):
        alike = indices[groups == group]
        step = max(1, BATCH_PIXELS // glyphs.shapes[alike].max(0).clip(16).prod())
        found += np.split(alike, range(step, len(alike), step))
    return found


def ink_of(glyphs: Glyphs, tones: Tones, batch: np.ndarray) -> np.ndarray:
    """(len(batch), height, width): ink from 0 to 1, padded below and to the right."""
    shapes, pixels = glyphs.shapes[batch], glyphs.pixels
    padded = np.full((len(batch), *shapes.max(0)), 0 if tones.light_on_dark else 255, np.uint8)
    starts = glyphs.starts[batch].tolist()
    for slot, (start, (height, width)) in enumerate(zip(starts, shapes.tolist(), strict=True)):
        padded[slot, :height, :width] = pixels[start : start + height * width].reshape(height, -1)
    ink = (padded if tones.light_on_dark else ~padded).astype(np.float32)
    ink -= (tones.paper[batch] + GRAIN * tones.contrast[batch])[:, None, None]
    ink /= (1 - GRAIN) * tones.contrast[batch, None, None]
    return np.maximum(ink, 0, out=ink)
