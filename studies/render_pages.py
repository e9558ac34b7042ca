"""Write made-up pages with box files: python studies/render_pages.py FOLDER

They widen the default study with other faces, and with pages that mix type sizes.
"""

import sys
from pathlib import Path

from PIL import Image

from search.demo import render

PAGES = [
    ("STIXGeneral", [18]),
    ("STIXGeneralItalic", [30]),
    ("STIXGeneralBol", [20, 40]),
    ("cmr10", [28, 36]),
    ("cmss10", [24]),
    ("cmtt10", [22, 44]),
    ("cmb10", [48]),
]
GLYPHS, COLUMNS, CELL = 1200, 40, 72


def write_page(stem: Path, face: str, sizes: list[int]) -> None:
    page = Image.new("L", (COLUMNS * CELL, GLYPHS // COLUMNS * CELL), "white")
    glyphs = [glyph for size in sizes for glyph in render(GLYPHS // len(sizes), size, size, face)]
    lines = []
    for place, (letter, image) in enumerate(glyphs):
        left, top = place % COLUMNS * CELL, place // COLUMNS * CELL
        page.paste(Image.fromarray(image), (left, top))
        height, width = image.shape
        bottom = page.height - top - height
        lines.append(f"{letter} {left} {bottom} {left + width} {bottom + height} 0\n")
    page.save(stem.with_suffix(".png"))
    stem.with_suffix(".box").write_text("".join(lines))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for face, sizes in PAGES:
        write_page(folder / face, face, sizes)
