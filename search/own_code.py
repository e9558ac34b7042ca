"""A user's own modules: workers need them, and a study holds only for the code it was made with."""

import ast
import hashlib
import inspect
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

OURS = ("clustering", "search", "__main__")
PLAIN = (int, float, str, bytes, tuple, list, dict)


class OwnCode(NamedTuple):
    modules: list[ModuleType]
    fingerprint: str | None  # of the module that was named
    helpers: dict[str, str]  # a fingerprint for each other module, and each function of a script


def own_code(named: str | None, functions: Iterable[Any] = ()) -> OwnCode:
    """The module `named`, what `functions` use, and whatever own modules all of those import."""
    root = sys.modules.get(named or "")
    helpers: dict[str, str] = {}
    waiting = [root.__name__] if root else []
    for function in functions:
        waiting += _used_by(function, helpers)
    found: dict[str, ModuleType] = {}
    while waiting:
        name = waiting.pop()
        module = root if name == named else _own_module(name)
        if name not in found and module and getattr(module, "__file__", None):
            found[name] = module
            waiting += _imports(module)
    helpers |= {name: _hash(_source(module)) for name, module in found.items() if name != named}
    fingerprint = _hash(_source(root)) if root and named in found else None
    return OwnCode(list(found.values()), fingerprint, dict(sorted(helpers.items())))


def _used_by(value: Any, script: dict[str, str]) -> Iterator[str]:
    """The modules that a function comes from or uses. Those of a script are put in `script`.

    The script as a whole does not count, for its author edits it to ask for more trials.
    """
    if isinstance(value, ModuleType):
        yield value.__name__
    elif isinstance(value, partial):
        script[f"partial {getattr(value.func, '__name__', '')}"] = _plain_values(
            [*value.args, *value.keywords.values()]
        )
        yield from _used_by(value.func, script)
    elif not (isinstance(value, FunctionType) and value.__module__ == "__main__"):
        yield getattr(value, "__module__", None) or ""
    elif (key := f"{value.__name__}() {_hash(_text(value.__code__))}") not in script:
        used = [value.__globals__.get(name) for name in _names(value.__code__)]
        used += [*inspect.getclosurevars(value).nonlocals.values(), value.__defaults__]
        script[key] = _plain_values(used)
        for each in used:
            yield from _used_by(each, script)


def _plain_values(values: list[Any]) -> str:
    texts = [repr(value) for value in values if isinstance(value, PLAIN)]
    return _hash(repr([text for text in texts if " at 0x" not in text]).encode())


def _text(code: CodeType) -> bytes:
    """What a function does, without its line numbers. A notebook's functions have no file."""
    constants = [
        _text(each) if isinstance(each, CodeType) else each
        for each in code.co_consts
        if not isinstance(each, frozenset)  # whose order varies
    ]
    return code.co_code + repr([constants, code.co_names]).encode()


def _names(code: CodeType) -> list[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for each in inner for name in _names(each))]


def _imports(module: ModuleType) -> Iterator[str]:
    """Every name that its import statements may stand for, inside functions too."""
    with suppress(SyntaxError, ValueError, ImportError):  # a compiled module has no source
        for node in ast.walk(ast.parse(_source(module))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), module.__package__)
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def _own_module(name: str) -> ModuleType | None:
    """The module, if it is Python source that is neither installed nor part of glyphtune."""
    top = name.partition(".")[0]
    if not top or top in OURS or top in sys.stdlib_module_names:
        return None
    with suppress(Exception):  # the name may be no module, or one that is optional
        spec = find_spec(top)
        places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
        if places and not any(map(_is_installed, filter(None, places))):
            module = import_module(name)
            return module if str(module.__file__).endswith(".py") else None
    return None


def _is_installed(path: str) -> bool:
    libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return any(Path(path).is_relative_to(folder) for folder in libraries)


def _source(module: ModuleType) -> bytes:
    return Path(str(module.__file__)).read_bytes()


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
