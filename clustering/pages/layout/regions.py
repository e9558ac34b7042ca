"""How lines form blocks, and in what order those are read."""

import numpy as np

from clustering.pages.layout.baselines import Line


def in_reading_order(lines: list[Line]) -> list[Line]:
    """The lines with their regions: down each column, and the columns from left to right."""
    if not lines:
        return []
    blocks = _blocks(lines)
    boxes = np.array([_extent(block) for block in blocks])
    order = _ordered(boxes, np.arange(len(blocks)))
    return [line._replace(region=n) for n, i in enumerate(order) for line in blocks[i]]


def without_overlaps(lines: list[Line]) -> list[Line]:
    """Leaves out rows that are parts of a line: its quotation marks, or the tops of characters."""
    if not lines:
        return []
    left, top, right, bottom = np.array([line.box for line in lines]).T
    x, y = (left + right) / 2, (top + bottom) / 2
    count = np.array([len(line.letters.x) for line in lines])
    covered = np.zeros(len(lines), bool)
    for i, line in enumerate(lines):
        rise = (line.baseline(x) - y) / line.size
        inside = (count < count[i]) & (x > left[i]) & (x < right[i]) & (rise > -0.2) & (rise < 1.45)
        quotes = (count <= 2) & (bottom - top < 0.9 * line.size) & (rise > 0.8) & (rise < 1.7)
        covered |= inside | (quotes & (right > left[i] - line.size) & (left < right[i] + line.size))
    return [line for line, hidden in zip(lines, covered, strict=True) if not hidden]


def _extent(block: list[Line]) -> tuple[float, float, float, float]:
    left, right = min(line.left for line in block), max(line.right for line in block)
    return left, block[0].level - block[0].size, right, block[-1].level


def _blocks(lines: list[Line]) -> list[list[Line]]:
    """Stacks of lines. One ends at a wide space, and where columns begin or end."""
    lines = sorted(lines, key=lambda line: line.level)
    left, right, y, size = np.array([(a.left, a.right, a.level, a.size) for a in lines]).T
    above = np.full(len(lines), -1)
    for i in range(len(lines)):
        over = np.flatnonzero((left[:i] < right[i]) & (right[:i] > left[i]))
        if len(over) and y[i] - y[over[-1]] < 6 * size[i]:
            last = over[-1]
            abreast = (y[last] - y[over] < 1.5 * size[i]) & (
                (left[over] > right[last]) | (right[over] < left[last])
            )
            above[i] = -1 if abreast.any() else last
    followers = np.bincount(above + 1, minlength=len(lines) + 1)[1:]
    blocks: list[list[Line]] = []
    block_of: list[int] = []
    for line, last in zip(lines, above, strict=True):
        if last >= 0 and followers[last] == 1:
            block_of.append(block_of[last])
        else:
            block_of.append(len(blocks))
            blocks.append([])
        blocks[block_of[-1]].append(line)
    return blocks


def _ordered(boxes: np.ndarray, chosen: np.ndarray) -> list[int]:
    """Cuts the page between columns where it can, and else under its topmost part."""
    order: list[int] = []
    waiting = [chosen]
    while waiting:
        some = waiting.pop()
        if len(some) == 1:
            order.append(int(some[0]))
            continue
        parts = _parts(boxes, some, 0)
        if len(parts) == 1:
            parts = _bands(boxes, some)
        if len(parts) == 1:
            some = some[np.argsort(boxes[some, 1])]
            parts = [some[:1], some[1:]]
        waiting += parts[::-1]
    return order


def _bands(boxes: np.ndarray, some: np.ndarray) -> list[np.ndarray]:
    """Parts from top to bottom. Columns that happen to break at one height stay together."""
    first, *rest = _parts(boxes, some, 1)
    bands = [first]
    for part in rest:
        both = np.concatenate([bands[-1], part])
        if len(_parts(boxes, bands[-1], 0)) > 1 and len(_parts(boxes, both, 0)) > 1:
            bands[-1] = both
        else:
            bands.append(part)
    return bands


def _parts(boxes: np.ndarray, some: np.ndarray, axis: int) -> list[np.ndarray]:
    some = some[np.argsort(boxes[some, axis])]
    start, end = boxes[some, axis], boxes[some, axis + 2]
    slack = 0.04 * (end - start) if axis == 0 else 0  # a leaning column overlaps its neighbour
    reached = np.maximum.accumulate(end - slack)
    cuts = np.flatnonzero((start + slack)[1:] >= reached[:-1]) + 1
    # A page number over a column's edge lies within that slack, but is not beside the column.
    middle = (start + end) / 2
    beside = [i for i in cuts if middle[i:].min() >= end[:i].max() and middle[:i].max() <= start[i]]
    return np.split(some, beside)
