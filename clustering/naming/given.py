"""The names that come with an input: in its box files, or in a labels file."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clustering.files.labels import Row, read_rows, starts_like_old_download
from clustering.files.matching import assign_rows
from clustering.files.sources import Source
from clustering.files.stamps import group_keys, positions, stamps_in
from clustering.glyphs import NOWHERE
from clustering.naming.names import GENERATED_TITLE, Mark, Names, Origin
from clustering.scores import UNLABELLED

# The words of a download's column Source. download.js writes them.
DECISIONS = {"cluster": Origin.CLUSTER, "glyph": Origin.GLYPH}
MARKS = {mark.name.lower().replace("_", " "): mark for mark in Mark if mark}
SUGGESTED = "suggested: "

SHEET = 100  # an input of more boxes than this is not all one letter
# An old download has no row for a dropped glyph. It is known by rows for this share of the glyphs:
WITH_TITLES, WITHOUT_TITLES = 0.5, 0.9


class Given(NamedTuple):
    names: Names
    notes: list[str]  # about rows that were not used
    is_checked: bool  # the file says which images it belongs to


def box_names(source: Source) -> Names:
    """The labels of `source`, except on pages where one placeholder stands in every box."""
    names = Names.of(source.labels, Origin.LABEL)
    pages = source.glyphs.places["page"]
    boxes = np.flatnonzero((pages != NOWHERE) & (names.codes != UNLABELLED))
    pairs, counts = np.unique(
        pages[boxes].astype(np.int64) << 32 | names.codes[boxes], return_counts=True
    )
    owners, codes = np.divmod(pairs, 1 << 32)
    throughout = (np.bincount(owners)[owners] == 1) & (counts > 1)
    is_letter = np.array([text.isalnum() for text in names.texts], bool)[codes]
    is_everywhere = len(names.texts) == 1 and len(boxes) > SHEET
    void = owners[throughout & (~is_letter | is_everywhere)]
    return names.take(np.where(np.isin(pages, void), -1, np.arange(len(names))))


def read_names(
    path: Path,
    files: Sequence[str],
    root: Path = Path(),
    keys: np.ndarray | None = None,
    sets: np.ndarray | None = None,
) -> Given:
    """What a labels file says of the glyphs that `files` names relative to `root`.

    `keys` are the glyphs' keys. `sets` numbers those that one row of a download stands for.
    """
    rows = list(read_rows(path))
    set_rows = [row for row in rows if row.is_set]
    stamps = None if keys is None else stamps_in(keys)
    own = assign_rows(path, [row for row in rows if not row.is_set], files, root, stamps)
    used = [*own.rows.values(), *set_rows]
    is_checked = any(row.check is not None for row in used)
    has_sources = is_checked or any(
        row.source in (*DECISIONS, *MARKS) or row.source.startswith(SUGGESTED) for row in used
    )
    has_titles = any(GENERATED_TITLE.fullmatch(row.label) for row in used)

    row_of = np.full(len(files), -1)
    if set_rows and keys is not None and sets is not None:
        checks = np.array([row.check for row in set_rows], np.uint64)
        row_of = np.append(positions(group_keys(keys, sets), checks), -1)[sets]
    stale = len(set_rows) - len(np.unique(row_of[row_of >= 0]))
    row_of[row_of >= 0] += len(own.rows)
    row_of[list(own.rows)] = np.arange(len(own.rows))

    by_hand = Origin.GLYPH if has_sources or has_titles else Origin.LABEL
    names = _names_in(used if has_sources else [row._replace(source="") for row in used], by_hand)
    names = names.take(row_of)
    notes = [
        f"{path.name}: {len(unused)} of its rows {why}, such as {unused[0].file}"
        for unused, why in (
            ([row for row in own.foreign if row.label], "are about other images"),
            (own.changed, "are about images that have changed since"),
        )
        if unused
    ]
    if stale:
        notes.append(
            f"{path.name}: {stale} of its rows stand for sets that only their own run knows"
        )
    least = WITH_TITLES if has_titles else WITHOUT_TITLES
    is_old = not has_sources and (has_titles or starts_like_old_download(path))
    if is_old and least * len(files) <= len(own.rows) < len(files):
        mark_dropped(names, row_of < 0)
        notes.append(f"{path.name}: {len(files) - len(own.rows)} glyphs without a row are dropped")
    return Given(names, notes, is_checked)


def decided_rows(path: Path) -> list[Row]:
    """The rows of a download that hold a person's decision about one glyph each."""
    rows = [row for row in read_rows(path) if row.check is not None and not row.is_set]
    return list(compress(rows, _names_in(rows, Origin.GLYPH).origins >= Origin.CLUSTER))


def mark_dropped(names: Names, chosen: np.ndarray) -> None:
    names.rows[chosen] = (UNLABELLED, Origin.GLYPH, Mark.DROPPED, 0)


def _names_in(rows: Sequence[Row], by_hand: Origin) -> Names:
    """`by_hand` is the origin of a label that its Source does not explain: someone typed it."""

    def origin(row: Row) -> Origin:
        if row.source == SUGGESTED + row.label:
            return Origin.SUGGESTION
        return Origin.LABEL if row.source == "label" else DECISIONS.get(row.source, by_hand)

    origins = np.array([origin(row) for row in rows], np.uint8)
    names = Names.of([row.label for row in rows], origins)
    names.confidences[origins == Origin.SUGGESTION] = 0.5
    for index in np.flatnonzero(names.codes == UNLABELLED).tolist():
        row = rows[index]
        if row.source in (*MARKS, *DECISIONS) or (row.source and not row.label):
            names.marks[index] = MARKS.get(row.source, Mark.NONE)
            names.origins[index] = DECISIONS.get(row.source, Origin.GLYPH)
    return names
