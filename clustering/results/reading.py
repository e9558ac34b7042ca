"""Reading a run folder, together with a person's corrections."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from clustering.errors import InputError
from clustering.files.labels import read_rows
from clustering.files.matching import assign_rows
from clustering.files.outputs import digest
from clustering.naming.given import mark_dropped, read_names
from clustering.naming.names import Names, Origin
from clustering.naming.plausibility import look_random
from clustering.results.archive import TABLE, read_archive
from clustering.results.run import Run


def read_run(folder: Path, labels: Path | None = None) -> Run:
    """The run, under the names in `labels` or else in its result.csv if that was edited.

    A glyph of which nothing is known gets the commonest name of its cluster as a suggestion.
    """
    run, table_digest = read_archive(folder)
    names, notes = run.names, []
    if labels:
        given = read_names(labels, run.glyphs.names, run.root, run.keys, run.sets)
        if not given.is_checked and look_random(run.glyphs, given.names.classes):
            raise InputError(
                f"{labels}: no fit with the shapes in {folder}, so it seems to label another "
                "batch; give --labels for the batch that was last sorted there"
            )
        names, notes = given.names.over(names), given.notes
    elif (folder / TABLE).is_file() and digest(folder / TABLE) != table_digest:
        names = _edits(folder / TABLE, run).over(names)
    return replace(run, names=names.with_majorities(run.clusters), notes=notes)


def _edits(table: Path, run: Run) -> Names:
    """A changed row of result.csv is a decision, and a deleted row drops its glyph."""
    rows = assign_rows(table, list(read_rows(table)), run.glyphs.names, run.root, None).rows
    labels: list[str | None] = [None] * len(run.glyphs)
    for glyph, row in rows.items():
        if row.label != run.titles[run.clusters[glyph]]:
            labels[glyph] = row.label
    names = Names.of(labels, Origin.GLYPH)
    names.origins[np.array([label is not None for label in labels])] = Origin.GLYPH
    mark_dropped(names, ~np.isin(np.arange(len(names)), list(rows)))
    return names
