"""Loading the glyphs of an input, each with its place on the line."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from clustering.files.sources import Source, load_glyphs
from clustering.pages.box_lines import on_lines


def load_source(
    path: Path, *, skip_unreadable: bool = False, meanwhile: Callable[[], object] | None = None
) -> Source:
    """As `load_glyphs`, and glyphs that were cut from a page get their line and baseline."""
    source = load_glyphs(path, skip_unreadable=skip_unreadable, meanwhile=meanwhile)
    return replace(source, glyphs=on_lines(source.glyphs))
