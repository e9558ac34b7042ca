"""The rules that keep search/ easy to change."""

import ast
import graphlib
import re
from collections import defaultdict

from driving import ROOT

FILES = sorted((ROOT / "search").rglob("*.py"))


def imported(file):
    nodes = list(ast.walk(ast.parse(file.read_text())))
    plain = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    froms = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    return plain + [f"{node.module}.{alias.name}" for node in froms for alias in node.names]


def test_folders_import_in_one_direction():
    folders = {file.parent.name for file in FILES}
    uses = defaultdict(set)
    for file in FILES:
        for package, _, rest in (name.partition(".") for name in imported(file)):
            if package == "search" and rest:
                part = rest.partition(".")[0]
                uses[file.parent.name] |= {part if part in folders else "search"} - {
                    file.parent.name
                }
    assert list(graphlib.TopologicalSorter(uses).static_order())[-1] == "search"


def test_no_private_name_of_optuna_is_used():
    for file in FILES:
        assert not [name for name in imported(file) if re.match(r"optuna\w*\b.*\._", name)]
        assert not re.findall(r"(?<!self)\._(?:study_id|trial_id|storage)\b", file.read_text())
