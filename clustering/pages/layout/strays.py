"""Rows that are not text: dirt, the paper's edge, bits of pictures and of the facing page."""

import numpy as np

from clustering.pages.layout.baselines import Line
from clustering.pages.layout.sheet import Sheet


def without_strays(sheet: Sheet, lines: list[Line]) -> list[Line]:
    """Keeps the rows that look like text, and the doubtful ones that stand where text would."""
    sure = [line for line in lines if _is_text(line)]
    if not sure:
        return []
    size = float(np.median([line.size for line in sure]))
    left, right = min(line.left for line in sure), max(line.right for line in sure)
    levels = np.array([line.level for line in sure])

    def belongs(line: Line) -> bool:
        height = line.letters.bottom - line.letters.top
        width = line.letters.right - line.letters.left
        near = line.right > left - 4 * size and line.left < right + 4 * size
        near &= bool(np.abs(levels - line.level).min() < 12 * size)
        shaped = (width > 0.15 * height) & (height < 5 * size)
        plausible = shaped.mean() > 0.6 and line.standing().mean() >= 0.45
        return near and plausible and not _at_edge(sheet, line)

    return [line for line in lines if _is_text(line) or belongs(line)]


def _is_text(line: Line) -> bool:
    count, standing = len(line.letters.x), line.standing()
    covered = (line.letters.right - line.letters.left).sum() / (line.right - line.left)
    return count >= 6 and standing.mean() >= 0.5 and covered > 0.25


def _at_edge(sheet: Sheet, line: Line) -> bool:
    corners = [[line.left, line.right], [line.letters.top.min(), line.letters.bottom.max()], [1, 1]]
    start, end = (sheet.to_scan @ corners).T
    room = 0.5 * line.size * np.abs(sheet.to_scan.diagonal())
    return bool((start < room).any() or (end > sheet.scan_size - room).any())
