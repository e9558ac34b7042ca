"""A book's type inventory: each sort's mean picture, name, count and first place."""

import base64
import csv
import io
import unicodedata
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from clustering.files.labels import AT_RISK
from clustering.files.outputs import NOT_GLYPHS
from clustering.files.scans import Scan
from clustering.glyphs import NOWHERE, Glyphs
from clustering.grouping import groups
from clustering.shapes.polarity import in_one_polarity

PAGE, TABLE, PICTURES = "specimen.html", "specimen.csv", "specimen-pictures"
PLACE_COLUMNS = ("Page", "Line", "Left", "Top", "Right", "Bottom")
COLUMNS = ("Sort", "Name", "Unicode", "Count", *PLACE_COLUMNS, "Glyph", "Picture")
MOST_SHOWN = 2000  # sorts with a picture; the table lists them all
MOST_AVERAGED = 40  # glyphs of a sort, spread over the book
INK_RANGE = (0.2, 0.9)  # of the darkest: less is paper, or what only a few of the glyphs have
LONGEST_SIDE = 200  # pixels of a picture
USUAL_HEIGHT, CELL = 30, 84  # CSS pixels: of the median glyph, and the most for any
STYLE = """
body { font: 13px/1.3 system-ui, sans-serif; color: #111; background: #fff; margin: 24px }
h1 { font: 28px Georgia, serif; margin: 0; overflow-wrap: anywhere }
h2 { font: 19px Georgia, serif; margin: 20px 0 8px; break-after: avoid }
figure { display: inline-block; vertical-align: top; box-sizing: border-box; width: 98px;
  margin: 0 -1px -1px 0; padding: 4px; border: 1px solid #ccc; text-align: center;
  break-inside: avoid }
figure div { height: 84px; display: grid; place-items: center }
bdi, small { display: block; overflow-wrap: anywhere }
bdi { font: 20px/26px Georgia, serif; min-height: 26px }
small { font-size: 10px; color: #444 }
.place { min-height: 2.6em }
@page { margin: 12mm }
@media print { body { margin: 0 } }
"""


class Sort(NamedTuple):
    name: str | None
    members: np.ndarray  # indices of glyphs, in the order of the book


def write_specimen(
    folder: Path,
    glyphs: Glyphs,
    scans: Sequence[Scan],
    clusters: np.ndarray,
    names: Sequence[str | None],
    title: str = "Type specimen",
) -> None:
    """A sort is the glyphs of one cluster that have one name. Cluster -1 is left out."""
    sorts = _sorts(glyphs, clusters, names)
    by_size = sorted(range(len(sorts)), key=lambda index: -len(sorts[index].members))
    shown = set(by_size[:MOST_SHOWN])
    glyphs, inverted = in_one_polarity(glyphs)
    scale = USUAL_HEIGHT / np.median(glyphs.shapes[:, 0]) if len(glyphs) else 1
    (folder / PICTURES).mkdir(parents=True, exist_ok=True)
    (folder / PICTURES / NOT_GLYPHS).touch()
    rows: list[Sequence[object]] = [COLUMNS]
    figures: dict[str, list[str]] = {"Named": [], "Not named": []}
    for number, sort in enumerate(sorts, 1):
        first, file = int(sort.members[0]), ""
        place = _place(glyphs, scans, first)
        if number - 1 in shown:
            picture, file = _mean(glyphs, sort.members, inverted), f"{PICTURES}/{number:05}.png"
            png = _as_png(picture)
            (folder / file).write_bytes(png)
            width = picture.shape[1] * min(scale, CELL / max(picture.shape))
            where = place[0] + (f", line\xa0{place[1]}" if place[1] else "") or glyphs.names[first]
            figure = _figure(number, sort, png, width, where)
            figures["Named" if sort.name else "Not named"].append(figure)
        name, count = sort.name or "", len(sort.members)
        rows.append([number, name, _codes(name), count, *place, glyphs.names[first], file])
    _write_table(folder / TABLE, rows)
    (folder / PAGE).write_text(_page(title, sorts, figures), encoding="utf-8")


def _sorts(glyphs: Glyphs, clusters: np.ndarray, names: Sequence[str | None]) -> list[Sort]:
    """By name as a dictionary has them, the commoner of two first, and the unnamed last."""
    codes = {name: code for code, name in enumerate(dict.fromkeys(names))}
    keys = clusters.astype(np.int64) * len(codes) + np.fromiter(map(codes.get, names), np.int64)
    order = np.lexsort((glyphs.places["line"], glyphs.places["page"], keys))
    order = order[clusters[order] >= 0]

    def rank(sort: Sort) -> tuple[object, ...]:
        name = sort.name or ""
        plain = unicodedata.normalize("NFKD", name).casefold()
        kind = not name, not plain[:1].isalpha(), not plain[:1].isdigit()
        return *kind, plain, name, -len(sort.members)

    return sorted(
        (Sort(names[members[0]], members) for members in groups(order, keys[order])), key=rank
    )


