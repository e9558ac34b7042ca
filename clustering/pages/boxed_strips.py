"""Glyphs whose boxes are given, in the scale and tone of those that are cut from strips."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from clustering.glyphs import Glyphs
from clustering.pages.strips import BASELINE, HEIGHT, Strip


def as_in_strips(boxed: Glyphs, strips: Sequence[Strip]) -> Glyphs:
    """`boxed` were cut from the scan by their boxes. One that is on no strip is only resized."""
    if not strips:
        return boxed
    boxes, places = boxed.places["box"], boxed.places.copy()
    scale = float(np.median([np.hypot(*strip.down) for strip in strips]))
    inside = np.array([_in_strip(strip, boxes) for strip in strips])  # (strips, glyphs, 4)
    offsets = np.abs(inside[..., 1::2].mean(2) - 0.75 * BASELINE)
    offsets[inside[..., 2] <= inside[..., 0]] = np.inf
    pictures = []
    for glyph, (picture, line) in enumerate(zip(boxed, offsets.argmin(0), strict=True)):
        left, top, right, bottom = inside[line, glyph]
        ink = strips[line].ink[max(top, 0) : max(bottom, 0), left:right]
        if offsets[line, glyph] < HEIGHT / 2 and ink.any():
            pictures.append(~ink)
            places["baseline"][glyph] = BASELINE - max(top, 0)
        else:
            width, height = (max(round(side / scale), 1) for side in picture.shape[::-1])
            pictures.append(np.asarray(Image.fromarray(picture).resize((width, height))))
            places["baseline"][glyph] /= scale
    return Glyphs.pack(pictures, boxed.names, places)


def _in_strip(strip: Strip, boxes: np.ndarray) -> np.ndarray:
    """The inverse of `Strip.on_scan`, near enough for a line with little skew."""
    xs, ys = strip.spine.T
    columns = np.interp(boxes[:, ::2], xs, np.linspace(0, strip.ink.shape[1], len(xs)))
    baselines = np.interp(boxes[:, ::2].mean(1), xs, ys)
    rows = BASELINE + (boxes[:, 1::2] - baselines[:, None]) / strip.down[1]
    return np.stack([columns, rows], axis=2).reshape(-1, 4).round().astype(int)
