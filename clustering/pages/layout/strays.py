"""Rows that are not text: dirt, the paper's edge, bits of pictures and of the facing page."""

from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np

from clustering.pages.layout.baselines import Line
from clustering.pages.layout.blots import Blots
from clustering.pages.layout.sheet import Sheet
from clustering.pages.strips import INK

SURE = 6  # letters of a row that is text wherever it stands


class Rows(NamedTuple):
    """Measures of a page's rows, in the sheet's pixels."""

    boxes: np.ndarray  # (n, 4): left, top, right and bottom
    length: np.ndarray  # in letters
    standing: np.ndarray  # the share of those that stand on the baseline
    size: np.ndarray
    room: np.ndarray  # (4, n): to the scan's left, right, top and bottom edge


def are_text(sheet: Sheet, blots: Blots, lines: list[Line]) -> np.ndarray:
    """Keeps the rows that look like text, and the doubtful ones that stand where text would.

    The letters of pictures and of the facing page are marked as drawn, so that no line takes them.
    """
    boxes = np.array([line.box for line in lines])
    count, standing, size = np.array(
        [(len(a.letters.x), a.standing().mean(), a.size) for a in lines]
    ).T
    rows = Rows(boxes, count, standing, size, _room_to_edges(sheet, boxes))
    shaped = np.array(
        [_is_shaped_like_text(sheet, *pair) for pair in zip(lines, standing, strict=True)]
    )
    loose = blots.firm.copy()  # the blots that are no letters of text
    for line in compress(lines, shaped):
        loose[line.letters.blot] = False
    cluttered = _cluttered(blots, lines, rows, loose)
    shaped &= ~cluttered
    letters = count * (count >= 3)
    if (
        letters @ (standing * shaped) < 0.45 * letters.sum() and len(lines) > 30
    ):  # a plate, or marbling
        shaped &= _near_plain_text(rows, shaped)
    if not shaped.any():
        return shaped
    sure = shaped & (count >= min(SURE, count[shaped].max()))
    width = boxes[:, 2] - boxes[:, 0]
    long = sure & (width > 0.5 * np.quantile(width[sure], 0.9))
    facing = _on_facing_page(rows, long, blots.size)
    pictured = cluttered | _in_pictures(blots, rows, long, shaped, loose)
    placed, remote = _placed(rows, sure & ~facing)
    kept = ~facing & (
        (sure & (standing >= 0.6) & (count * standing >= 9))
        | (shaped & (sure | placed) & ~pictured)
    )
    sample = sheet.ink[::5, ::5]
    shade = sample[sample >= INK].mean() if (sample >= INK).any() else INK
    for i in np.flatnonzero(kept & ((count <= 3) | (count[sure].max() < SURE))):
        stoutest = 0.2 if remote[i] else 0.36
        kept[i] = any(_is_stroke(sheet, blots, n, shade, stoutest) for n in lines[i].letters.blot)
    for line in compress(lines, facing | (pictured & ~kept)):
        blots.drawn[line.letters.blot] = True
    return kept


def _near_plain_text(rows: Rows, shaped: np.ndarray) -> np.ndarray:
    """The rows that touch or nearly touch one that no pattern would give by chance."""
    near = np.zeros(len(shaped), bool)
    for i in np.flatnonzero(shaped & (rows.length >= 12) & (rows.standing >= 0.75)):
        near |= _touching(rows.boxes, rows.boxes[i] + 3 * rows.size[i] * np.array([-1, -1, 1, 1]))
    return near


def _touching(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    return np.asarray(((boxes[:, :2] < box[2:]) & (boxes[:, 2:] > box[:2])).all(1))


def _placed(rows: Rows, sure: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which rows lie where a page number or a note might, and which are far from the text."""
    left, top, right, bottom = rows.boxes.T
    usual = np.median(rows.size[sure])
    above = np.maximum(top[sure].min() - bottom, top - bottom[sure].max()) / usual
    beside = np.maximum(left[sure].min() - right, left - right[sure].max()) / usual
    placed = (above < 5 + 4 * rows.length) & (beside < 3 * rows.length)
    placed &= (rows.room.min(0) > 0.4 * usual) | ((beside < 0) & (above < 2.5))
    placed &= (rows.size < (1.5 + rows.length) * usual) & (
        (rows.length > 1) | (rows.size > 0.7 * usual)
    )
    return np.asarray(placed), np.maximum(above, beside) > 4.5


def _on_facing_page(rows: Rows, long: np.ndarray, size: float) -> np.ndarray:
    """It shows as short rows that run off the scan, beside the page's own `long` rows."""
    left, _, right, _ = rows.boxes.T
    facing = np.zeros(len(left), bool)
    for side, beyond in enumerate((right < left[long].min(), left > right[long].max())):
        cut_off = beyond & (rows.room[side] < 1.5 * size)
        facing |= beyond if cut_off.sum() > max(2, 0.3 * beyond.sum()) else cut_off
    return facing


def _cluttered(blots: Blots, lines: list[Line], rows: Rows, loose: np.ndarray) -> np.ndarray:
    """The uneven rows that lie among more loose blots than accents explain: hatching, halftone."""
    x, y = blots.centres[loose].T
    cluttered = np.zeros(len(lines), bool)
    for i, line in enumerate(lines):
        own = len(set(line.letters.blot.tolist()))
        if rows.standing[i] < 0.7 or own < max(SURE, rows.length[i] / 2):
            left, top, right, bottom = rows.boxes[i] + blots.size * np.array([-1, -1, 1, 1])
            around = (x > left) & (x < right) & (y > top) & (y < bottom)
            cluttered[i] = around.sum() > 1.5 * max(own, rows.length[i]) + 6
    return cluttered


def _is_shaped_like_text(sheet: Sheet, line: Line, standing: float) -> bool:
    """Letters stand on one line with paper under it."""
    letters = line.letters
    width, height = letters.right - letters.left, letters.bottom - letters.top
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


def _in_pictures(
    blots: Blots, rows: Rows, long: np.ndarray, shaped: np.ndarray, loose: np.ndarray
) -> np.ndarray:
    """Which rows lie within a huge blot that does not frame text, or in a broken ornament."""
    boxes = rows.boxes
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    pictured = np.zeros(len(boxes), bool)
    for frame in blots.frames:
        inside = _touching(np.tile(middles, 2), frame)
        ink = blots.area[loose & _touching(np.tile(blots.centres, 2), frame)].sum()
        dense = ink > 0.05 * np.prod(frame[2:] - frame[:2])  # unlike the paper's edge
        if dense and (inside & long & (rows.standing >= 0.7)).sum() < 2:
            pictured |= inside
    # An ornament gives rows that are no text, and by chance a few that might be.
    weak = (rows.length <= 3) | ((rows.standing < 0.7) & (rows.length < 20))
    for box in boxes[~shaped & (rows.length >= 8)]:
        pictured |= weak & _touching(boxes, box)
    return pictured


def _room_to_edges(sheet: Sheet, boxes: np.ndarray) -> np.ndarray:
    """(4, n): from each box to the scan's left, right, top and bottom, in the sheet's pixels."""
    turn, shift = sheet.to_scan[:, :2], sheet.to_scan[:, 2]
    before = (boxes[:, :2] @ turn.T + shift) / turn.diagonal()
    after = (sheet.scan_size - boxes[:, 2:] @ turn.T - shift) / turn.diagonal()
    return np.array([before[:, 0], after[:, 0], before[:, 1], after[:, 1]])
