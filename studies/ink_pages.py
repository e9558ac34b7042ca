"""Add an over-inked copy of each TIFF page and box file: python studies/ink_pages.py FOLDER

Heavy ink makes different letters alike. Without these pages, the default study settles on
parameters that join e and r at the first such book.
"""

import sys
from pathlib import Path

from PIL import ImageFilter

from clustering.files.images import read_image

if __name__ == "__main__":
    for page in Path(sys.argv[1]).glob("*.tif"):
        inked = read_image(page).convert("L").filter(ImageFilter.MinFilter(3))
        inked.save(page.with_suffix(".inked.png"))
        lines = []
        for line in page.with_suffix(".box").read_text(encoding="utf-8-sig").splitlines():
            label, left, bottom, right, top = line.split()[:5]
            grown = max(int(left) - 1, 0), max(int(bottom) - 1, 0), int(right) + 1, int(top) + 1
            lines.append(" ".join(map(str, [label, *grown, 0])) + "\n")
        page.with_suffix(".inked.box").write_text("".join(lines), encoding="utf-8")
