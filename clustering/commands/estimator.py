"""The scikit-learn interface to glyph clustering."""

import os
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from PIL import Image
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from clustering.errors import InputError
from clustering.files.images import as_viewed, read_image, to_grey
from clustering.glyphs import Glyphs
from clustering.methods.method import Method
from clustering.methods.params import Params, choose_params
from clustering.naming.clusters import extend

Picture = str | os.PathLike[str] | Image.Image | np.ndarray


class GlyphClusterer(ClusterMixin, BaseEstimator):
    """Group images by shape. The parameters are glyphsort's options of the same names.

    X is a sequence of paths, PIL images or arrays. An array has the shape (height, width) or
    (height, width, 3 or 4), and runs from black at 0 to white at 255 (uint8 and other integers),
    65535 (uint16) or 1 (floats and booleans).
    """

    def __init__(
        self,
        params: Params | str | os.PathLike[str] | None = None,
        *,
        method: str | Method | None = None,
        p: float | None = None,
        eps: float | None = None,
        k: int | None = None,
    ) -> None:
        self.params = params
        self.method = method
        self.p = p
        self.eps = eps
        self.k = k

    def fit(self, X: Iterable[Picture], y: Any = None) -> Self:
        """Set `labels_` to each image's cluster, numbered from 0. `y` is ignored."""
        self.params_ = choose_params(self.params, self.method, self.p, self.eps, k=self.k)
        self.glyphs_ = _as_glyphs(X)
        self.labels_ = self.params_.cluster(self.glyphs_)
        return self

    def predict(self, X: Iterable[Picture]) -> np.ndarray:
        """Each image's fitted cluster. Shapes not seen get new numbers, above all of `labels_`."""
        check_is_fitted(self)
        params = choose_params(self.params_, self.method)  # loads the method after unpickling
        return extend(self.glyphs_, self.labels_, _as_glyphs(X), params)


def _as_glyphs(pictures: Iterable[Picture]) -> Glyphs:
    if isinstance(pictures, str | os.PathLike | Image.Image):
        raise InputError("X must be a sequence of images or paths, not a single one")
    images = [to_grey(_as_image(picture)) for picture in pictures]
    if not images:
        raise InputError("X holds no images")
    return Glyphs.pack(images)


def _as_image(picture: Picture) -> Image.Image:
    if isinstance(picture, str | os.PathLike):
        return read_image(picture)
    if isinstance(picture, Image.Image):
        return as_viewed(picture)
    array = np.asarray(picture)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not array.size or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise InputError(f"an array of shape {array.shape} is not an image")
    if array.dtype != np.uint8:
        white = 1 if array.dtype.kind in "fb" else 65535 if array.dtype == np.uint16 else 255
        if not 0 <= array.min() <= array.max() <= white:
            raise InputError(f"an image of {array.dtype} must lie between 0 and {white}")
        array = np.rint(array * (255 / white)).astype(np.uint8)
    return Image.fromarray(array)
