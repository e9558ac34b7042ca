"""What PAGE, ALTO and hOCR share: parsing that loads nothing, text that stays text, and points."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from clustering.files.layout import UNNAMED, Box, PageLayout

Element: TypeAlias = etree._Element
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read_xml(path: Path) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    try:
        root = etree.fromstring(path.read_bytes(), parser)
    except etree.XMLSyntaxError as error:
        raise ValueError(f"damaged XML: {error.msg}") from None
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and (declared.entities() or list(root.iter(etree.Entity))):
        raise ValueError("uses XML entities, which are never loaded; write their text out")
    return root


def write_xml(path: Path, root: Element) -> None:
    path.write_bytes(
        etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
    )


def add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    """Append an element in the namespace of `parent`. What XML cannot hold is marked."""
    values = {name: NOT_IN_XML.sub(UNNAMED, str(value)) for name, value in attributes.items()}
    child = etree.SubElement(parent, parent.tag[: parent.tag.find("}") + 1] + tag, values)
    if text is not None:
        child.text = NOT_IN_XML.sub(UNNAMED, text)
    return child


def read_points(text: str, scale: tuple[float, float] = (1, 1)) -> list[tuple[int, int]]:
    """From `x,y x,y` or `x y x y`."""
    numbers = [float(number) for number in text.replace(",", " ").split()]
    return [
        (round(x * scale[0]), round(y * scale[1]))
        for x, y in zip(numbers[::2], numbers[1::2], strict=False)
    ]


def spell_points(points: Sequence[tuple[int, int]], layout: PageLayout) -> str:
    """As `x,y x,y`, moved onto the page where they lie outside it."""
    return " ".join(
        f"{min(max(round(x), 0), layout.width)},{min(max(round(y), 0), layout.height)}"
        for x, y in points
    )


def corners(box: Box) -> list[tuple[int, int]]:
    left, top, right, bottom = box
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def box_around(points: Sequence[tuple[int, int]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))
