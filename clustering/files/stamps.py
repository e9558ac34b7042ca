"""Numbers by which a glyph is recognised in another run, or in a labels file."""

import zlib
from collections.abc import Sequence

import numpy as np

from clustering.files.scans import Scan
from clustering.glyphs import NOWHERE, Glyphs

NAME_BITS = 16
MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, with evenly spread bits


def stamps_of(glyphs: Glyphs) -> np.ndarray:
    """A uint32 for each glyph: a hash of its box if it is on a page, and else of its picture.

    A box stays the same when its page is cut again with slightly other greys.
    """
    stamps = box_stamps(glyphs.places["box"])
    alone = np.flatnonzero(glyphs.places["page"] == NOWHERE)
    stamps[alone] = picture_stamps(glyphs, alone)
    return stamps


def box_stamps(boxes: np.ndarray) -> np.ndarray:
    mixed = np.zeros(len(boxes), np.uint64)
    for side in boxes.T:
        mixed = (mixed + side.astype(np.uint64)) * MIXER
        mixed ^= mixed >> 29
    return (mixed >> 32).astype(np.uint32)


def picture_stamps(glyphs: Glyphs, chosen: np.ndarray) -> np.ndarray:
    pixels = glyphs.pixels.data
    spans = np.column_stack([glyphs.starts[chosen], glyphs.starts[chosen + 1]]).tolist()
    widths = glyphs.shapes[chosen, 1].tolist()
    pictures = (pixels[start:end] for start, end in spans)
    return np.fromiter(map(zlib.crc32, pictures, widths), np.uint32, len(chosen))


def keys_of(glyphs: Glyphs, scans: Sequence[Scan]) -> np.ndarray:
    """A 48-bit uint64 for each glyph: its stamp, and a hash of the name of its file or page."""
    pages = glyphs.places["page"]
    # The last entry is for NOWHERE, which is -1.
    hashes = np.array([*(_name_hash(scan.title) for scan in scans), 0], np.uint64)[pages]
    alone = np.flatnonzero(pages == NOWHERE)
    hashes[alone] = [_name_hash(glyphs.names[index]) for index in alone.tolist()]
    return stamps_of(glyphs).astype(np.uint64) << NAME_BITS | hashes


def stamps_in(keys: np.ndarray) -> np.ndarray:
    return (keys >> NAME_BITS).astype(np.uint32)


def group_keys(keys: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A key for each group number, which any change of its members alters. Group -1 is none."""
    sums = np.zeros(groups.max(initial=-1) + 2, np.uint64)
    np.add.at(sums, groups, keys * keys * MIXER)
    return sums[:-1] >> NAME_BITS


def positions(wanted: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Where each of `wanted` stands in `keys`, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    order = np.argsort(keys, kind="stable")
    found = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    return np.where(keys[found] == wanted, found, -1)


def _name_hash(name: str) -> int:
    """Without the folders, which change when a list gains a file from elsewhere."""
    return zlib.crc32(name.rpartition("/")[2].encode()) % 2**NAME_BITS
