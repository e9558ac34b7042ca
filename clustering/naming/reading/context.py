"""Which symbol tends to follow which, counted in the book itself.

A history is the last three symbols in one integer, the latest in the lowest bits.
"""

import numpy as np

from clustering.jit import inner_kernel

ORDER = 3  # symbols of history
BITS = 20
SPACE, LINE_END, STRANGER, ANY = range(2**BITS - 4, 2**BITS)
START = LINE_END << BITS | SPACE
TRUST = 2.0  # the weight of the shorter history, for each different symbol seen after the longer
# A slot of the hash table: how often a history was followed by a symbol, or by ANY.
SLOT = np.dtype([("key", "i8"), ("count", "f4"), ("kinds", "f4")])


def count_sequences(text: np.ndarray, order: int = ORDER) -> np.ndarray:
    """The table that `surprise` reads, for histories of up to `order` symbols."""
    table = np.zeros(4 << ((order + 1) * len(text)).bit_length(), SLOT)
    _count(text.astype(np.int64), order, table)
    # Counted again in a table that is just large enough, and so stays in the processor's cache.
    table = np.zeros(2 << int(np.count_nonzero(table["key"])).bit_length(), SLOT)
    _count(text.astype(np.int64), order, table)
    return table


@inner_kernel
def followed_by(history: int, symbol: int) -> int:
    return (history << BITS | symbol) & ((1 << BITS * ORDER) - 1)


@inner_kernel
def surprise(table: np.ndarray, history: int, symbol: int, order: int) -> float:
    """Minus the logarithm of the symbol's chance, with Witten-Bell smoothing."""
    chance, seen = 0.01, 1.0
    for length in range(order + 1):
        context = table[_slot(table, _key(history, length, ANY))]
        if not context.count:
            break
        if seen:
            seen = table[_slot(table, _key(history, length, symbol))].count
        weight = TRUST * context.kinds
        chance = (seen + weight * chance) / (context.count + weight)
    return -np.log(chance)


@inner_kernel
def _count(text: np.ndarray, order: int, table: np.ndarray) -> None:
    history = START
    for symbol in text:
        for length in range(order + 1):
            is_new = table[_add(table, _key(history, length, symbol))].count == 1
            table[_add(table, _key(history, length, ANY))].kinds += is_new
        history = START if symbol == LINE_END else followed_by(history, symbol)


@inner_kernel
def _add(table: np.ndarray, key: int) -> int:
    slot = _slot(table, key)
    table[slot].key = key
    table[slot].count += 1
    return slot


@inner_kernel
def _key(history: int, length: int, symbol: int) -> int:
    mixer = 0x5851F42D4C957F2D
    key = ((history & ((1 << BITS * length) - 1)) * 4 + length + 1) * mixer
    return ((key ^ key >> 29) + symbol) * mixer | 1


@inner_kernel
def _slot(table: np.ndarray, key: int) -> int:
    """Where the key is, or the empty slot where it would go."""
    mask = len(table) - 1
    slot = key >> 36 & mask
    while table[slot].key and table[slot].key != key:
        slot = (slot + 1) & mask
    return slot
