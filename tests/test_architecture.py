"""What import-linter's layers do not cover."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import throwbook

SOURCE = Path(throwbook.__file__).parent


def test_no_modules_import_each_other_in_a_circle():
    paths = {".".join(path.relative_to(SOURCE.parent).with_suffix("").parts): path for path in SOURCE.rglob("*.py")}
    graph = {}
    for module, path in paths.items():
        imports = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom)]
        named = {
            name for node in imports for each in node.names for name in (node.module, f"{node.module}.{each.name}")
        }
        graph[module] = named & paths.keys()
    assert graph["throwbook.api.ruleset"]
    assert len(list(TopologicalSorter(graph).static_order())) == len(paths)
