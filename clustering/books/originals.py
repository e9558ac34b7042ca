"""A run's scans and their transcriptions, which may have moved or changed since it was made."""

from contextlib import suppress
from pathlib import Path

from clustering.errors import InputError
from clustering.files.known import LAYOUT_FOLDERS, known_text
from clustering.files.outputs import read_record
from clustering.files.scans import Scan
from clustering.pages.page import CutPage, tidy
from clustering.results.run import Run


def check_out(run: Run, out: Path) -> None:
    """Refuse a folder whose files describe the scans. Moved scans are known by their names."""
    files, written = {scan.file(run.root) for scan in run.scans}, read_record(out)
    folders = {file.parent for file in files}
    read_from = {(folder / name).resolve() for folder in folders for name in ("", *LAYOUT_FOLDERS)}
    if out.resolve() in read_from or any(
        file.name not in written and not file.exists() and (out / file.name).exists()
        for file in files
    ):
        raise InputError(
            f"{out}: beside the scans, it would be taken for typed text; give another --out"
        )


def check_scans(run: Run, format: str) -> None:
    for scan in run.scans:
        if not (file := scan.file(run.root)).exists():
            raise InputError(
                f"{file}: is no longer there, and --format {format} needs the scans; put them "
                "back, or run glyphsort on them where they are now"
            )


def is_retyped(root: Path, scan: Scan, page: CutPage) -> bool:
    """Whether the scan now has a transcription that the run has not seen."""
    with suppress(InputError):  # glyphsort reports it
        text, _ = known_text(root, scan)
        return text is not None and tidy(text) != page.text
    return False
