"""Finding the page that a release with format 1 wrote, whose edits the browser may still hold."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from clustering.errors import InputError
from clustering.files.stamps import keys_of, positions
from clustering.glyphs import Glyphs, unplaced
from clustering.results.archive import PAGE, read_archive

IDENTITY = re.compile(rb'<body data-identity="([0-9a-f]{64})">')
HEAD = 20_000  # bytes


def former_page(out: Path, glyphs: Glyphs) -> dict[str, object] | None:
    """Its identity, and for each of its glyphs the index in `glyphs`, or -1."""
    for folder in (out, *sorted(out.glob("kept-*"), reverse=True)):
        with suppress(OSError, InputError), (folder / PAGE).open("rb") as page:
            if identity := IDENTITY.search(page.read(HEAD)):
                keys = keys_of(replace(glyphs, places=unplaced(len(glyphs))), [])
                items = positions(read_archive(folder)[0].keys, keys)
                if items.max() >= 0:
                    return {"identity": identity[1].decode(), "items": items.tolist()}
    return None
