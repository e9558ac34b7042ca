"""The comparison sheet: the original, then a row for each K with the methods side by side."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

BOX = 480  # the longer side of a thumbnail
MARGIN, CAPTION_HEIGHT, SWATCH_HEIGHT, CHECK = 16, 24, 14, 8


class Panel(NamedTuple):
    caption: str
    thumbnail: Image.Image
    palette: np.ndarray | None = None


def thumbnail(image: Image.Image) -> Image.Image:
    """The picture fitted to a panel, over a checkerboard where it is transparent."""
    scale = BOX / max(image.size)
    width, height = (max(round(side * scale), 1) for side in image.size)
    # Picking 2 x 2 samples a pixel is smooth enough, and needs no full-size copy in RGB.
    small = image.resize((2 * width, 2 * height), Image.Resampling.NEAREST)
    if not image.has_transparency_data:
        return small.convert("RGB").reduce(2)
    rows, columns = np.indices((height, width)) // CHECK
    board = Image.fromarray(np.where((rows + columns) % 2, 204, 255).astype(np.uint8))
    return Image.alpha_composite(board.convert("RGBA"), small.convert("RGBA").reduce(2))


def comparison_sheet(original: Panel, rows: Sequence[Sequence[Panel]]) -> Image.Image:
    cell_width = BOX + MARGIN
    cell_height = CAPTION_HEIGHT + original.thumbnail.height + SWATCH_HEIGHT + MARGIN
    size = (MARGIN + cell_width * len(rows[0]), MARGIN + cell_height * (1 + len(rows)))
    sheet = Image.new("RGB", size, "white")
    for row, panels in enumerate([[original], *rows]):
        indent = (sheet.width - cell_width * len(panels) + MARGIN) // 2
        for column, panel in enumerate(panels):
            _draw(sheet, panel, indent + column * cell_width, MARGIN + row * cell_height)
    return sheet


def _draw(sheet: Image.Image, panel: Panel, left: int, top: int) -> None:
    font = ImageFont.load_default(16)
    indent = (BOX - font.getlength(panel.caption)) // 2
    ImageDraw.Draw(sheet).text((left + indent, top), panel.caption, "black", font)
    width, height = panel.thumbnail.size
    left, top = left + (BOX - width) // 2, top + CAPTION_HEIGHT
    sheet.paste(panel.thumbnail, (left, top))
    if panel.palette is not None:
        swatches = Image.fromarray(panel.palette[None])
        swatches = swatches.resize((width, SWATCH_HEIGHT - 2), Image.Resampling.NEAREST)
        sheet.paste(swatches, (left, top + height + 2))
