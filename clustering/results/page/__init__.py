"""result.html: one self-contained page to check and correct a sorting."""

import base64
import hashlib
import json
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

from clustering.glyphs import Glyphs
from clustering.results.sorting import Sorting

__all__ = ["render_page"]

SCRIPTS = ("corrections", "state", "pictures", "sections", "selection", "actions", "input", "start")
LONGEST_SIDE = 96  # larger images go into the page as thumbnails
# Sixteen greys look the same, and let the noise of a scan compress.
SIXTEEN_GREYS = bytes(round(grey / 17) * 17 for grey in range(256))


def render_page(sorting: Sorting, out: Path) -> str:
    """The whole page. The browser draws it from the data, a screenful at a time."""
    run, order = sorting.run, sorting.arrangement.order
    glyphs, majorities = run.glyphs, run.names.majorities(run.clusters)
    members = np.split(order, np.cumsum(np.bincount(run.clusters))[:-1])
    reductions = -(-glyphs.shapes.max(axis=1) // LONGEST_SIDE)
    pixels = _packed_pixels(glyphs, reductions)
    result = _script_json(
        {
            "files": list(glyphs.names),
            "heights": glyphs.shapes[:, 0].tolist(),
            "widths": glyphs.shapes[:, 1].tolist(),
            "reductions": reductions.tolist(),
            "labels": run.names.labels() if run.names.texts else None,
            "names": [
                run.names.texts[code] if code >= 0 else title
                for code, title in zip(majorities, run.titles, strict=True)
            ],
            "members": [each.tolist() for each in members],
        }
    )
    parts = {
        "style": _source("page.css"),
        "script": "\n".join(_source(f"{name}.js") for name in SCRIPTS),
        "result": result,
        "notes": _script_json({"summary": list(sorting.summary), "skipped": list(sorting.skipped)}),
        "pixels": base64.b64encode(pixels).decode(),
        # Stored edits are filed under this, so that no other result picks them up.
        "identity": hashlib.sha256(result.encode() + pixels).hexdigest(),
    }
    return _source("page.html").format_map(parts)


def _packed_pixels(glyphs: Glyphs, reductions: np.ndarray) -> bytes:
    """All images end to end in one zlib stream, each shrunk by its whole factor."""
    pieces = []
    done = 0
    for index in np.flatnonzero(reductions > 1).tolist():
        start, end = glyphs.starts[index : index + 2]
        image = Image.fromarray(glyphs.pixels[start:end].reshape(glyphs.shapes[index]))
        pieces += [glyphs.pixels[done:start].tobytes(), image.reduce(reductions[index]).tobytes()]
        done = end
    pieces.append(glyphs.pixels[done:].tobytes())
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    return packer.compress(b"".join(pieces).translate(SIXTEEN_GREYS)) + packer.flush()


def _script_json(value: object) -> str:
    """JSON in which no text can end the <script> element around it."""
    return json.dumps(value, separators=(",", ":")).replace("<", r"\u003c")


def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
