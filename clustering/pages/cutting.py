"""Cutting a strip into pieces: its connected blots, parted wherever two letters might touch."""

from collections.abc import Sequence

import cv2
import numpy as np

from clustering.jit import kernel
from clustering.pages.pieces import PIECE, Pieces
from clustering.pages.strips import BASELINE, HEIGHT, INK, X_HEIGHT, Strip

SLANTS = (0.0, 0.12, 0.24, 0.36)  # columns for each row
UPRIGHT = 1.03  # a slant must sharpen the stems by this factor to be believed
NEIGHBOURHOOD = 2 * X_HEIGHT  # the slant is judged this far to each side of a blot
MARGIN = 24  # columns that the steepest slant needs at each end
MIDDLE = BASELINE - X_HEIGHT // 2
NARROWEST = 3  # columns of a piece that is cut off
EDGE = 56  # a box holds the pixels that are this dark
FAINT = 24  # lighter pixels are paper


def cut_pieces(strips: Sequence[Strip], thickest_cut: float, shallowest_dip: float) -> Pieces:
    """A blot is cut where the ink in a column dips. Both limits are in x-heights."""
    parts = []
    for strip in strips:
        ink = np.ascontiguousarray(strip.ink)
        count, blots = cv2.connectedComponents((ink >= INK).view(np.uint8), connectivity=8)
        xs, ys, darkness, owners = _inked_pixels(ink, blots)
        if not len(xs):
            parts.append(Pieces.join([]))
            continue
        limits = thickest_cut * X_HEIGHT, shallowest_dip * X_HEIGHT
        owners, severed = _cut(xs, ys, darkness, owners, count - 1, ink.shape[1], *limits)
        table = np.zeros(len(severed), PIECE)
        table["severed"] = severed
        boxes, table["ink"], pixels = _pack(xs, ys, darkness, owners, len(table))
        table["box"], table["solid"], table["core"] = boxes[0], boxes[1], boxes[2, :, ::2]
        parts.append(Pieces(table, pixels))
    return Pieces.join(parts)


