"""Every op, operand and attribute that the source names by a literal is declared.

A misspelt name would make a rule that never applies, or fail only on the path that reads it.
"""

import ast
import re
from importlib import import_module
from pathlib import Path

import pytest

import barrierc
from barrierc.ir.declaration import OpDef
from barrierc.ir.dialect import all_dialects, dialect_names, op_named
from barrierc.simulator.raising.internal import amdgcn, ptx

PACKAGE = Path(barrierc.__file__).parent
PREFIXES = tuple(f"{name}." for name in dialect_names())
ALL_OPS = [op for dialect in (*all_dialects(), ptx, amdgcn) for op in dialect.ops.values()]

BUILDERS = {"create", "value", "fold", "fold_values"}
BUILDER_KEYWORDS = {"result", "results", "successors", "regions", "extra", None}
TAKE_OP_NAMES = {*BUILDERS, "on", "defined_by", "ancestor", "ops_named", "op_named", "HasParent"}
TAKE_OP_NAMES |= {"Target", "allow", "allow_if", "forbid"}
# Other dialects also lend their prefix to attributes and intrinsics.
ALWAYS_AN_OP = re.compile(r"(arith|affine|cf|index|math|memref|scf|ub)(\.\w+)*\.\w*[^\W_]")

# Methods that take a field's name, with the tables of a declaration in which it may be.
VALUES = ("operands", "results")
FIELDS = {
    **dict.fromkeys(("value", "group", "optional", "type_of", "types_of"), VALUES),
    **dict.fromkeys(("operand", "groups", "set_group"), ("operands",)),
    "get": ("attributes",),
    "region": ("regions",),
}


def find_op(name):
    """Unlike the parser's lookup, this knows the simulator's internal ops."""
    try:
        return op_named(name)
    except LookupError:
        return None


def literals(nodes):
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node
        elif isinstance(node, (ast.Tuple, ast.List, ast.Set)):
            yield from literals(node.elts)


def callee(call):
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def op_name_literals(node):
    if isinstance(node, ast.Call) and callee(node) in TAKE_OP_NAMES:
        given = node.args[:1] if callee(node) in BUILDERS else node.args
        return [each for each in literals(given) if "." in each.value]
    if isinstance(node, ast.Compare) and getattr(node.left, "attr", "") == "name":
        found = literals(node.comparators)
        return [each for each in found if each.value.startswith(PREFIXES)]
    return [each for each in literals([node]) if ALWAYS_AN_OP.fullmatch(each.value)]


def pieces_of_names(node):
    if isinstance(node, ast.Call) and callee(node) in ("startswith", "removeprefix"):
        return literals(node.args)
    return node.values if isinstance(node, ast.JoinedStr) else []


def faults_in_building(call):
    name = next(literals(call.args[:1]), None)
    if callee(call) in BUILDERS and name and (definition := find_op(name.value)):
        for keyword in {each.arg for each in call.keywords} - BUILDER_KEYWORDS:
            if keyword not in definition.attributes:
                yield call, f"{name.value} has no attribute {keyword}"
        if sum(not isinstance(each, ast.Starred) for each in call.args[1:]) > len(
            definition.operands
        ):
            yield call, f"{name.value} has fewer operand groups"


def subjects(function, namespace):
    """The ops that a rule, verifier or folder is for, going by its decorators."""
    found = []
    for decorator in function.decorator_list:
        if isinstance(decorator, ast.Attribute):
            expressions = [decorator.value]
        else:
            names_others = not isinstance(decorator, ast.Call) or callee(decorator) == "shallow"
            expressions = [] if names_others else decorator.args
        try:
            given = eval(ast.unparse(ast.List(expressions)), namespace)
        except NameError:  # made by a function, from its arguments
            return []
        words = [word for each in given if isinstance(each, str) for word in each.split()]
        found += [each for each in [*given, *map(find_op, words)] if isinstance(each, OpDef)]
    return found


def faults_in_fields(scope, definitions, receivers):
    for call in ast.walk(scope):
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute):
            name, tables = next(literals(call.args[:1]), None), FIELDS.get(call.func.attr)
            if not tables or name is None or "." in name.value:
                continue
            if receivers(call.func) and not any(
                name.value in getattr(each, table) for each in definitions for table in tables
            ):
                yield call, f"no {' or '.join(tables)} named {name.value}"


def faults(source, namespace):
    tree = ast.parse(source)
    pieces = {piece for each in ast.walk(tree) for piece in pieces_of_names(each)}
    for node in ast.walk(tree):
        for name in op_name_literals(node):
            if name not in pieces and find_op(name.value) is None:
                yield name, f"no op named {name.value}"
        if isinstance(node, ast.Call):
            yield from faults_in_building(node)
        if isinstance(node, ast.FunctionDef) and (own := subjects(node, namespace)):
            names = {each.arg for each in node.args.args[:2]} & {"op", "b"}
            yield from faults_in_fields(
                node, own, lambda method, names=names: ast.unparse(method.value) in names
            )
    yield from faults_in_fields(tree, ALL_OPS, is_surely_an_op)


def is_surely_an_op(method):
    """Dictionaries have `get` too, and attribute constraints `optional`, and click `group`."""
    receiver = ast.unparse(method.value)
    return receiver in ("op", "b") or (
        method.attr not in ("get", "optional") and receiver != "click"
    )


def test_the_source_names_only_what_is_declared():
    modules = {
        path: import_module(
            ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
                ".__init__"
            )
        )
        for path in sorted(PACKAGE.glob("*/**/*.py"))
        if path.parent != PACKAGE / "triton"  # which needs an extra, and names no op
    }
    found = {
        f"{path.relative_to(PACKAGE)}:{node.lineno}: {fault}"
        for path, module in modules.items()
        for node, fault in faults(path.read_bytes(), vars(module))
    }
    assert not found, "\n".join(sorted(found))


@pytest.mark.parametrize(
    "source",
    [
        'TABLE = {"arith.add": 1}',
        'b.create("llvm.stor", x, p)',
        'op.name in ("gpu.func", "llvm.fun")',
        'b.value("arith.cmpi", x, y, predicat="eq")',
        'b.value("arith.addi", x, y, z)',
        'maker.value("rhz")',
        '@P.on("arith.addi")\ndef rule(op, b): op.get("predicate")',
        '@P.on("memref.load")\ndef rule(op, b): b.operand("value")',
    ],
)
def test_a_wrong_name_is_found(source):
    assert list(faults(source, {}))
