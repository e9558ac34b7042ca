"""From a scan to its ink alone: upright, on even paper, and near the size of the strips."""

from typing import NamedTuple

import cv2
import numpy as np

from clustering.pages.layout.components import components, letter_size
from clustering.pages.layout.settings import LayoutSettings
from clustering.pages.strips import INK, X_HEIGHT

PREVIEW_PIXELS = 900_000
SMALLEST = 5.0  # pixels of a small letter; anything smaller is grain
LEAST_CONTRAST = 32  # of 255: a page with nothing darker is blank
STEEPEST = 10.0  # degrees of skew
LEVEL_ENOUGH = 0.4  # degrees; turning blurs, and baselines follow what skew is left
CELL = 8  # pixels of the sheet over which paper and ink are taken to be even


class Sheet(NamedTuple):
    ink: np.ndarray  # uint8, from 0 for paper to 255; INK is the threshold
    to_scan: np.ndarray  # (2, 3): takes (x, y, 1) to the scan. Pixel corners are whole numbers
    scan_size: tuple[int, int]  # width and height


class Preview(NamedTuple):
    """What a reduced copy tells about a page, in square pixels as wide as the scan's."""

    letters: np.ndarray  # (n, 4): left, top, width and height of the blots of about letter size
    size: float  # the height of a small letter, roughly
    negative: bool  # light print on dark


