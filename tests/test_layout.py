"""The rules of docs/architecture.md on who may import whom."""

import ast
import graphlib
import re
from collections import defaultdict

from driving import ROOT

# These only give public names to what lies deeper.
DOORS = {"clustering/__main__.py", "clustering/like.py"}


def imports():
    """For each folder, the other folders and the libraries that it imports."""
    found = defaultdict(set)
    for file in (*ROOT.glob("clustering/**/*.py"), *ROOT.glob("search/**/*.py")):
        if file.relative_to(ROOT).as_posix() in DOORS:
            continue
        own = ".".join(file.relative_to(ROOT).parts[:-1][:2])
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            names = [each.name for each in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom):
                names = [f"{node.module}.{each.name}" for each in node.names]
            for parts in (name.split(".")[:2] for name in names if name != "search"):
                found[own].add(".".join(parts) if ROOT.joinpath(*parts).is_dir() else parts[0])
        found[own].discard(own)
    return found


def test_folders_import_in_one_direction():
    found = dict(imports())
    assert "clustering.files" in found["clustering.pages"]
    order = list(graphlib.TopologicalSorter(found).static_order())  # raises on a circle
    assert order.index("clustering.naming") < order.index("clustering.results")


def test_clustering_imports_no_search_library():
    for folder, others in imports().items():
        if folder.startswith("clustering"):
            assert not {other.split(".")[0] for other in others} & {"search", "optuna", "ray"}


def test_no_private_name_of_optuna_is_used():
    for text in (file.read_text("utf-8") for file in ROOT.glob("search/**/*.py")):
        assert not re.findall(r"(?:from|import) optuna\w*\b.*[. ]_\w", text)
        assert not re.findall(r"(?<!self)\._(?:study_id|trial_id|storage)\b", text)
