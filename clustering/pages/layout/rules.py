"""Underlines, table rules and scanner streaks that touch letters."""

import cv2
import numpy as np

from clustering.pages.layout.blots import Blots

SHORTEST = 5  # small letters


def erase_rules(ink: np.ndarray, blots: Blots) -> bool:
    """Takes them out of `ink`, and says whether there were any. Pictures are left whole."""
    length, across = int(SHORTEST * blots.size) | 1, int(0.4 * blots.size) | 1
    extent = blots.boxes[:, 2:] - blots.boxes[:, :2]
    long = (extent.max(1) > length) & (extent.min(1) > 0.7 * blots.size) & blots.firm
    erased = False
    for blot in np.flatnonzero(long).tolist():
        mask = blots.mask(blot).view(np.uint8)
        rest, ruled = mask, 0
        for along, over in (((1, length), (across, 1)), ((length, 1), (1, across))):
            rule = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones(along), borderValue=0)
            if found := cv2.countNonZero(rule):
                # A stroke that crosses the rule is kept whole.
                beside = mask > cv2.dilate(rule, np.ones(np.minimum(over, 3)))
                crossing = cv2.morphologyEx(beside.view(np.uint8), cv2.MORPH_CLOSE, np.ones(over))
                rest = rest * (crossing > 0)
                ruled += found
        if ruled < 0.12 * blots.area[blot]:
            continue
        width, height = cv2.connectedComponentsWithStats(rest)[2][1:, 2:4].T / blots.size
        if ((height > 0.7) & (width > 0.4)).any() and height[width > 0.4].max() < 3.5:
            left, top, right, bottom = blots.boxes[blot]
            ink[top:bottom, left:right][mask > rest] = 0
            erased = True
    return erased