def make_sheet(grey: np.ndarray, aspect: float, settings: LayoutSettings) -> Sheet | None:
    """None for a blank page."""
    seen = preview(grey, aspect)
    if seen is None or seen.size < SMALLEST:
        return None
    height, width = grey.shape
    # The paper beyond the outermost letters would only cost time.
    room = 4 * seen.size
    corner = np.maximum((seen.letters[:, :2].min(0) - room) / (1, aspect), 0).astype(int)
    end = (((seen.letters[:, :2] + seen.letters[:, 2:]).max(0) + room) / (1, aspect)).astype(int)
    part = grey[corner[1] : end[1], corner[0] : end[0]]
    # Capitals and Chinese characters, which are all of one height, are taller in a strip.
    even = np.quantile(seen.letters[:, 3], 0.9) < 1.25 * seen.size
    part = part[: len(part) // 2 * 2, : part.shape[1] // 2 * 2]  # even sides halve quickly
    scale = min((1.4 if even else 1) * X_HEIGHT / seen.size, 3.0)
    small = resized(part, scale, scale * aspect)
    to_scan = np.diag([*np.divide(part.shape, small.shape)[::-1], 1.0])
    to_scan[:2, 2] = corner
    dark = darkness(~small if seen.negative else small, CELL, 7)
    if np.isin(part[::7, ::7], (0, 255)).all():
        ink = _stretched(dark, 0, settings.bilevel_threshold, 1)
    else:
        ink = _even_ink(dark, settings)
    angle = skew(seen)
    if abs(angle) > LEVEL_ENOUGH:
        ink, back = _turned(ink, angle)
        to_scan = to_scan @ back
    return Sheet(ink, to_scan[:2], (width, height))


def preview(grey: np.ndarray, aspect: float = 1.0) -> Preview | None:
    """None if nothing on the page could be a letter."""
    step = int(np.ceil(np.sqrt(grey.size * aspect / PREVIEW_PIXELS)))
    while True:
        seen = _preview_at(grey, aspect, step)
        if seen is None or step == 1 or seen.size >= 6 * step:
            return seen
        step = (step + 1) // 2  # the type is too small for so coarse a copy


def _preview_at(grey: np.ndarray, aspect: float, step: int) -> Preview | None:
    if min(grey.shape) < 4 * step:
        return None
    whole = grey[: len(grey) // step * step, : grey.shape[1] // step * step]
    small = cv2.resize(whole, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    small = resized(small, 1, aspect)
    negative = _is_negative(small)
    dark = darkness(cv2.bitwise_not(small) if negative else small, 4, 11)
    threshold, _ = cv2.threshold(dark, 0, 1, cv2.THRESH_OTSU)
    grain = np.clip(5 * np.median(dark[::7, ::7]), LEAST_CONTRAST, 2 * LEAST_CONTRAST)
    _, boxes, _, area = components(dark > max(threshold, grain))
    stats = np.column_stack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    width, height = stats[:, 2:].T
    stats = stats[(height >= 3) & (area >= 5) & (height < 12 * width) & (width < 12 * height)]
    if not len(stats):
        return None
    size = letter_size(stats[:, 2], stats[:, 3])
    return Preview(stats[stats[:, 3] >= 0.6 * size] * step, size * step, negative)


def skew(seen: Preview) -> float:
    """The angle, in degrees clockwise, at which the letters' feet fall into the fewest rows."""
    left, top, width, height = seen.letters[:: 1 + len(seen.letters) // 3000].T
    if len(left) < 8:
        return 0.0
    x, y = (left + width / 2) / seen.size, (top + height) / seen.size
    band = (x // 25).astype(int)  # the lines of two columns need not be level with each other
    y = y + np.random.default_rng(0).random(len(y)) / 8  # whole pixels would favour no skew

    def sharpness(angle: float) -> float:
        rows = 8 * (y - x * np.tan(np.radians(angle)))
        rows = (rows - rows.min()).astype(int)
        counts = np.convolve(np.bincount(rows + band * (rows.max() + 4)), [1, 2, 2, 1])
        return float(counts @ counts) * (1 - 0.005 * abs(angle))

    rough = max(np.arange(-STEEPEST, STEEPEST + 0.1, 0.5), key=sharpness)
    return float(max(rough + np.arange(-0.3, 0.31, 0.1), key=sharpness))


def resized(image: np.ndarray, across: float, down: float) -> np.ndarray:
    size = max(1, round(image.shape[1] * across)), max(1, round(len(image) * down))
    if size == image.shape[::-1]:
        return image
    if max(across, down) > 1:
        return cv2.resize(image, size, interpolation=cv2.INTER_CUBIC)
    # OpenCV averages areas quickly only by whole factors, so the rest is a blur and a sampling.
    if max(across, down) <= 0.5 and not any(side % 2 for side in image.shape):
        half = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return resized(half, 2 * across, 2 * down)
    if min(across, down) < 0.75:
        sigmas = [0.3 * np.sqrt(1 / scale**2 - 0.99) for scale in (across, down)]
        image = cv2.GaussianBlur(image, (0, 0), sigmas[0], sigmaY=sigmas[1])
    return cv2.resize(image, size)


def darkness(grey: np.ndarray, cell: int, cells: int) -> np.ndarray:
    """How much darker each pixel is than its paper. What is `cells` cells wide counts as paper."""
    paper = _coarse(cv2.dilate(cv2.blur(grey, (3, 3)), _square(cell // 2 + 1)), cell)
    paper = cv2.blur(cv2.morphologyEx(paper, cv2.MORPH_CLOSE, _square(cells)), (3, 3))
    if paper.min() == 255:
        return ~grey
    # The floor keeps the noise of a black border from being magnified into ink.
    paper = cv2.resize(paper, grey.shape[::-1])
    floor = np.full_like(paper, paper[::cell, ::cell].max() // 3 + 1)
    return cv2.divide(cv2.subtract(paper, grey), cv2.max(paper, floor), scale=255)


def _even_ink(dark: np.ndarray, settings: LayoutSettings) -> np.ndarray:
    """Stretches darkness so that pale and heavy parts of the print get the same weight."""
    peaks = _coarse(cv2.dilate(dark, _square(2 * CELL)), CELL)
    threshold, _ = cv2.threshold(peaks, 0, 1, cv2.THRESH_OTSU)
    printed = peaks > threshold
    if not printed.any():
        return np.zeros_like(dark)
    usual = float(np.median(peaks[printed]))
    share = cv2.blur(printed.astype(np.float32), (15, 9))
    total = cv2.blur(peaks * printed.astype(np.float32), (15, 9))
    level = np.clip((total + 0.05 * usual) / (share + 0.05), 0.7 * usual, min(255, 1.3 * usual))
    dark = cv2.divide(dark, cv2.resize(level.astype(np.uint8), dark.shape[::-1]), scale=255)
    blurred = cv2.GaussianBlur(dark, (7, 7), 1.6)
    dark = cv2.addWeighted(dark, 1 + settings.sharpening, blurred, -settings.sharpening, 0)
    return _stretched(dark, 0.3 * settings.threshold, settings.threshold, 0.95)


def _stretched(dark: np.ndarray, paper: float, edge: float, full: float) -> np.ndarray:
    """Brings these three shades, from 0 to 1, to 0, INK and 255."""
    table = np.interp(np.arange(256) / 255, [paper, edge, full], [0, INK, 255])
    return cv2.LUT(dark, table.round().astype(np.uint8))


def _is_negative(grey: np.ndarray) -> bool:
    """Print is the smaller part of any neighbourhood, so it lies on one side of the median."""
    step = max(1, min(grey.shape) // 200)
    sample = np.ascontiguousarray(grey[::step, ::step])
    if min(grey.shape) < 150:  # a single line, whose strokes may be as wide as the window
        return bool(np.median(sample) < sample.mean())
    away = sample.astype(np.float32) - cv2.medianBlur(sample, 21)
    return bool((away * np.abs(away)).sum() > 0)


def _turned(ink: np.ndarray, angle: float) -> tuple[np.ndarray, np.ndarray]:
    """The image with its lines level, and the (3, 3) matrix that leads back."""
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    turn = np.array([[cos, -sin], [sin, cos]])
    old = np.array(ink.shape[::-1])
    new = np.ceil(np.abs(turn) @ old).astype(int)
    shift = old / 2 - turn @ new / 2
    centres = np.column_stack([turn, shift + turn.sum(1) / 2 - 0.5])
    level = cv2.warpAffine(
        ink, centres, new.tolist(), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    )
    return level, np.vstack([np.column_stack([turn, shift]), [0, 0, 1]])


def _coarse(image: np.ndarray, cell: int) -> np.ndarray:
    size = -(-image.shape[1] // cell), -(-len(image) // cell)
    return cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT)


def _square(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)
