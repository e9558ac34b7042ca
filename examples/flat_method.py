"""A method without a merge tree: HDBSCAN, with integer, categorical and conditional parameters.

In this folder: glyphtune run --data DIR --method flat_method:hdbscan --pruner median
"""

from typing import Any

import numpy as np
from PIL import Image
from sklearn.cluster import HDBSCAN
from sklearn.decomposition import PCA

from clustering import Glyphs, Method


def describe(glyphs: Glyphs) -> np.ndarray:
    """A row for each glyph: a thumbnail of its ink, and the logarithms of its height and width."""
    thumbnails = [np.asarray(Image.fromarray(image).resize((10, 10))).ravel() for image in glyphs]
    return np.column_stack([1 - np.array(thumbnails) / 255, 3 * np.log(glyphs.shapes)])


def space(trial: Any) -> dict[str, Any]:
    """From an Optuna trial to the keywords of `clusters`."""
    parameters: dict[str, Any] = {
        "components": trial.suggest_int("components", 4, 24),
        "smallest": trial.suggest_int("smallest", 2, 40, log=True),
        "selection": trial.suggest_categorical("selection", ["eom", "leaf"]),
    }
    if parameters["selection"] == "leaf":
        parameters["alpha"] = trial.suggest_float("alpha", 0.5, 2, log=True)
    return parameters


def clusters(
    rows: np.ndarray, components: int, smallest: int, selection: str, alpha: float = 1
) -> np.ndarray:
    if len(rows) <= max(components, smallest):
        return np.arange(len(rows))
    points = PCA(components, svd_solver="covariance_eigh").fit_transform(rows)
    model = HDBSCAN(smallest, cluster_selection_method=selection, alpha=alpha, copy=True)
    return model.fit_predict(points)


hdbscan = Method(clusters=clusters, space=space, prepare=describe)
