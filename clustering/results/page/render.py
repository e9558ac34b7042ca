"""Putting the page together. The browser draws it from the data, a screenful at a time."""

import base64
import hashlib
import json
import zlib
from pathlib import Path

import numpy as np

from clustering.results.page.columns import item_columns, line_columns, look_alike_ranks
from clustering.results.page.former import former_page
from clustering.results.page.pictures import packed_pictures
from clustering.results.page.sample import SHOWN
from clustering.results.sorting import Sorting

# They are joined into one module, in this order.
SCRIPTS = (
    *("data", "corrections", "saving", "download", "likeness", "state", "pictures"),
    *("sections", "lines", "views", "selection", "actions", "parting", "typing", "keys", "start"),
)


def render_page(sorting: Sorting, out: Path) -> str:
    """`out` is the folder that the page is for. It may hold the page of an earlier release."""
    run = sorting.run
    shown = np.flatnonzero(run.sets == SHOWN)
    glyphs = run.glyphs if len(shown) == len(run.glyphs) else run.glyphs.take(shown)
    columns = {
        **item_columns(sorting),
        **line_columns(run.glyphs, shown),
        **packed_pictures(glyphs, is_sample=len(shown) < len(run.glyphs)),
        "alikeRank": look_alike_ranks(sorting.arrangement.means),
        "files": np.frombuffer("\n".join(glyphs.names).encode(), np.uint8),
    }
    packed = _script_json({name: _packed(name, column) for name, column in columns.items()})
    texts = _script_json(
        {
            "texts": list(run.names.texts),
            "titles": list(run.titles),
            "pages": [scan.title for scan in run.scans],
        }
    )
    script = "\n".join(_source(f"{name}.js") for name in SCRIPTS)
    notes = {
        "summary": list(sorting.summary),
        "skipped": list(sorting.skipped),
        "former": former_page(out, glyphs),
        # The undo history in the browser holds for these data and this script only.
        "identity": hashlib.sha256((packed + texts + script).encode()).hexdigest(),
    }
    parts = {"columns": packed, "texts": texts, "notes": _script_json(notes), "script": script}
    return _source("page.html").format_map(parts | {"style": _source("page.css")})


def _packed(name: str, column: np.ndarray) -> tuple[str, str]:
    """The type of a column, and its little-endian bytes as zlib and base64."""
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE if name == "pixels" else 0)
    stream = packer.compress(column.astype(column.dtype.newbyteorder("<")).tobytes())
    return column.dtype.name, base64.b64encode(stream + packer.flush()).decode()


def _script_json(value: object) -> str:
    """JSON in which no text can end the <script> element around it."""
    return json.dumps(value, separators=(",", ":")).replace("<", r"\u003c")


def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
