"""What stands beside a column: line numbers and notes are parted from it, list marks are not."""

import numpy as np

from clustering.pages.layout.blots import GRID, Letters
from clustering.pages.layout.gutters import WALL

LONG = 12  # letters of a row that shows where its column's edges are


def _table(letters: Letters, rows: list[np.ndarray]) -> np.ndarray:
    """For each row its left and right end, its y at these, and its length."""
    ends = [(row[0], row[-1], len(row)) for row in rows]
    first, last, count = np.array(ends).T
    return np.array(
        [letters.left[first], letters.right[last], letters.y[first], letters.y[last], count]
    )


def wall_off_margins(
    letters: Letters, rows: list[np.ndarray], gutters: np.ndarray, size: float
) -> list[np.ndarray]:
    """Parts what lies beyond the even edge of the rows around, and marks the cut in `gutters`.

    A line number may be nearer to its line than one word is to the next, so no gutter shows it.
    """
    left, right, y, _, count = _table(letters, rows)
    parted = []
    for i, row in enumerate(rows):
        column = (left < right[i]) & (right > left[i]) & (count >= LONG)
        around = column & (np.abs(y - y[i]) < 16 * size)
        cuts = []
        if count[i] >= LONG and around.sum() >= 6:
            starts, ends = letters.left[row[1:]], np.maximum.accumulate(letters.right[row[:-1]])
            for edges, own, outwards in ((left, left[i], -1), (right, right[i], 1)):
                edge = np.sort(edges[around])[around.sum() // 2]
                if (own - edge) * outwards < 0.7 * size:
                    continue
                even = np.abs(edges[around] - edge) < 0.3 * size
                inner, outer = (starts, ends) if outwards < 0 else (ends, starts)
                # Rows that stand out equally far may be a hanging indent, so they need a real gap.
                alone = (np.abs(edges - own) < 0.3 * size).sum() == 1
                fits = starts - ends > (0.12 if alone else 0.28) * size
                fits &= np.abs(inner - edge) < 0.35 * size
                fits &= (outer - edge) * outwards > 0.1 * size
                wider = (edges[column] - edge) * outwards > 0.7 * size
                if even.mean() >= 0.6 and wider.mean() < 0.3 and fits.any():
                    cut = int(fits.argmax())
                    cuts.append(cut + 1)
                    at, level = int(starts[cut] // GRID), int(letters.y[row[cut]] // GRID)
                    gutters[max(0, level - 4) : level + 5, at - 1 : at] = WALL
        parted += np.split(row, sorted(set(cuts)))
    return parted


def with_list_marks(letters: Letters, rows: list[np.ndarray], size: float) -> list[np.ndarray]:
    """Joins a footnote's or item's mark to its row. Unlike a note, it is inside the column."""
    left, right, first, last, count = _table(letters, rows)
    rows = list(rows)
    for i in np.flatnonzero(count <= 4):
        gap = left - right[i]
        text = (gap > 0) & (gap < 2.5 * size) & (np.abs(first - last[i]) < 0.8 * size)
        if text.any():
            j = text.argmax()
            over = (left < left[i] + size) & (right > left[j] + 4 * size)
            if over.sum() >= 3 and len(rows[j]) and right[i] - left[i] < 4 * size:
                rows[i], rows[j] = rows[i][:0], np.concatenate([rows[i], rows[j]])
    return [row for row in rows if len(row)]


def with_heads_parted(letters: Letters, rows: list[np.ndarray], size: float) -> list[np.ndarray]:
    """Parts the top and bottom rows at wide gaps: page number, title, signature and catchword."""
    y = _table(letters, rows)[2]
    if len(rows) < 8:
        return rows
    parted = []
    for row, outermost in zip(rows, (y == y.min()) | (y == y.max()), strict=True):
        gaps = letters.left[row[1:]] - letters.right[row[:-1]]
        wide = outermost and gaps > max(5 * size, 3 * np.median([0, *gaps]))
        parted += np.split(row, np.flatnonzero(wide) + 1)
    return parted
