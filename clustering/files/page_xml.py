"""PAGE XML: any version is read, and that of 2019 is written."""

from collections.abc import Iterator, Sequence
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
from clustering.files.markup import (
    Element,
    add,
    box_around,
    corners,
    read_points,
    spell_points,
    write_xml,
)
from clustering.files.scans import Scan

ROOT = "PcGts"
NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
# The schema demands a date. With a fixed one, the same reading gives the same file.
NO_DATE = "1970-01-01T00:00:00Z"


def layout_of(page: Element, scan: Scan) -> PageLayout:
    stated = float(page.get("imageWidth", 0)), float(page.get("imageHeight", 0))
    check_page_size(stated, (scan.width, scan.height))
    order = page.iterfind("{*}ReadingOrder")
    ranks = {name: rank for rank, name in enumerate(n for top in order for n in _listed(top))}

    def rank(region: Element) -> int:
        names = (each.get("id") for each in (region, *region.iterancestors()))
        return next((ranks[name] for name in names if name in ranks), len(ranks))

    holders = dict.fromkeys(line.getparent() for line in page.iter("{*}TextLine"))
    regions = [
        [_line(line) for line in _in_order(region.findall("{*}TextLine"))]
        for region in sorted(holders, key=rank)
    ]
    return PageLayout(scan.width, scan.height, regions)


def write(path: Path, layout: PageLayout, image_name: str) -> None:
    root = etree.Element(f"{{{NAMESPACE}}}{ROOT}", nsmap={None: NAMESPACE})
    metadata = add(root, "Metadata")
    for tag, text in (("Creator", "glyphtune"), ("Created", NO_DATE), ("LastChange", NO_DATE)):
        add(metadata, tag, text)
    page = add(
        root, "Page", imageFilename=image_name, imageWidth=layout.width, imageHeight=layout.height
    )
    regions = [lines for lines in layout.regions if lines]
    if regions:
        order = add(add(page, "ReadingOrder"), "OrderedGroup", id="order")
    for index, lines in enumerate(regions):
        box = box_around([point for line in lines for point in (*line.outline, *corners(line.box))])
        region = _add_part(page, "TextRegion", f"r{index + 1}", corners(box), layout)
        add(order, "RegionRefIndexed", index=index, regionRef=region.get("id"))
        for number, line in enumerate(lines, 1):
            _add_line(region, f"r{index + 1}l{number}", line, layout)
        _add_text(region, "\n".join(line.text for line in lines))
    write_xml(path, root)


def _in_order(elements: Sequence[Element]) -> list[Element]:
    return sorted(elements, key=lambda element: int(element.get("index", 0)))


def _listed(group: Element) -> Iterator[str]:
    """The regions of a reading order, whose groups may be nested."""
    for member in _in_order(group.findall("{*}*")):
        if name := member.get("regionRef"):
            yield name
        yield from _listed(member)


def _line(line: Element) -> TextLine:
    words = line.findall("{*}Word")
    text = _text(line)[0] or " ".join(_text(word)[0] for word in words)
    glyphs = [[_glyph(glyph) for glyph in word.iterfind("{*}Glyph")] for word in words]
    outline, known = _outline(line), [word for word in glyphs if word]
    text = " ".join(text.split()) or " ".join(map(text_of, known))
    return TextLine(box_around(outline), text, known, outline, _points(line.find("{*}Baseline")))


def _glyph(glyph: Element) -> TextGlyph:
    return TextGlyph(box_around(_outline(glyph)), *_text(glyph))


def _outline(element: Element) -> list[tuple[int, int]]:
    if points := _points(element.find("{*}Coords")):
        return points
    raise ValueError(f"line {element.sourceline}: {element.get('id')} has no coordinates")


def _points(element: Element | None) -> list[tuple[int, int]]:
    if element is None:
        return []
    # Before 2013, each point was an element.
    older = (f"{point.get('x')},{point.get('y')}" for point in element.iterfind("{*}Point"))
    return read_points(element.get("points") or " ".join(older))


def _text(element: Element) -> tuple[str, float]:
    """The preferred reading, and its confidence."""
    for reading in _in_order(element.findall("{*}TextEquiv")):
        text = reading.findtext("{*}Unicode") or reading.findtext("{*}PlainText") or ""
        return text.strip(), float(reading.get("conf", 1))
    return "", 1.0


def _add_line(region: Element, name: str, line: TextLine, layout: PageLayout) -> None:
    element = _add_part(region, "TextLine", name, line.outline or corners(line.box), layout)
    if len(line.baseline) > 1:
        add(element, "Baseline", points=spell_points(line.baseline, layout))
    for number, glyphs in enumerate(line.words, 1):
        box = Box.around(glyph.box for glyph in glyphs)
        word = _add_part(element, "Word", f"{name}w{number}", corners(box), layout)
        for place, glyph in enumerate(glyphs, 1):
            part = _add_part(word, "Glyph", f"{name}w{number}g{place}", corners(glyph.box), layout)
            _add_text(part, glyph.text or UNNAMED, [glyph])
        _add_text(word, text_of(glyphs), glyphs)
    _add_text(element, line.text, [glyph for word in line.words for glyph in word])


def _add_part(
    parent: Element, tag: str, name: str, outline: Sequence[tuple[int, int]], layout: PageLayout
) -> Element:
    part = add(parent, tag, id=name)
    add(part, "Coords", points=spell_points(outline, layout))
    return part


def _add_text(parent: Element, text: str, glyphs: Sequence[TextGlyph] = ()) -> None:
    confidence = {"conf": f"{confidence_of(glyphs):.3f}"} if glyphs else {}
    add(add(parent, "TextEquiv", None, **confidence), "Unicode", text)
