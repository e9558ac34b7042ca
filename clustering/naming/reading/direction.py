"""Between the order in which letters stand on a line and the order in which they are read."""

import unicodedata
from collections.abc import Sequence
from functools import cache


def reordering(tokens: Sequence[str]) -> list[int]:
    """The indices of a line's letters and spaces in the other order. It works both ways.

    The line runs as most of its letters do. Stretches that run the other way, as a number does in
    Hebrew, keep their own direction.
    """
    directions = [_direction(token) for token in tokens]
    order = list(range(len(tokens)))
    if -1 not in directions:
        return order
    main = -1 if runs_leftward(tokens) else 1
    start = None
    for at, direction in enumerate([*directions, main]):
        if direction == -main:
            start, end = at if start is None else start, at + 1
        elif direction == main and start is not None:
            order[start:end], start = order[start:end][::-1], None
    return order[::main]


def reordered(tokens: Sequence[str]) -> list[str]:
    return [tokens[at] for at in reordering(tokens)]


def runs_leftward(tokens: Sequence[str]) -> bool:
    return sum(_direction(token) for token in tokens if not token.isdigit()) < 0


@cache
def _direction(token: str) -> int:
    """1 for left to right, -1 for right to left, and 0 for what follows its neighbours."""
    kind = unicodedata.bidirectional(token[0]) if token else ""
    return -1 if kind in ("R", "AL") else int(kind in ("L", "EN", "AN"))
