"""ALTO: any version is read, and 4.4 is written.

An ALTO glyph holds one character, so a longer name is several glyphs with one box.
"""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from lxml import etree

from clustering.files.layout import (
    UNNAMED,
    Box,
    PageLayout,
    TextGlyph,
    TextLine,
    check_page_size,
    confidence_of,
    text_of,
)
from clustering.files.markup import Element, add, box_around, read_points, spell_points, write_xml
from clustering.files.scans import Scan

ROOT = "alto"
NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
PER_INCH = {"mm10": 254, "inch1200": 1200}
SAME_SHAPE = 0.02  # how far the proportions of a measured page may be from those of its scan

Scale = tuple[float, float]  # pixels for each unit, across and down


def layout_of(page: Element, scan: Scan) -> PageLayout:
    scale = _scale(page, scan)
    regions = [
        [_line(line, scale) for line in block.iterfind("{*}TextLine")]
        for block in _in_reading_order(page)
    ]
    return PageLayout(scan.width, scan.height, [lines for lines in regions if lines])


def write(path: Path, layout: PageLayout, image_name: str, page_number: int = 1) -> None:
    root = etree.Element(f"{{{NAMESPACE}}}{ROOT}", SCHEMAVERSION="4.4", nsmap={None: NAMESPACE})
    description = add(root, "Description")
    add(description, "MeasurementUnit", "pixel")
    add(add(description, "sourceImageInformation"), "fileName", image_name)
    size = {"WIDTH": layout.width, "HEIGHT": layout.height}
    page = add(add(root, "Layout"), "Page", None, ID="page", PHYSICAL_IMG_NR=page_number, **size)
    space = _add_part(page, "PrintSpace", Box(0, 0, layout.width, layout.height))
    for index, lines in enumerate(filter(None, layout.regions), 1):
        box = Box.around(line.box for line in lines)
        block = _add_part(space, "TextBlock", box, ID=f"r{index}")
        for number, line in enumerate(lines, 1):
            _add_line(block, f"r{index}l{number}", line, layout)
    write_xml(path, root)


def _scale(page: Element, scan: Scan) -> Scale:
    unit = page.getroottree().findtext("{*}Description/{*}MeasurementUnit", "pixel").strip()
    width, height = float(page.get("WIDTH", 0)), float(page.get("HEIGHT", 0))
    if unit == "pixel":
        check_page_size((width, height), (scan.width, scan.height))
        return 1, 1
    if unit not in PER_INCH:
        raise ValueError(f"its unit is {unit!r}, but ALTO's are pixel, mm10 and inch1200")
    if not (width and height):
        if not scan.dpi:
            raise ValueError(f"measures in {unit}, but states no page size, and the scan no dpi")
        return scan.dpi / PER_INCH[unit], scan.dpi / scan.aspect / PER_INCH[unit]
    across, down = scan.width / width, scan.height / height
    if abs(down * scan.aspect / across - 1) > SAME_SHAPE:
        raise ValueError(
            f"its coordinates are for a page of {width:g} x {height:g} {unit}, but the scan of "
            f"{scan.width} x {scan.height} pixels has another shape"
        )
    return across, down


def _in_reading_order(page: Element) -> list[Element]:
    references = page.getroottree().iterfind("{*}ReadingOrder//{*}ElementRef")
    names = (name for reference in references for name in reference.get("REF", "").split())
    ranks = {name: rank for rank, name in enumerate(names)}
    blocks = page.iter("{*}TextBlock")
    return sorted(blocks, key=lambda block: ranks.get(block.get("ID"), len(ranks)))


def _line(line: Element, scale: Scale) -> TextLine:
    strings = line.findall("{*}String")
    text = " ".join(string.get("CONTENT", "") for string in strings)
    text += "".join(hyphen.get("CONTENT", "-") for hyphen in line.iterfind("{*}HYP"))
    words = [word for string in strings if (word := _word(string, scale))]
    box = _box(line, scale)
    baseline = read_points(stated := line.get("BASELINE", ""), scale)
    if stated.strip() and not baseline:  # before ALTO 4.2 it was a height
        baseline = [(x, round(float(stated) * scale[1])) for x in (box.left, box.right)]
    return TextLine(box, " ".join(text.split()), words, _outline(line, scale), baseline)


def _word(string: Element, scale: Scale) -> list[TextGlyph]:
    word = []
    for box, run in groupby(string.iterfind("{*}Glyph"), lambda glyph: _box(glyph, scale)):
        parts = list(run)
        text = "".join(part.get("CONTENT", "") for part in parts)
        if not text.isspace():
            word.append(TextGlyph(box, text, float(parts[0].get("GC", string.get("WC", 1)))))
    return word


def _outline(element: Element, scale: Scale) -> list[tuple[int, int]]:
    polygon = element.find("{*}Shape/{*}Polygon")
    return [] if polygon is None else read_points(polygon.get("POINTS", ""), scale)


def _box(element: Element, scale: Scale) -> Box:
    measures = [element.get(name) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")]
    if all(measures):
        x, y, width, height = map(float, measures)
        edges = zip((x, y, x + width, y + height), scale * 2, strict=True)
        return Box(*(round(edge * factor) for edge, factor in edges))
    if outline := _outline(element, scale):
        return box_around(outline)
    if strings := element.findall("{*}String"):
        return Box.around(_box(string, scale) for string in strings)
    raise ValueError(f"line {element.sourceline}: {etree.QName(element).localname} has no place")


def _add_line(block: Element, name: str, line: TextLine, layout: PageLayout) -> None:
    element = _add_part(block, "TextLine", line.box, ID=name)
    if len(line.baseline) > 1:
        element.set("BASELINE", spell_points(line.baseline, layout))
    if line.outline:
        add(add(element, "Shape"), "Polygon", POINTS=spell_points(line.outline, layout))
    if not line.words:
        _add_part(element, "String", line.box, CONTENT=line.text)
    for number, word in enumerate(line.words, 1):
        if number > 1:
            add(element, "SP")
        _add_word(element, f"{name}w{number}", word)


def _add_word(line: Element, name: str, word: Sequence[TextGlyph]) -> None:
    box, confidence = Box.around(glyph.box for glyph in word), f"{confidence_of(word):.3f}"
    string = _add_part(line, "String", box, ID=name, CONTENT=text_of(word), WC=confidence)
    for glyph in word:
        for character in glyph.text or UNNAMED:
            _add_part(string, "Glyph", glyph.box, CONTENT=character, GC=f"{glyph.confidence:.3f}")


def _add_part(parent: Element, tag: str, box: Box, **attributes: object) -> Element:
    left, top, right, bottom = box
    place = {"HPOS": left, "VPOS": top, "WIDTH": right - left, "HEIGHT": bottom - top}
    return add(parent, tag, None, **attributes, **place)
