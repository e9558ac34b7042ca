"""What the methods that make a given number of clusters share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clustering.methods.average import shape_vectors
from clustering.methods.method import Method, Parameters

SEARCHED_K = (2, 500)


def counted_method(split: Callable[..., np.ndarray], **untuned: Any) -> Method:
    """A flat method from `split(vectors, k, ...)`, on the vectors of the glyphs' shapes."""
    return Method(
        clusters=split,
        space=_space,
        prepare=shape_vectors,
        untuned=untuned,
        derived=_derived,
        slow_to_load=True,
    )


def _space(trial: Any) -> Parameters:
    return {"k": trial.suggest_int("k", *SEARCHED_K, log=True)}


def _derived(parameters: Parameters) -> dict[str, Any]:
    return {"K": parameters["k"]}
