"""Imports go one way and never in a circle, and only the command line prints or exits."""

import ast
from collections import Counter
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import barrierc

PACKAGE = Path(barrierc.__file__).parent

# A part may import itself and the parts of earlier layers.
LAYERS = (
    ("hints",),
    ("bundle", "cache"),
    ("ir",),
    ("semantics", "hardware"),
    ("syntax",),
    ("dialects",),
    ("analysis",),
    ("rewrite",),
    ("passes", "targets"),
    ("simulator",),
    ("check", "driver"),
    ("explain",),
    ("__init__",),
    ("cli",),
    ("__main__", "lit", "triton"),
)
RANK = {part: rank for rank, layer in enumerate(LAYERS) for part in layer}
MOST_MODULES_IN_FOLDER = 16


@cache
def modules():
    """The syntax tree of each module, by its dotted name."""
    return {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): ast.parse(path.read_bytes())
        for path in sorted(PACKAGE.rglob("*.py"))
    }


def part_of(module):
    return f"{module}.__init__".split(".")[1]


def names_imported(node, module):
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        assert not node.level, "imports are absolute"
        names = [f"{node.module}.{alias.name}" for alias in node.names]
        return [name if name in modules() else node.module for name in names]
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "import_module":
        text = ast.unparse(node.args[0]).replace("{__name__}", module)
        return [text.removeprefix("f").strip("'")]
    return []


@cache
def imports_of(module):
    """Each module of the package that it imports, and whether it does so at run time."""
    found = {}
    pending = [(modules()[module], True)]
    while pending:
        node, runs = pending.pop()
        for name in names_imported(node, module):
            if name in modules() and name != module:
                found[name] = runs or found.get(name, False)
        is_guard = isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"
        skipped = node.body if is_guard else ()
        pending += [(child, runs and child not in skipped) for child in ast.iter_child_nodes(node)]
    return found


def circles():
    """Enough of them that, with one import of each gone, no other is left."""
    graph = {each: [name for name, runs in imports_of(each).items() if runs] for each in modules()}
    while True:
        try:
            return TopologicalSorter(graph).prepare()
        except CycleError as error:
            circle = error.args[1][::-1]
            graph[circle[0]].remove(circle[1])
            yield circle


def test_parts_import_only_earlier_layers():
    upward = [
        f"{module} imports {name}"
        for module in modules()
        for name in imports_of(module)
        if part_of(name) != part_of(module) and RANK[part_of(name)] >= RANK[part_of(module)]
    ]
    assert not upward


def test_no_modules_import_each_other():
    assert not [" -> ".join(each) for each in circles()]


def test_folders_are_small_enough_to_survey():
    """A dialect's folder is a table of its topics, so it may be long."""
    sizes = Counter(path.parent for path in PACKAGE.rglob("*.py") if path.stem != "__init__")
    folders = {folder.relative_to(PACKAGE): size for folder, size in sizes.items()}
    crowded = [folder for folder, size in folders.items() if size > MOST_MODULES_IN_FOLDER]
    assert not [folder for folder in crowded if folder.parts[0] != "dialects"]


def test_only_the_command_line_prints_or_exits():
    forbidden = {"sys.exit", "os._exit", "sys.stdout", "sys.stderr"}
    found = [
        f"{module}:{node.lineno}"
        for module, tree in modules().items()
        if RANK[part_of(module)] < RANK["cli"]
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute)
        and isinstance(node.value, ast.Name)
        and f"{node.value.id}.{node.attr}" in forbidden
    ]
    assert not found  # ruff looks for print()
