"""Rows that are not text: dirt, the paper's edge, bits of pictures and of the facing page."""

from itertools import compress

import cv2
import numpy as np

from clustering.pages.layout.baselines import Line
from clustering.pages.layout.blots import Blots, is_huge
from clustering.pages.layout.sheet import Sheet
from clustering.pages.strips import INK


def are_text(sheet: Sheet, blots: Blots, lines: list[Line]) -> np.ndarray:
    """Keeps the rows that look like text, and the doubtful ones that stand where text would.

    The blots of pictures and of the facing page are marked as drawn, so that no line takes them.
    """
    count = np.array([len(line.letters.x) for line in lines])
    boxes = np.array([line.box for line in lines])
    left, top, right, bottom = boxes.T
    size = np.array([line.size for line in lines])
    shaped = np.array([_is_shaped_like_text(sheet, line) for line in lines])
    room = _room_to_edges(sheet, boxes)
    sure = shaped & (count >= min(6, count[shaped].max(initial=0)))
    if not sure.any():
        return sure
    # The facing page shows as short rows that run off the scan, beside the page's own long rows.
    width = right - left
    long = sure & (width > 0.5 * np.quantile(width[sure], 0.9))
    outside = (right < left[long].min()) | (left > right[long].max())
    facing = np.zeros(len(lines), bool)
    for side, beyond in enumerate((right < left[long].min(), left > right[long].max())):
        cut_off = beyond & (room[side] < 1.5 * blots.size)
        facing |= beyond if cut_off.sum() > max(2, 0.3 * beyond.sum()) else cut_off
    sure &= ~facing
    usual = np.median(size[sure])
    above = np.maximum(top[sure].min() - bottom, top - bottom[sure].max()) / usual
    beside = np.maximum(left[sure].min() - right, left - right[sure].max()) / usual
    placed = (above < 5 + 4 * count) & (beside < 3 * count) & ~facing
    placed &= (room.min(0) > 0.4 * usual) | (~outside & (above < 2.5))
    pictured = _in_pictures(blots, boxes, long)
    # An ornament in many pieces gives rows that are no text, and by chance a few that might be.
    standing = np.array([line.standing().mean() for line in lines])
    for box in boxes[~shaped & (count >= 8)]:
        touching = (boxes[:, :2] < box[2:]).all(1) & (boxes[:, 2:] > box[:2]).all(1)
        pictured |= touching & ((count <= 3) | ((standing < 0.7) & (count < 20)))
    kept = (sure & ~(pictured & (standing < 0.7))) | (
        shaped & placed & ~pictured & (size < (1.5 + count) * usual)
    )
    sample = sheet.ink[::5, ::5]
    shade = sample[sample >= INK].mean() if (sample >= INK).any() else INK
    for i in np.flatnonzero(kept & (count <= 3)):
        stoutest = 0.2 if max(above[i], beside[i]) > 4.5 else 0.36
        kept[i] = any(_is_stroke(sheet, blots, n, shade, stoutest) for n in lines[i].letters.blot)
    for line in compress(lines, facing | (pictured & ~kept)):
        blots.drawn[line.letters.blot] = True
    return kept


def _is_shaped_like_text(sheet: Sheet, line: Line) -> bool:
    """Letters stand on one line with paper under it."""
    letters = line.letters
    width, height = letters.right - letters.left, letters.bottom - letters.top
    standing = line.standing().mean()
    if standing < 0.33 or np.median(width / height) < 0.2:
        return False
    if len(width) <= 3 or standing > (0.7 if len(width) >= 20 else 0.8):
        return True
    x = np.linspace(letters.left, letters.right - 1, 8).ravel()
    offsets = np.array([-0.8, -0.6, -0.4, -0.2, 0.12, 0.25, 0.4, 0.55])[:, None] * line.size
    y = np.clip(line.baseline(x) + offsets, 0, len(sheet.ink) - 1)
    inked = sheet.ink[y.astype(int), x.astype(int)].mean(1)
    return bool(inked[4:].min() < (0.15 + 0.3 * standing) * inked[:4].mean())


def _is_stroke(sheet: Sheet, blots: Blots, blot: int, shade: float, stoutest: float) -> bool:
    """Neither paler than the print's `shade`, like a crease, nor a lump, like a splash of ink."""
    left, top, right, bottom = blots.boxes[blot]
    mask = blots.mask(blot)
    radius = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 3).max()
    own_shade = sheet.ink[top:bottom, left:right][mask].mean()
    return bool(radius < stoutest * (len(mask) + 2) and own_shade - INK > 0.6 * (shade - INK))


def _in_pictures(blots: Blots, boxes: np.ndarray, long: np.ndarray) -> np.ndarray:
    """Which rows lie within a huge blot that does not frame text."""
    x, y = (boxes[:, :2] + boxes[:, 2:]).T / 2
    huge = is_huge(*(blots.boxes[:, 2:] - blots.boxes[:, :2]).T / blots.size)
    pictured = np.zeros(len(boxes), bool)
    for left, top, right, bottom in blots.boxes[huge]:
        inside = (x > left) & (x < right) & (y > top) & (y < bottom)
        if (inside & long).sum() < 2:
            pictured |= inside
    return pictured


def _room_to_edges(sheet: Sheet, boxes: np.ndarray) -> np.ndarray:
    """(4, n): from each box to the scan's left, right, top and bottom, in the sheet's pixels."""
    turn, shift = sheet.to_scan[:, :2], sheet.to_scan[:, 2]
    before = (boxes[:, :2] @ turn.T + shift) / turn.diagonal()
    after = (sheet.scan_size - boxes[:, 2:] @ turn.T - shift) / turn.diagonal()
    return np.array([before[:, 0], after[:, 0], before[:, 1], after[:, 1]])
