"""Reading the lines of hOCR."""

from itertools import groupby
from pathlib import Path

from lxml import etree

from clustering.files.layout import Box, PageLayout, TextLine, check_page_size
from clustering.files.markup import Element
from clustering.files.scans import Scan
from clustering.files.text import read_text

LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"}
BLOCKS = {"ocr_carea", "ocrx_block"}


def pages_in(path: Path) -> dict[int, Element]:
    """An HTML file that is not hOCR has none."""
    if b"ocr_page" not in path.read_bytes():
        return {}
    # The HTML parser knows no entities but those of HTML, and opens no DTD.
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True)
    root = etree.fromstring(read_text(path).encode(), parser)
    return {} if root is None else dict(enumerate(_of_class(root, {"ocr_page"})))


def layout_of(page: Element, scan: Scan) -> PageLayout:
    if stated := _property(page, "bbox"):
        check_page_size((stated[2], stated[3]), (scan.width, scan.height))
    lines = [line for line in _of_class(page, LINES) if len(_of_class(line, LINES)) == 1]
    regions = [[_line(line) for line in run] for _, run in groupby(lines, _block_of)]
    return PageLayout(scan.width, scan.height, regions)


def _is(element: Element, classes: set[str]) -> bool:
    return not classes.isdisjoint(element.get("class", "").split())


def _of_class(top: Element, classes: set[str]) -> list[Element]:
    return [element for element in top.iter("*") if _is(element, classes)]


def _block_of(line: Element) -> Element:
    return next((above for above in line.iterancestors() if _is(above, BLOCKS)), line.getparent())


def _property(element: Element, name: str) -> list[float]:
    entries = (entry.split() for entry in element.get("title", "").split(";"))
    return next((list(map(float, entry[1:])) for entry in entries if entry[:1] == [name]), [])


def _line(line: Element) -> TextLine:
    edges = _property(line, "bbox")
    if len(edges) != 4:
        raise ValueError(f"line {line.sourceline}: a line of text has no bbox")
    box = Box(*map(round, edges))
    words = _of_class(line, {"ocrx_word", "ocr_word"})
    text = " ".join(map(_spelling, words)) if words else "".join(line.itertext())
    baseline = []
    if len(polynomial := _property(line, "baseline")) == 2:  # from the bottom left corner
        slope, offset = polynomial
        ends = box.left, box.right
        baseline = [(x, round(box.bottom + offset + slope * (x - box.left))) for x in ends]
    return TextLine(box, " ".join(text.split()), baseline=baseline)


def _spelling(word: Element) -> str:
    """Without the white space that stands between the elements of its characters."""
    return "".join(piece.strip() for piece in word.itertext())
