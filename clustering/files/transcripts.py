"""A page as plain text. In the text of several pages, a form feed ends each."""

from pathlib import Path

from clustering.files.layout import PageLayout
from clustering.files.text import read_text


def pages_in(path: Path) -> list[str]:
    return read_text(path).rstrip("\n").removesuffix("\f").split("\f")


def write(path: Path, layout: PageLayout) -> None:
    """A line for each line, and an empty one between regions."""
    regions = ("".join(f"{line.text}\n" for line in lines) for lines in layout.regions if lines)
    path.write_text("\n".join(regions), encoding="utf-8", newline="\n")
