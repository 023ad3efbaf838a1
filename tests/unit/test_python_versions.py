"""The source avoids what only some of the supported Pythons get wrong."""

import ast
from pathlib import Path

import barrierc

PACKAGE = Path(barrierc.__file__).parent
INLINED = (ast.ListComp, ast.SetComp, ast.DictComp)


def names(nodes, context):
    return {
        each.id
        for node in nodes
        for each in ast.walk(node)
        if isinstance(each, ast.Name) and isinstance(each.ctx, context)
    }


def clashes(function):
    """The loop variables of its comprehensions that another of them reads as a global."""
    loops = [node for node in ast.walk(function) if isinstance(node, ast.comprehension)]
    targets = {each for loop in loops for each in ast.walk(loop.target)}
    local = {
        node.arg if isinstance(node, ast.arg) else node.id
        for node in ast.walk(function)
        if isinstance(node, ast.arg)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node not in targets)
    }
    inlined = [node for node in ast.walk(function) if isinstance(node, INLINED)]
    nested = {each for node in inlined for each in ast.walk(node) if each is not node}
    outermost = [node for node in inlined if node not in nested]
    read = {
        name for node in outermost for name in names([node], ast.Load) - names([node], ast.Store)
    }
    return (read & names(inlined, ast.Store)) - local


def test_no_comprehension_shadows_a_global_that_its_neighbour_reads():
    """Early releases of Python 3.12 then take the global for an unbound local variable."""
    example = "def f(a): return [type for type in a], {type(each) for each in a}"
    assert clashes(ast.parse(example)) == {"type"}
    found = [
        f"{path.relative_to(PACKAGE)}:{node.lineno}: {name}"
        for path in sorted(PACKAGE.rglob("*.py"))
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.FunctionDef)
        for name in clashes(node)
    ]
    assert not found
