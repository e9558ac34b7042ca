"""The steps from a scan to its strips, in order."""

import numpy as np

from clustering.files.layout import PageLayout
from clustering.pages.layout.baselines import fit_line, sized
from clustering.pages.layout.blots import find_blots, find_letters
from clustering.pages.layout.given import given_lines
from clustering.pages.layout.gutters import find_gutters
from clustering.pages.layout.owners import find_owners
from clustering.pages.layout.regions import in_reading_order
from clustering.pages.layout.rows import find_rows
from clustering.pages.layout.settings import DEFAULTS, LayoutSettings
from clustering.pages.layout.sheet import make_sheet
from clustering.pages.layout.straighten import straighten
from clustering.pages.layout.strays import without_strays
from clustering.pages.strips import Strip


def strips_of(
    grey: np.ndarray, aspect: float, given: PageLayout | None, settings: LayoutSettings
) -> list[Strip]:
    sheet = make_sheet(grey, aspect, settings)
    if sheet is None:
        return []
    blots = find_blots(sheet.ink, settings)
    letters = find_letters(blots)
    if given is None:
        gutters = find_gutters(blots, letters, settings.gutter_lines)
        lines = [fit_line(letters.take(row)) for row in find_rows(blots, letters, gutters)]
        lines = without_strays(sheet, lines)
    else:
        lines = given_lines(sheet, letters, given)
    if not lines:
        return []
    lines = sized(lines, settings.other_size)
    if given is None:
        lines = in_reading_order(lines)
    owners = find_owners(blots, lines, settings)
    return [straighten(sheet, owners, number, line) for number, line in enumerate(lines, 1)]


def longest_row(grey: np.ndarray) -> int:
    """How many letters the longest row has."""
    sheet = make_sheet(grey, 1.0, DEFAULTS)
    if sheet is None:
        return 0
    blots = find_blots(sheet.ink, DEFAULTS)
    letters = find_letters(blots)
    rows = find_rows(blots, letters, find_gutters(blots, letters, DEFAULTS.gutter_lines))
    return max(map(len, rows), default=0)
