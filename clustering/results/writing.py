"""The files that glyphsort writes."""

from collections import Counter
from pathlib import Path

from clustering.files.labels import write_labels
from clustering.files.outputs import writing
from clustering.files.sources import Source
from clustering.results.memory import TABLE, Memory, write_memory
from clustering.results.page import render_page
from clustering.results.sorting import Sorting


def write_results(out: Path, sorting: Sorting, memory: Memory, source: Source) -> list[str]:
    """Replace the files in `out`, and return any lines that the user should read about that."""
    names = sorting.glyphs.names
    groups = [[names[i] for i in sorted(cluster.members.tolist())] for cluster in sorting.clusters]
    with writing(out, "glyphsort") as (stage, notes):
        (stage / "result.txt").write_text(_as_lines(groups), encoding="utf-8")
        write_labels(
            stage / TABLE,
            (
                (name, cluster.name)
                for cluster, group in zip(sorting.clusters, groups, strict=True)
                for name in group
            ),
        )
        (stage / "result.html").write_text(render_page(sorting), encoding="utf-8")
        write_memory(stage, memory, source)
    return notes


def _as_lines(groups: list[list[str]]) -> str:
    """Bare file names, except where that would make two alike."""
    bare = {name: name.rpartition("/")[2] for group in groups for name in group}
    uses = Counter(bare.values())
    return "".join(
        " ".join(bare[name] if uses[bare[name]] == 1 else name for name in group) + "\n"
        for group in groups
    )
