"""Measures of the connected patches of a mask."""

import cv2
import numpy as np


def components(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The labels, and for each label its (left, top, right, bottom), (x, y) centre and area.

    Label 0 is the background, with all measures 0. Summing over runs of pixels takes half as long
    as OpenCV's statistics, which visit every pixel.
    """
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    padded = cv2.copyMakeBorder(mask.view(np.uint8), 0, 0, 1, 1, cv2.BORDER_CONSTANT).ravel()
    starts, ends = np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2).T
    y, x = np.divmod(starts, mask.shape[1] + 2)
    label, length = labels[y, x].astype(int), ends - starts
    sides = np.zeros((4, count), int)
    sides[:2, 1:] = max(mask.shape)
    np.minimum.at(sides[0], label, x)
    np.minimum.at(sides[1], label, y)
    np.maximum.at(sides[2], label, x + length)
    np.maximum.at(sides[3], label, y + 1)
    area = np.bincount(label, length, count)
    moments = [np.bincount(label, length * at, count) for at in (x + length / 2, y + 0.5)]
    return labels, sides.T, (moments / np.maximum(area, 1)).T, area


def letter_size(width: np.ndarray, height: np.ndarray) -> float:
    """The height of the common small letters among blots. Neither dust nor a picture counts."""
    weight = np.minimum(np.sqrt(width * height), 3 * np.quantile(height, 0.9))
    middle = np.quantile(height, 0.5, weights=weight**1.5, method="inverted_cdf")
    near = (height >= 0.5 * middle) & (height <= 2 * middle)
    low = np.quantile(height[near], 0.3, weights=weight[near], method="inverted_cdf")
    return float(height[np.abs(height - low) <= max(1, 0.1 * low)].mean())