@kernel
def _inked_pixels(
    ink: np.ndarray, blots: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """x, y, darkness and blot of each pixel. A soft edge belongs to the blot beside it."""
    height, width = ink.shape
    found = np.empty((4, ink.size), np.int32)
    count = 0
    for y in range(height):
        for x in range(width):
            if ink[y, x] < FAINT:
                continue
            blot, reach = blots[y, x], 0
            while not blot and reach < 2:
                reach += 1
                for near_y in range(max(y - reach, 0), min(y + reach + 1, height)):
                    for near_x in range(max(x - reach, 0), min(x + reach + 1, width)):
                        blot = max(blot, blots[near_y, near_x])
            if blot:
                found[0, count], found[1, count] = x, y
                found[2, count], found[3, count] = ink[y, x], blot - 1
                count += 1
    return found[0, :count], found[1, :count], found[2, :count], found[3, :count]


@kernel
def _cut(
    xs: np.ndarray,
    ys: np.ndarray,
    darkness: np.ndarray,
    blots: np.ndarray,
    count: int,
    width: int,
    thickest: float,
    shallowest: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's piece, numbered from the left, and the ink severed before each piece."""
    columns = _upright_columns(xs, ys, darkness, blots, count, width)
    lefts, rights = np.full(count, width + 2 * MARGIN), np.zeros(count, np.int64)
    for at, blot in enumerate(blots):
        lefts[blot], rights[blot] = min(lefts[blot], columns[at]), max(rights[blot], columns[at])
    # The blots' profiles lie end to end. A slot is one column of one blot.
    starts = np.zeros(count + 1, np.int64)
    starts[1:] = np.cumsum(rights - lefts + 1)
    slots = columns + (starts[:-1] - lefts)[blots]
    profile = np.bincount(slots, darkness / 255)
    begins = np.zeros(len(profile), np.bool_)
    for blot in range(count):
        span = slice(starts[blot], starts[blot + 1])
        _mark_dips(profile[span], thickest, shallowest, begins[span])
    dips = np.flatnonzero(begins)
    begins[starts[:-1]] = True
    piece_of_slot = np.cumsum(begins) - 1

    pieces = piece_of_slot[slots]
    centres = np.bincount(pieces, columns * darkness) / np.bincount(pieces, darkness)
    ranks = np.argsort(np.argsort(centres, kind="mergesort"))
    severed = np.zeros(len(ranks), np.float32)
    for dip in dips:
        right = piece_of_slot[dip]
        severed[ranks[right - 1] + 1 : ranks[right] + 1] += profile[dip] + 0.01
    return ranks[pieces], severed


@kernel
def _upright_columns(
    xs: np.ndarray, ys: np.ndarray, darkness: np.ndarray, blots: np.ndarray, count: int, width: int
) -> np.ndarray:
    """Each pixel's column once italics are stood upright, which makes their stems sharpest."""
    shifts = np.empty((len(SLANTS), HEIGHT), np.int64)
    sharpness = np.empty((len(SLANTS), width + 2 * MARGIN))
    for choice, slant in enumerate(SLANTS):
        shifts[choice] = np.rint(MARGIN + slant * (np.arange(HEIGHT) - MIDDLE))
        profile = np.zeros(width + 2 * MARGIN)
        for at in range(len(xs)):
            profile[xs[at] + shifts[choice, ys[at]]] += darkness[at]
        sharpness[choice] = np.cumsum(profile**2) * (1 if slant else UPRIGHT)
    places, choices = np.zeros((2, count), np.int64)
    for at, blot in enumerate(blots):
        places[blot] = xs[at] + MARGIN
    for blot, place in enumerate(places):
        left, right = max(place - NEIGHBOURHOOD, 0), min(place + NEIGHBOURHOOD, width + MARGIN)
        choices[blot] = np.argmax(sharpness[:, right] - sharpness[:, left])
    columns = np.empty(len(xs), np.int64)
    for at, blot in enumerate(blots):
        columns[at] = xs[at] + shifts[choices[blot], ys[at]]
    return columns


@kernel
def _mark_dips(profile: np.ndarray, thickest: float, shallowest: float, dips: np.ndarray) -> None:
    peak, lowest, last = 0.0, -1, 0
    for column, ink in enumerate(profile):
        if lowest >= 0 and ink >= profile[lowest] + shallowest:
            has_room = last + NARROWEST <= lowest <= len(profile) - NARROWEST
            if has_room and profile[lowest] <= thickest:
                dips[lowest], last = True, lowest
            peak, lowest = ink, -1
        elif ink <= peak - shallowest and (lowest < 0 or ink <= profile[lowest]):
            lowest = column
        peak = max(peak, ink)


@kernel
def _pack(
    xs: np.ndarray, ys: np.ndarray, darkness: np.ndarray, pieces: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each piece, the boxes of all its ink, its solid ink and its core; its ink; and pixels."""
    boxes, ink = np.zeros((3, count, 4), np.int32), np.zeros(count, np.float32)
    boxes[:, :, :2] = 2**30
    for at, piece in enumerate(pieces):
        x, y = xs[at], ys[at]
        ink[piece] += darkness[at] / 255
        is_core = BASELINE - X_HEIGHT <= y < BASELINE
        for kind in range(1 + (darkness[at] >= EDGE) + (is_core and darkness[at] >= INK)):
            boxes[kind, piece, 0] = min(boxes[kind, piece, 0], x)
            boxes[kind, piece, 1] = min(boxes[kind, piece, 1], y)
            boxes[kind, piece, 2] = max(boxes[kind, piece, 2], x + 1)
            boxes[kind, piece, 3] = max(boxes[kind, piece, 3], y + 1)
    origins, widths, size = np.empty(count, np.int64), np.empty(count, np.int64), 0
    for piece in range(count):
        left, top, right, bottom = boxes[0, piece]
        if not boxes[1, piece, 2]:
            boxes[1, piece] = left, top, right, bottom
        if not boxes[2, piece, 2]:
            boxes[2, piece] = (left + right) // 2
        origins[piece], widths[piece] = size - top * (right - left) - left, right - left
        size += (right - left) * (bottom - top)
    pixels = np.zeros(size, np.uint8)
    for at, piece in enumerate(pieces):
        pixels[origins[piece] + ys[at] * widths[piece] + xs[at]] = darkness[at]
    return boxes, ink, pixels
