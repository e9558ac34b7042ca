"""The constants of finding lines that are worth tuning."""

from typing import NamedTuple


class LayoutSettings(NamedTuple):
    """Shades are shares of the darkness of the print nearby, and lengths are in x-heights."""

    threshold: float = 0.55  # the shade at which ink begins
    bilevel_threshold: float = 0.5  # the same for a scan in black and white, once resized
    sharpening: float = 1.0  # of grey scans, in which hairlines are paler than stems
    faintest: float = 0.68  # a blot that is nowhere this dark is a stain or shows through
    speck: float = 0.13  # the side of the largest blot that is dust
    reach_above: float = 1.15  # how far over the small letters an accent may stand
    reach_below: float = 0.7  # how far under the baseline a mark may hang
    gutter_lines: int = 8  # so many lines along a narrow white channel make it part two columns
    other_size: float = 0.09  # a line whose size differs by this share gets its own scale


DEFAULTS = LayoutSettings()
