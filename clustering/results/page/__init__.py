"""result.html: one self-contained page to check and correct a sorting."""

import base64
import hashlib
import json
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from clustering.glyphs import Glyphs
from clustering.results.sorting import GENERATED_NAME, Cluster, Sorting

__all__ = ["render_page"]

SCRIPTS = ("corrections", "state", "pictures", "sections", "selection", "actions", "input", "start")
LONGEST_SIDE = 96  # larger images go into the page as thumbnails
# Sixteen greys look the same, and let the noise of a scan compress.
SIXTEEN_GREYS = bytes(round(grey / 17) * 17 for grey in range(256))


def render_page(sorting: Sorting) -> str:
    """The whole page. The browser draws it from the data, a screenful at a time."""
    glyphs = sorting.glyphs
    reductions = -(-glyphs.shapes.max(axis=1) // LONGEST_SIDE)
    pixels = _packed_pixels(glyphs, reductions)
    result = _script_json(
        {
            "files": list(glyphs.names),
            "heights": glyphs.shapes[:, 0].tolist(),
            "widths": glyphs.shapes[:, 1].tolist(),
            "reductions": reductions.tolist(),
            "labels": None if sorting.labels is None else list(sorting.labels),
            "names": _cluster_names(sorting.clusters, sorting.labels),
            "members": [cluster.members.tolist() for cluster in sorting.clusters],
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


def _cluster_names(clusters: Sequence[Cluster], labels: Sequence[str | None] | None) -> list[str]:
    """Replace each generated name by the commonest label in its cluster, if there is one."""
    if labels is None:
        return [cluster.name for cluster in clusters]
    taken = {*labels}
    names = []
    for name, members in clusters:
        if GENERATED_NAME.fullmatch(name):
            known = [label for i in members.tolist() if (label := labels[i]) is not None]
            if known:
                name = Counter(known).most_common(1)[0][0]
            else:
                # Labels downloaded from an earlier page hold that run's generated names.
                while name in taken:
                    name += "-new"
        names.append(name)
    return names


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
