"""A method as a search tunes it: its version, its space, and the code that defines it."""

from dataclasses import dataclass, replace
from typing import Any

from clustering.errors import InputError
from clustering.methods import BUILT_IN, find_method
from clustering.methods.method import Method, Parameters, Range
from clustering.methods.params import choose_params
from search.objectives.spaces import Space, space_of
from search.own_code import OwnCode, own_code
from search.settings import Settings
from search.storage.definitions import Definition


@dataclass(frozen=True)
class Candidate:
    name: str
    method: Method
    space: Space
    code: OwnCode

    @classmethod
    def named(cls, name: str, settings: Settings, stored: Definition | None) -> "Candidate":
        """`stored` is the definition of the study that it resumes, if there is one."""
        method = find_method(name)
        if stored and (name in BUILT_IN or stored["version"] in method.earlier):
            method = _as_stored(method, stored)
        fixed = {key: value for key, value in settings.space.items() if key in method.untuned}
        space = space_of(method.space, settings.space)
        fixed = {key: value for key, value in fixed.items() if key not in space.narrowed}
        method = replace(method, untuned={**method.untuned, **fixed})
        space = replace(space, narrowed={**space.narrowed, **fixed})
        if name in BUILT_IN:
            return cls(name, method, space, OwnCode([], None, {}))
        functions = (method.function, method.tree_to_cut, method.prepare, method.space)
        return cls(name, method, space, own_code(name.partition(":")[0], functions))

    def definition(self) -> Definition:
        ranges = self.method.ranges.items()
        return {
            "version": self.method.version,
            "flat": self.method.is_flat,
            "space": {key: [span.low, span.high, *["log"] * span.log] for key, span in ranges},
            "titles": {key: span.title for key, span in ranges if span.title},
            "narrowed": dict(self.space.narrowed),
            "preprocessing": self.method.preprocessing,
            "code": self.code.fingerprint,
            "helpers": self.code.helpers,
        }

    def first_point(self, from_scratch: bool) -> Parameters:
        shipped = choose_params()
        from_shipped = shipped.method == self.name and not from_scratch
        return self.method.defaults | (shipped.parameters if from_shipped else {})


def check_narrowed(settings: Settings, candidates: list[Candidate]) -> None:
    used = {key for each in candidates for key in each.space.narrowed}
    if unknown := sorted(set(settings.space) - used):
        known = sorted({key for each in candidates for key in each.space.distributions()})
        raise InputError(
            f"space: no parameter {unknown[0]}; there are {', '.join(known) or 'none'}"
        )


def _as_stored(method: Method, stored: Definition) -> Method:
    """A study goes on in the version and over the ranges that it began with."""
    method = method.at_version(stored["version"])
    if not method.ranges or set(method.ranges) != set(stored["space"]):
        return method

    def as_before(span: Range, low: float, high: float, *scale: Any) -> Range:
        return span._replace(low=low, high=high, log=bool(scale))

    ranges = {key: as_before(span, *stored["space"][key]) for key, span in method.ranges.items()}
    return replace(method, space=ranges, preprocessing=stored["preprocessing"])
