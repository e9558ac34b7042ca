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
from clustering.methods import find_method
from clustering.methods.dbscan import PUBLISHED_EPS, PUBLISHED_P, order_of

FORMAT = 1
SHIPPED = Path(__file__).parents[1] / "default.json"


class Params(msgspec.Struct, frozen=True, kw_only=True):
    """A method with its distance parameters and EPS. docs/formats.md describes each field."""

    format: int = FORMAT
    method: str
    p: float | Literal["inf"] | None = None  # JSON has no infinity
    eps: float
    parameters: dict[str, float] = {}
    subset_size: int | None = None
    eps_by_size: dict[int, float] = {}
    preprocessing: str = ""
    data: list[dict[str, Any]] = []
    scores: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if self.method == "dbscan" and not float(self.p or 0) >= 1:
            raise InputError(f"P must be at least 1, not {self.p}")
        if self.method != "dbscan" and self.p is not None:
            raise InputError(f"P belongs to the method dbscan, not to {self.method}")
        for eps in (self.eps, *self.eps_by_size.values()):
            if not 0 <= eps < math.inf:
                raise InputError(f"EPS must be 0 or more, and finite, not {eps}")
        if self.eps_by_size and min(self.subset_size or 0, *self.eps_by_size) < 1:
            raise InputError("eps_by_size needs positive sizes, and subset_size")

    @classmethod
    def at(cls, method: str, point: dict[str, float], eps: float, **record: Any) -> "Params":
        """From a point in the method's search space."""
        if method != "dbscan":
            return cls(method=method, parameters=point, eps=eps, **record)
        return cls(method=method, p=_stored(order_of(point["q"])), eps=eps, **record)

    @property
    def point(self) -> dict[str, float]:
        """The keywords for the method's `tree`."""
        return self.parameters if self.p is None else {"q": 1 / float(self.p)}

    def eps_for(self, count: int) -> float:
        """The EPS that was tuned for the size nearest, as a ratio, to `count` glyphs.

        If `eps` differs from the entry for its own size, a person chose it: it holds for all sizes.
        """
        own_size = self.subset_size or 1
        known = {own_size: self.eps, **self.eps_by_size}
        if known[own_size] != self.eps:
            return self.eps
        return known[min(known, key=lambda size: abs(math.log(size / count)))]

    def cluster(self, glyphs: Glyphs) -> np.ndarray:
        return find_method(self.method).cluster(glyphs, self.eps_for(len(glyphs)), self.point)

    def describe(self, count: int) -> str:
        order = "" if self.p is None else f"P = {float(self.p):.6g}, "
        return f"{self.method}, {order}EPS = {self.eps_for(count):.6g}"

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


def choose_params(
    params: Params | str | os.PathLike[str] | None = None,
    method: str | None = None,
    p: float | None = None,
    eps: float | None = None,
) -> Params:
    """What the options of the same names ask for. `p` alone implies the method dbscan."""
    if params is None:
        params = PUBLISHED if method == "dbscan" or (p is not None and not method) else SHIPPED
    if params == "published":
        params = PUBLISHED
    if not isinstance(params, Params):
        params = read_params(Path(params, "params.json") if os.path.isdir(params) else Path(params))
    if method not in (None, params.method):
        find_method(method)
        raise InputError(f"the parameters are for {params.method}; give --params for {method}")

    changes: dict[str, Any] = {}
    if p is not None:
        changes |= {"p": _stored(p)}
    if eps is not None:
        changes |= {"eps": float(eps), "eps_by_size": {}}
    chosen = Params(**msgspec.structs.asdict(params) | changes)
    _check_point(chosen.method, chosen.point)
    return chosen


def _check_point(method: str, point: dict[str, float]) -> None:
    space = find_method(method).space
    if set(space) != set(point):
        raise InputError(f"{method} has the parameters {sorted(space)}, not {sorted(point)}")
    for name, span in space.items():
        if not span.low <= point[name] <= span.high:
            raise InputError(f"{name} must lie from {span.low} to {span.high}, not {point[name]}")


def _stored(p: float) -> float | Literal["inf"]:
    return "inf" if p == math.inf else float(p)