def _place(glyphs: Glyphs, scans: Sequence[Scan], index: int) -> list[str]:
    """The page, the line counted from 1, and the four edges; each empty if it is not known."""
    place = glyphs.places[index]
    if place["page"] == NOWHERE:
        return [""] * len(PLACE_COLUMNS)
    line = "" if place["line"] == NOWHERE else str(place["line"] + 1)
    return [scans[place["page"]].stem, line, *map(str, place["box"].tolist())]


def _mean(glyphs: Glyphs, members: np.ndarray, inverted: bool) -> np.ndarray:
    """Black on white, with the glyphs' centres of ink on one another."""
    inks = list(_centred_inks(glyphs, members[:: -(-len(members) // MOST_AVERAGED)], inverted))
    above = np.max([centre for _, centre in inks], axis=0)
    below = np.max([np.subtract(ink.shape, centre) for ink, centre in inks], axis=0)
    total = np.zeros(above + below, np.float32)
    for ink, centre in inks:
        (top, left), (height, width) = above - centre, ink.shape
        total[top : top + height, left : left + width] += ink
    total = np.interp(total / total.max(), INK_RANGE, (0, 1))
    rows, columns = np.nonzero(total)
    inside = total[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    return np.pad(255 - 255 * inside, 1, constant_values=255).astype(np.uint8)


def _centred_inks(
    glyphs: Glyphs, members: np.ndarray, inverted: bool
) -> Iterator[tuple[np.ndarray, tuple[int, int]]]:
    """Each glyph from 0 for its paper to 1 for its ink, and the row and column of its centre."""
    for member in members.tolist():
        grey = ~glyphs[member] if inverted else glyphs[member]
        ink = (grey.max() - grey).astype(np.float32)
        ink = ink / ink.max() if ink.any() else ink + 1  # a tight crop of a dash is all ink
        rows, columns = ink.sum(axis=1), ink.sum(axis=0)
        y, x = (round(sums @ np.arange(len(sums)) / sums.sum()) for sums in (rows, columns))
        yield ink, (y, x)


def _as_png(picture: np.ndarray) -> bytes:
    image, file = Image.fromarray(picture), io.BytesIO()
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    image.save(file, "PNG")
    return file.getvalue()


def _codes(name: str) -> str:
    return " ".join(f"U+{ord(character):04X}" for character in name)


def _write_table(path: Path, rows: Sequence[Sequence[object]]) -> None:
    # The mark makes a spreadsheet read UTF-8, and the apostrophe keeps a name text there.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [f"'{cell}" if AT_RISK.match(str(cell)) else cell for cell in row] for row in rows
        )


def _figure(number: int, sort: Sort, png: bytes, width: float, where: str) -> str:
    name = sort.name or ""
    carrier = "\N{DOTTED CIRCLE}" if name and unicodedata.combining(name[0]) else ""
    return (
        f'<figure><div><img alt="Sort {number}" width="{max(round(width), 1)}" '
        f'src="data:image/png;base64,{base64.b64encode(png).decode()}"></div>'
        f'<figcaption><bdi title="{_codes(name)}">{carrier}{escape(name)}</bdi>'
        f"<small>No. {number} &middot; <b>{len(sort.members):,}</b>&times;</small>"
        f'<small class="place">{escape(where)}</small></figcaption></figure>'
    )


def _page(title: str, sorts: Sequence[Sort], figures: dict[str, list[str]]) -> str:
    count, names = sum(len(sort.members) for sort in sorts), {s.name for s in sorts if s.name}
    summary = (
        f"{count:,} glyphs in {len(sorts):,} sorts, under {len(names):,} names. Each entry has the "
        "mean picture, the name, the sort's number and count, and its first place."
    )
    if len(sorts) > MOST_SHOWN:
        summary += f" Only the {MOST_SHOWN:,} commonest are shown; {TABLE} lists them all."
    sections = "".join(
        f"<h2>{kind}</h2>\n{''.join(entries)}\n" for kind, entries in figures.items() if entries
    )
    return (
        '<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f"<title>{escape(title)}</title>\n<style>{STYLE}</style>\n"
        f"<h1>{escape(title)}</h1>\n<p>{summary}</p>\n{sections}</html>\n"
    )
