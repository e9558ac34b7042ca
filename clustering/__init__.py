"""Images in, clusters out."""

from importlib import import_module
from typing import Any

# Loaded on first use: scikit-learn alone takes longer to import than glyphsort takes to run.
_HOMES = {
    "CentroidAgglomerative": "points.estimators",
    "GlyphClusterer": "commands.estimator",
    "Glyphs": "glyphs",
    "InputError": "errors",
    "KMeans": "points.estimators",
    "MergeTree": "tree",
    "Method": "methods.method",
    "Params": "methods.params",
    "Range": "methods.method",
    "glyphsort": "commands.calls",
    "glyphtext": "commands.calls",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
