"""One run of glyphsort on pages that it has to cut."""

import tempfile
from pathlib import Path

from clustering.books.cutting import cut_book
from clustering.books.decided import Decided
from clustering.books.folder import BookFolder
from clustering.books.work import Work
from clustering.methods.params import Params
from clustering.naming.reading.settings import ReadingSettings
from clustering.results.run import Run
from clustering.results.sort import sort
from clustering.results.sorting import Sorting


def sort_pages(
    path: Path,
    params: Params,
    out: Path,
    work: Work,
    *,
    labels: Path | None = None,
    like: tuple[Path, Run] | None = None,
    skip_unreadable: bool = False,
) -> Sorting:
    """`like` is the folder of an earlier run, and that run with its corrections."""
    settings, earlier = ReadingSettings.of(params.reading), like[1] if like else None
    # Glyphs that came as images have another scale and no baseline, so they are only matched.
    earlier_book = BookFolder.of_run(like[0]) if like else None
    examples = None
    if earlier and earlier_book and earlier_book.index().carries_cut_glyphs:
        examples = earlier.examples()
    beside = next(folder for folder in (out, *out.absolute().parents) if folder.is_dir())
    with tempfile.TemporaryDirectory(prefix=".cutting-", dir=beside) as temporary:
        folder = BookFolder(Path(temporary))
        book = cut_book(
            path,
            folder,
            settings,
            work,
            earlier=(examples.glyphs, examples.names) if examples else None,
            decided=Decided.read(labels) if labels else None,
            carries_cut_glyphs=not earlier or examples is not None,
            skip_unreadable=skip_unreadable,
        )
        return sort(
            book.source,
            params,
            out,
            labels=labels,
            like=earlier,
            suggested=book.names if book.names.origins.any() else None,
            notes=book.notes,
            attachments=folder.attachments(),
        )
