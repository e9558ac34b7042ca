"""The parameter file that the search writes and inference reads."""

import math
import os
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from clustering.errors import InputError
from clustering.files.text import read_text
from clustering.glyphs import Glyphs
from clustering.methods import find_method, load_method
from clustering.methods.dbscan import PUBLISHED_EPS, PUBLISHED_P, stored_order
from clustering.methods.method import Method, Parameters

FORMAT = 1
SHIPPED = Path(__file__).parents[1] / "default.json"
COUNTED = ("kmeans", "agglomerative")


class Params(msgspec.Struct, frozen=True, kw_only=True):
    """A method with its parameters and EPS. docs/formats.md describes each field."""

    format: int = FORMAT
    method: str
    version: int = 1
    p: float | Literal["inf"] | None = None  # dbscan's parameter is stored as P; JSON has no inf
    eps: float | None = None  # a flat method has none
    parameters: Parameters = {}
    subset_size: int | None = None
    eps_by_size: dict[int, float] = {}
    reading: dict[str, float] = {}  # for pages: see naming/reading/settings.py
    preprocessing: str = ""
    data: list[dict[str, Any]] = []
    score: str = "ari"  # what the search maximised
    scores: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if self.method == "dbscan" and not float(self.p or 0) >= 1:
            raise InputError(f"P must be at least 1, not {self.p}")
        if self.method != "dbscan" and self.p is not None:
            raise InputError(f"P belongs to the method dbscan, not to {self.method}")
        for eps in (self.eps or 0, *self.eps_by_size.values()):
            if not 0 <= eps < math.inf:
                raise InputError(f"EPS must be 0 or more, and finite, not {eps}")
        if self.eps_by_size and min(self.subset_size or 0, *self.eps_by_size) < 1:
            raise InputError("eps_by_size needs positive sizes, and subset_size")

    @classmethod
    def at(cls, method: str, parameters: Parameters, eps: float | None, **record: Any) -> "Params":
        """From the keywords of the method's present version, unless `record` names another."""
        record.setdefault("version", find_method(method).version)
        if method != "dbscan":
            return cls(method=method, parameters=parameters, eps=eps, **record)
        return cls(method=method, p=stored_order(parameters["q"]), eps=eps, **record)

    @property
    def implementation(self) -> Method:
        """The method in the version that these parameters are for."""
        return find_method(self.method).at_version(self.version)

    @property
    def keywords(self) -> Parameters:
        """All of the method's parameters. Those that are not stored take their defaults."""
        stored = self.parameters if self.p is None else {"q": 1 / float(self.p)}
        return self.implementation.defaults | stored

    @property
    def shape_parameters(self) -> Parameters:
        """The tuned parameters of the metric on shapes. Empty if the method has another metric."""
        return self.keywords if self.implementation.tunes_shapes else {}

    def eps_for(self, count: int) -> float | None:
        """The EPS that was tuned for the size nearest, as a ratio, to `count` glyphs.

        If `eps` differs from the entry for its own size, a person chose it: it holds for all sizes.
        """
        own_size = self.subset_size or 1
        known = {own_size: self.eps, **self.eps_by_size}
        if known[own_size] != self.eps:
            return self.eps
        return known[min(known, key=lambda size: abs(math.log(size / count)))]

    def check(self) -> None:
        """Refuse what the method cannot run with."""
        method = self.implementation
        if self.version > method.version:
            raise InputError(f"the parameters are for a newer version of {self.method}; upgrade")
        if method.is_flat and self.eps is not None:
            raise InputError(f"{self.method} builds no merge tree, so it takes no --eps")
        if not method.is_flat and self.eps is None:
            raise InputError(f"{self.method} needs an EPS: give --params with `eps`, or --eps")
        method.check(self.method, self.keywords)

    def cluster(self, glyphs: Glyphs) -> np.ndarray:
        return self.implementation.cluster(glyphs, self.eps_for(len(glyphs)), self.keywords)

    def warm_up(self) -> None:
        """Load the compiled kernels, which takes as long as reading thousands of images."""
        if self.implementation.slow_to_load:
            self.cluster(Glyphs.pack([255 - 255 * np.eye(side, dtype=np.uint8) for side in (2, 3)]))

    def describe(self, count: int) -> str:
        derive = self.implementation.derived
        shown = (derive(self.keywords) if derive else {}) | {"EPS": self.eps_for(count)}
        values = (
            f"{key} = {float(value):.6g}" for key, value in shown.items() if value is not None
        )
        return ", ".join([self.method, *values])

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


PUBLISHED = Params(method="dbscan", p=PUBLISHED_P, eps=PUBLISHED_EPS)


class _Versioned(msgspec.Struct):
    format: int = FORMAT


def read_params(path: Path) -> Params:
    text = read_text(path)
    try:
        version = msgspec.json.decode(text, type=_Versioned).format
        if version > FORMAT:
            raise InputError(f"{path}: format {version} is newer than {FORMAT}; upgrade glyphtune")
        return msgspec.json.decode(text, type=Params)
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: not a usable parameter file: {error}") from None


def find_params(params: Params | str | os.PathLike[str]) -> Params:
    """From the word `published`, a file, or the folder that holds params.json."""
    if isinstance(params, Params):
        return params
    if params == "published":
        return PUBLISHED
    return read_params(Path(params, "params.json") if os.path.isdir(params) else Path(params))


def choose_params(
    params: Params | str | os.PathLike[str] | None = None,
    method: str | Method | None = None,
    p: float | None = None,
    eps: float | None = None,
    *,
    k: int | None = None,
    seed: int | None = None,
    earlier: Params | None = None,
) -> Params:
    """What the options of the same names ask for. `p` alone implies the method dbscan.

    `earlier` is what an earlier run used; it takes the place of the default. Only `method` can
    cause an import, so `params` and `earlier` may come from anyone.
    """
    name = load_method(method) if method else None
    if params is None:
        params = _default(name or ("dbscan" if p is not None else None), earlier)
    params = find_params(params)
    if name not in (None, params.method):
        raise InputError(f"the parameters are for {params.method}; give --params for {name}")

    parameters = dict(params.parameters)
    changes: dict[str, Any] = {"parameters": parameters}
    if k is not None:
        if params.method not in COUNTED:
            raise InputError("-k needs --method kmeans or --method agglomerative")
        parameters["k"] = k
    if params.method in COUNTED and "k" not in parameters:
        raise InputError(f"--method {params.method} needs -k")
    if seed is not None and params.method == "kmeans":
        parameters["seed"] = seed
    if p is not None:
        changes |= {"p": "inf" if p == math.inf else float(p)}
    if eps is not None:
        changes |= {"eps": float(eps), "eps_by_size": {}}
    chosen = Params(**msgspec.structs.asdict(params) | changes)
    chosen.check()
    return chosen


def _default(name: str | None, earlier: Params | None) -> Params:
    # The number of clusters in one batch says little about the next.
    if earlier and (earlier.method == name or (not name and earlier.method not in COUNTED)):
        return earlier
    if name == PUBLISHED.method:
        return PUBLISHED
    shipped = read_params(SHIPPED)
    if not name or name == shipped.method:
        return shipped
    return Params(method=name, version=find_method(name).version)
