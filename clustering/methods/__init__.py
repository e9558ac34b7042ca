"""The clustering methods, by name. Only a name that the user gives may cause an import."""

import sys
from importlib import import_module
from pathlib import Path

from clustering.errors import InputError
from clustering.methods.method import Method

BUILT_IN = ("average", "dbscan", "kmeans", "agglomerative")
TUNED_BY_DEFAULT = ("average", "dbscan")

_given: dict[str, Method] = {}  # the objects that were passed in place of a name


def find_method(name: str) -> Method:
    """A method that is built in or already loaded. This is safe for a name read from a file."""
    if name in BUILT_IN:
        return import_module(f"{__name__}.{name}").METHOD
    module, _, attribute = name.partition(":")
    if not attribute:
        raise InputError(f"no method {name!r}: choose {', '.join(BUILT_IN)} or module:name")
    method = _given.get(name) or getattr(sys.modules.get(module), "__dict__", {}).get(attribute)
    if not isinstance(method, Method):
        raise InputError(
            f"the parameters are for the method {name!r}, which is code outside glyphtune. "
            "If you trust it, name it with --method (in Python, method=)"
        )
    return method


def load_method(method: str | Method) -> str:
    """Make a method that the user named known to `find_method`, and return its name."""
    if isinstance(method, Method):
        name = _name_of(method)
        _given[name] = method
        return name
    needs_import = ":" in method and method not in _given
    if needs_import and not isinstance(import_named(method, "method"), Method):
        raise InputError(f"{method} is not a clustering.Method")
    find_method(method)
    return method


def import_named(name: str, kind: str) -> object:
    """The object `module:name`, whose module may be in the current folder."""
    module, _, attribute = name.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return getattr(import_module(module), attribute)
    except Exception as error:  # the user's module may raise anything
        raise InputError(f"cannot load the {kind} {name}: {error!r}") from None


def _name_of(method: Method) -> str:
    """The `module:name` under which glyphsort can load it, if there is one."""
    for name in BUILT_IN:
        if method == getattr(sys.modules.get(f"{__name__}.{name}"), "METHOD", None):
            return name
    function = getattr(method.function, "func", method.function)  # of a partial
    home = function.__module__
    for module in (home, "__main__"):
        members = getattr(sys.modules.get(module), "__dict__", {})
        for attribute, value in members.items():
            if isinstance(value, Method) and value == method:  # scikit-learn's clone copies it
                script = Path(members.get("__file__") or module).stem
                return f"{script if module == '__main__' else module}:{attribute}"
    return f"{home}:{getattr(function, '__name__', type(function).__name__)}"
