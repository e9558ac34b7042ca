"""From a page image to its lines of print. OpenCV is loaded only when an image needs it."""

import numpy as np

from clustering.files.layout import PageLayout
from clustering.pages.layout.settings import DEFAULTS, LayoutSettings
from clustering.pages.strips import Strip

__all__ = ["LayoutSettings", "find_strips", "is_page"]

FEWEST_LETTERS = 6  # in a row; no one glyph has as many parts side by side


def find_strips(
    grey: np.ndarray,
    aspect: float = 1.0,
    given: PageLayout | None = None,
    settings: LayoutSettings = DEFAULTS,
) -> list[Strip]:
    """The lines of a (height, width) uint8 page, in reading order.

    `aspect` is a pixel's height over its width. With `given`, its lines are used in its order and
    carry their text; one that holds no ink is left out.
    """
    from clustering.pages.layout.page import strips_of

    return strips_of(grey, aspect, given, settings)


def is_page(grey: np.ndarray) -> bool:
    """Whether the image holds a line of print or more, and not just one glyph."""
    height, width = grey.shape
    if width < 60 or (width < 200 and width < 3 * height):
        return False
    from clustering.pages.layout.page import longest_row

    return longest_row(grey) >= FEWEST_LETTERS
