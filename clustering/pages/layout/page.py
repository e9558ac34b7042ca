"""The steps from a scan to its strips, in order."""

from functools import cache
from itertools import compress

import numpy as np

from clustering.files.layout import PageLayout
from clustering.pages.layout.baselines import Line, fit_line
from clustering.pages.layout.blots import Blots, Letters, find_blots, find_letters
from clustering.pages.layout.given import given_lines
from clustering.pages.layout.gutters import find_gutters
from clustering.pages.layout.initials import take_initials, with_initials
from clustering.pages.layout.margins import wall_off_margins, with_heads_parted, with_list_marks
from clustering.pages.layout.owners import find_owners
from clustering.pages.layout.regions import in_reading_order, without_overlaps
from clustering.pages.layout.rows import find_rows, joined
from clustering.pages.layout.rules import erase_rules
from clustering.pages.layout.settings import DEFAULTS, LayoutSettings
from clustering.pages.layout.sheet import Sheet, make_sheet
from clustering.pages.layout.sizes import sized
from clustering.pages.layout.straighten import straighten
from clustering.pages.layout.strays import are_text
from clustering.pages.strips import Strip


def strips_of(
    grey: np.ndarray, aspect: float, given: PageLayout | None, settings: LayoutSettings
) -> list[Strip]:
    sheet = make_sheet(grey, aspect, settings)
    if sheet is None:
        return []
    blots = find_blots(sheet.ink, settings)
    if erase_rules(sheet.ink, blots):
        blots = find_blots(sheet.ink, settings)._replace(frames=blots.frames)
    letters = find_letters(blots)
    if given is None:
        initials, letters = take_initials(blots, letters)
        lines = sized(_found_lines(sheet, blots, letters, settings), settings.other_size)
        lines = with_initials(in_reading_order(without_overlaps(lines)), initials)
    else:
        lines = sized(given_lines(sheet, blots, letters, given), settings.other_size)
    owners = find_owners(blots, lines, settings)
    return [straighten(sheet, owners, number, line) for number, line in enumerate(lines, 1)]


def _found_lines(
    sheet: Sheet, blots: Blots, letters: Letters, settings: LayoutSettings
) -> list[Line]:
    @cache
    def fitted(*row: int) -> Line:
        return fit_line(letters.take(np.array(row)))

    gutters = find_gutters(blots, letters, settings.gutter_lines)
    rows = find_rows(blots, letters, gutters)
    if rows:
        # Strays go before rows are joined over wide gaps, or they would be joined too.
        rows = list(compress(rows, are_text(sheet, blots, [fitted(*row.tolist()) for row in rows])))
    if not rows:
        return []
    rows = wall_off_margins(letters, rows, gutters, blots.size)
    rows = with_list_marks(letters, joined(letters, rows, gutters, np.inf), blots.size)
    return [fitted(*row.tolist()) for row in with_heads_parted(letters, rows, blots.size)]


def longest_row(grey: np.ndarray) -> int:
    """How many letters the longest row has."""
    sheet = make_sheet(grey, 1.0, DEFAULTS)
    if sheet is None:
        return 0
    blots = find_blots(sheet.ink, DEFAULTS)
    letters = find_letters(blots)
    rows = find_rows(blots, letters, find_gutters(blots, letters, DEFAULTS.gutter_lines))
    return max(map(len, rows), default=0)
