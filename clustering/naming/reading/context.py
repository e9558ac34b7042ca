"""Which symbol tends to follow which, counted in the book itself.

A history is the last three symbols in one integer, the latest in the lowest bits.
"""

import numpy as np

from clustering.jit import inner_kernel

ORDER = 3  # symbols of history
BITS = 20
SPACE, LINE_END, STRANGER = 2**BITS - 1, 2**BITS - 2, 2**BITS - 3
START = LINE_END << BITS | SPACE
TRUST = 2.0  # the weight of the shorter history, for each different symbol seen after the longer


def count_sequences(text: np.ndarray, order: int = ORDER) -> np.ndarray:
    """A hash table that `surprise` reads, for histories of up to `order` symbols.

    Its columns count a symbol after a history, a history, and the different symbols after it.
    """
    table = np.zeros((1 << int(np.log2(min(len(text), 60_000) + 500) + 5), 3), np.float32)
    _count(text.astype(np.int64), order, table)
    return table


@inner_kernel
def followed_by(history: int, symbol: int) -> int:
    return (history << BITS | symbol) & (2 ** (BITS * ORDER) - 1)


@inner_kernel
def surprise(table: np.ndarray, history: int, symbol: int, order: int) -> float:
    """Minus the logarithm of the symbol's chance, with Witten-Bell smoothing."""
    chance = 0.01
    for length in range(order + 1):
        context, event = _slots(table, history, length, symbol)
        if not table[context, 1]:
            break
        weight = TRUST * table[context, 2]
        chance = (table[event, 0] + weight * chance) / (table[context, 1] + weight)
    return -np.log(chance)


@inner_kernel
def _count(text: np.ndarray, order: int, table: np.ndarray) -> None:
    history = START
    for symbol in text:
        for length in range(order + 1):
            context, event = _slots(table, history, length, symbol)
            table[context, 2] += table[event, 0] == 0
            table[context, 1] += 1
            table[event, 0] += 1
        history = START if symbol == LINE_END else followed_by(history, symbol)


@inner_kernel
def _slots(table: np.ndarray, history: int, length: int, symbol: int) -> tuple[int, int]:
    mixer, mask = 0x5851F42D4C957F2D, len(table) - 1
    context = ((history & ((1 << BITS * length) - 1)) * 4 + length + 1) * mixer
    context = (context ^ context >> 29) * mixer
    return context >> 36 & mask, ((context + symbol + 1) * mixer) >> 36 & mask
