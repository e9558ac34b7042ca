"""From grey levels to ink, whatever the paper and the polarity."""

from collections.abc import Iterator

import numpy as np

from clustering.glyphs import Glyphs

BATCH_PIXELS = 1 << 19
PAPER = 0.2  # this share of a glyph's contrast, next to its paper, is noise
FAINT = 0.25  # an image with less than this share of the usual contrast is blank


def light_on_dark(glyphs: Glyphs) -> bool:
    """Whether most images are lighter than their corners. Ink may cover most of a tight crop."""
    firsts, lasts, widths = glyphs.starts[:-1], glyphs.starts[1:] - 1, glyphs.shapes[:, 1]
    corners = glyphs.pixels[[firsts, firsts + widths - 1, lasts - widths + 1, lasts]].mean(0)
    means = np.add.reduceat(glyphs.pixels, firsts, dtype=np.int64) / glyphs.shapes.prod(1)
    return bool(np.sign(means - corners).sum() > 0)


def ink_batches(glyphs: Glyphs, inverted: bool) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Indices of glyphs of like size, and their ink from 0 to 1 as one array. Skips blanks."""
    levels = glyphs.pixels if inverted else ~glyphs.pixels
    paper = np.minimum.reduceat(levels, glyphs.starts[:-1])
    contrast = (np.maximum.reduceat(levels, glyphs.starts[:-1]) - paper).astype(np.float32)
    if not contrast.any():
        return
    inked = np.flatnonzero(contrast > FAINT * np.median(contrast[contrast > 0]))
    images = list(Glyphs(glyphs.names, levels, glyphs.shapes))
    buckets = np.ceil(2 * np.log2(glyphs.shapes[inked].clip(8))) @ [1000, 1]
    for bucket in set(buckets.tolist()):
        alike = inked[buckets == bucket]
        height, width = glyphs.shapes[alike].max(0)
        step = max(1, BATCH_PIXELS // (height * width))
        for start in range(0, len(alike), step):
            batch = alike[start : start + step]
            ink = np.zeros((len(batch), height, width), np.float32)
            for slot, index in enumerate(batch.tolist()):
                image = images[index]
                ink[slot, : image.shape[0], : image.shape[1]] = image
            ink -= (paper[batch] + PAPER * contrast[batch])[:, None, None]
            ink /= (1 - PAPER) * contrast[batch, None, None]
            yield batch, np.maximum(ink, 0, out=ink)
