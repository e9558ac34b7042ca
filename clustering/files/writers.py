"""Writing a page's text in any of the formats."""

from pathlib import Path

from PIL import Image

from clustering.files import boxes, lines, transcripts
from clustering.files.layout import PageLayout
from clustering.files.outputs import NOT_GLYPHS
from clustering.files.pages import read_page
from clustering.files.scans import Scan

FORMATS = ("txt", "page", "alto", "box", "lines")
WITH_PICTURES = ("box", "lines")


def write_page(folder: Path, format: str, layout: PageLayout, root: Path, scan: Scan) -> None:
    """Write the files named for `scan.stem`. Only those WITH_PICTURES read the scan."""
    if format == "txt":
        transcripts.write(folder / f"{scan.stem}.txt", layout)
    elif format == "page":
        from clustering.files import page_xml

        page_xml.write(folder / f"{scan.stem}.xml", layout, scan.path)
    elif format == "alto":
        from clustering.files import alto

        alto.write(folder / f"{scan.stem}.xml", layout, scan.path, scan.number or 1)
    elif format == "box":
        # Tesseract trains on a box file beside its image, and reads neither PDF nor EXIF.
        boxes.write(folder / f"{scan.stem}.box", layout)
        dpi = {"dpi": (scan.dpi, scan.dpi / scan.aspect)} if scan.dpi else {}
        picture = Image.fromarray(read_page(root, scan))
        picture.save(folder / f"{scan.stem}.png", None, compress_level=lines.COMPRESSION, **dpi)
    elif format == "lines":
        lines.write(folder, layout, scan, read_page(root, scan))
    else:
        raise ValueError(f"the formats are {', '.join(FORMATS)}, not {format}")
    if format in WITH_PICTURES:
        (folder / NOT_GLYPHS).touch()
