"""Imports go one way, and only the command line prints or exits."""

import ast
from pathlib import Path

import barrierc

PACKAGE = Path(barrierc.__file__).parent

# A part may import the parts of its own layer and of earlier ones.
LAYERS = (
    ("ir",),
    ("semantics", "hardware"),
    ("syntax",),
    ("dialects",),
    ("analysis", "rewrite"),
    ("passes", "targets"),
    ("simulator",),
    ("check", "driver"),
    ("explain",),
    ("__init__",),
    ("cli",),
    ("__main__", "lit"),
)
RANK = {part: rank for rank, layer in enumerate(LAYERS) for part in layer}


def nodes():
    for path in sorted(PACKAGE.rglob("*.py")):
        relative = path.relative_to(PACKAGE)
        for node in ast.walk(ast.parse(path.read_bytes())):
            yield relative, relative.parts[0].removesuffix(".py"), node


def imported_parts(node):
    if isinstance(node, ast.Import):
        names = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        assert not node.level, "imports are absolute"
        names = [f"{node.module}.{alias.name}" for alias in node.names]
    else:
        return []
    paths = [[*name.split("."), ""] for name in names]
    return [path[1] if path[1] in RANK else "__init__" for path in paths if path[0] == "barrierc"]


def test_no_part_imports_a_later_layer():
    upward = [
        f"{path}:{node.lineno} imports {imported}"
        for path, part, node in nodes()
        for imported in imported_parts(node)
        if RANK[imported] > RANK[part]
    ]
    assert not upward


def test_only_the_command_line_prints_or_exits():
    forbidden = {"sys.exit", "os._exit", "sys.stdout", "sys.stderr"}
    found = [
        f"{path}:{node.lineno}"
        for path, part, node in nodes()
        if RANK[part] < RANK["cli"]
        and isinstance(node, ast.Attribute)
        and isinstance(node.value, ast.Name)
        and f"{node.value.id}.{node.attr}" in forbidden
    ]
    assert not found  # ruff looks for print()
