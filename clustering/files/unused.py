"""Finding text that someone typed for a page, but saved so that it is not read."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from clustering.files.finding import ENDINGS
from clustering.files.known import text_files, unparted_text
from clustering.files.scans import Scan, printable

TYPED = re.compile(r"([^.~].*?)(?:\.gt|\.txt)?\.(?:txt|rtf|odt|docx?)", re.IGNORECASE)


def unused_texts(root: Path, scans: Sequence[Scan], whole_folders: bool) -> Iterator[str]:
    """Lines for the user. Without `whole_folders`, the scans lie among unrelated files."""
    by_folder = defaultdict(list)
    for scan in scans:
        by_folder[scan.file(root).parent].append(scan)
        if scan.number == 1 and (text := unparted_text(root, scan)):
            yield (
                f"{printable(text.name)}: does not say where its pages end; put a form feed "
                f"there, or save each page's text as {scan.own_stem}.txt and so on"
            )
    for folder, own in by_folder.items():
        if names := sorted(_misnamed(root, folder, own, whole_folders)):
            more = f" and {len(names) - 1} more" * (len(names) > 1)
            yield (
                f"{printable(names[0])}{more}: not read; a page's text must be plain text under "
                f"its stem, such as {own[0].own_stem}.txt for {own[0].title}"
            )


def _misnamed(root: Path, folder: Path, scans: Sequence[Scan], is_whole: bool) -> Iterator[str]:
    files = os.listdir(folder)
    typed = {name: found[1].casefold() for name in files if (found := TYPED.fullmatch(name))}
    if not typed:
        return
    ours = {scan.file(root).stem.casefold() for scan in scans}
    images = {Path(name).stem.casefold() for name in files if Path(name).suffix.lower() in ENDINGS}
    read = {path.name.casefold() for scan in scans for path, _ in text_files(root, scan)}
    settled = (images - ours) | {stem for name, stem in typed.items() if name.casefold() in read}
    for name, stem in typed.items():
        starts = {stem, *(stem[: gap.start()] for gap in re.finditer(r"[\W_]", stem))}
        # A number tells a page's text from a readme or a licence.
        if stem not in settled and (starts & ours or (is_whole and re.search(r"\d", stem))):
            yield name
