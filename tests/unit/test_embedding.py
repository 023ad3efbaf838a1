"""The API inside another program: edits by hand, the interpreter's state, copies and memory."""

import copy
import gc
import pickle
import random
import sys
import weakref

import pytest
from corpus import parse, valid_chunks, wrong_use_lists

import barrierc
from barrierc.syntax.lexer import MAX_NESTING

PRODUCT = """
llvm.func @f(%a: i32, %b: i32) -> i32 {
  %sum = llvm.add %a, %a : i32
  %product = llvm.mul %a, %b : i32
  llvm.return %sum : i32
}
llvm.func @g(%c: i32) {
  llvm.return
}
"""
ENTRY_POINTS = [
    barrierc.verify,
    barrierc.to_llvmir,
    barrierc.to_spirv,
    barrierc.check_kernels,
    lambda module: barrierc.run_passes(module, "cse"),
]


def product(tracked=True):
    module = barrierc.parse(PRODUCT)
    ops = module.walk()
    if tracked:
        ops[2].results[0].users()
    return ops


@pytest.mark.parametrize("tracked", [False, True])
@pytest.mark.parametrize("verified", [False, True])
def test_an_operand_changed_in_place_counts(tracked, verified):
    module, _, _, mul, ret, *_ = product(tracked)
    ret.operands[0] = mul.results[0]
    if verified:
        barrierc.verify(module)
        assert mul.results[0].users() == [ret]
    barrierc.run_passes(module, "cse")
    assert "%3 = mul i32 %0, %1\n  ret i32 %3" in barrierc.to_llvmir(module)


def test_the_number_of_uses_is_mended_too():
    module = barrierc.parse(
        'func.func @f(%a: i1, %b: i1) { "t.a"(%a, %a, %b) : (i1, i1, i1) -> ()\n return }',
        allow_unregistered=True,
    )
    op = module.walk()[2]
    op.operands[0].users()
    op.operands[1] = op.operands[2]
    barrierc.verify(module)
    assert not wrong_use_lists(module)


def entry(function):
    return function.regions[0].blocks[0]


# Each takes the ops of PRODUCT: module, f, add, mul, return, g, return.
DAMAGE = {
    "erased while used": lambda ops: ops[2].erase(),
    "extra operand": lambda ops: ops[2].operands.append(ops[2].operands[0]),
    "no operands": lambda ops: setattr(ops[2], "operands", []),
    "foreign operand": lambda ops: ops[4].set_operand(0, entry(ops[5]).arguments[0]),
    "other module's operand": lambda ops: ops[4].set_operand(0, product()[2].results[0]),
    "foreign result": lambda ops: ops[2].results.append(ops[3].results[0]),
    "no results": lambda ops: setattr(ops[2], "results", []),
    "retyped result": lambda ops: setattr(ops[2].results[0], "type", barrierc.parse_type("i8")),
    "disowned result": lambda ops: setattr(ops[2].results[0], "op", ops[3]),
    "dropped argument": lambda ops: entry(ops[1]).arguments.pop(),
    "argument twice": lambda ops: entry(ops[5]).arguments.append(entry(ops[5]).arguments[0]),
    "dropped region": lambda ops: ops[1].regions.clear(),
    "shared region": lambda ops: setattr(ops[5], "regions", ops[1].regions),
    "circle": lambda ops: ops[1].regions[0].blocks.append(entry(ops[0])),
    "use before definition": lambda ops: ops[3].operands[0].replace_uses(ops[3].results[0]),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("enter", ENTRY_POINTS)
def test_a_damaged_tree_is_refused(damage, enter):
    ops = product()
    DAMAGE[damage](ops)
    with pytest.raises(barrierc.DiagnosticError, match=r"<input>:\d"):
        enter(ops[0])


def test_an_invalid_tree_prints_in_the_generic_form():
    module, _, add, *_ = product()
    add.erase()
    assert '"llvm.return"(<<UNKNOWN SSA VALUE>>)' in barrierc.to_text(module)


def test_changes_that_would_break_more_than_one_tree_are_refused_at_once():
    module, function, add, mul, ret, *_ = product()
    for shared in (function.operands, ret.results, add.regions, add.successors):
        with pytest.raises(TypeError):
            shared.append(add)
    with pytest.raises(ValueError, match="cannot move"):
        function.move_before(add)
    builder = barrierc.Builder()
    builder.place_before(mul)
    mul.erase()
    with pytest.raises(ValueError, match="left the block"):
        builder.clone(add)
    barrierc.verify(module)


def test_entry_points_leave_a_sound_tree_alone():
    for chunk in random.Random(0).sample(valid_chunks(), 60):
        module = parse(chunk.text)
        results = [result for op in module.walk() for result in op.results]
        lists = [result.use_counts() for result in results]
        assert barrierc.to_text(module).count('"builtin.module"') == 0, chunk.name
        assert all(result.uses is uses for result, uses in zip(results, lists)), chunk.name


def nested(depth):
    return "func.func @f() {" + "scf.execute_region {" * depth + "scf.yield }" * depth + "return }"


def deepest_allowed(text_of):
    for depth in range(MAX_NESTING + 1, 0, -1):
        try:
            return barrierc.parse(text_of(depth))
        except barrierc.DiagnosticError:
            continue
    raise AssertionError("no depth is allowed")


@pytest.fixture
def little_stack():
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(300)
    yield
    left = sys.getrecursionlimit()
    sys.setrecursionlimit(limit)
    assert left == 300


def test_the_deepest_regions_work_and_the_recursion_limit_is_left_alone(little_stack):
    module = deepest_allowed(nested)
    assert len(module.walk()) > MAX_NESTING
    text = barrierc.to_text(module)
    assert barrierc.to_text(pickle.loads(pickle.dumps(module))) == text
    twin = copy.deepcopy(module)
    twin.walk()[2].erase()
    assert len(twin.walk()) == 3
    assert barrierc.check_kernels(
        barrierc.parse("llvm.func @k() attributes {nvvm.kernel} {llvm.return}")
    )
    barrierc.run_passes(module, "convert-scf-to-cf", "convert-to-llvm")
    assert "ret void" in barrierc.to_llvmir(module)


def test_the_deepest_type_works(little_stack):
    module = deepest_allowed(lambda n: f"func.func private @f({'tuple<' * n}{'>' * n})")
    twin = pickle.loads(pickle.dumps(module))
    assert str(twin.walk()[1].attributes()["function_type"]).count("tuple") > MAX_NESTING - 5


COPIERS = [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))]


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_is_equal_and_apart(copier):
    for chunk in random.Random(1).sample(valid_chunks(), 80):
        module = parse(chunk.text)
        twin = copier(module)
        texts = [barrierc.to_text(each, debug_info=True) for each in (module, twin)]
        assert texts[0] == texts[1], chunk.name
        assert not set(module.walk()) & set(twin.walk())
        assert not wrong_use_lists(module)


@pytest.mark.parametrize("copier", COPIERS[1:])
def test_parts_are_copied_with_their_tree(copier):
    module, function, add, *_ = product()
    twin, op, value, block = copier([module, add, add.results[0], entry(function)])
    assert twin is not module
    assert (op, value, block) == (twin.walk()[2], op.results[0], entry(twin.walk()[1]))


RACE = """
llvm.mlir.global internal @slot() {addr_space = 3 : i32} : i32
llvm.func @k() attributes {nvvm.kernel} {
  %id = nvvm.read.ptx.sreg.tid.x : i32
  %slot = llvm.mlir.addressof @slot : !llvm.ptr<3>
  llvm.store %id, %slot : i32, !llvm.ptr<3>
  llvm.return
}
"""


@pytest.mark.parametrize("copier", COPIERS)
def test_reports_and_errors_are_copied(copier):
    (report,) = barrierc.check_kernels(barrierc.parse(RACE), target="sm_80", block=[64])
    said = [str(each) for each in report.diagnostics()]
    assert said[0].startswith("<input>:6:3: error: race")
    assert [str(each) for each in copier(report).diagnostics()] == said
    assert [str(copier(each)) for each in report.diagnostics()] == said
    error = copier(barrierc.PipelineError("message", "help"))
    assert (error.message, error.help) == ("message", "help")


NUMBERS = list(range(2000))
LARGE = {
    "dense": f"llvm.mlir.global @g(dense<{NUMBERS}> : tensor<2000xi32>) : !llvm.array<2000 x i32>",
    "string": f'llvm.mlir.global @g("{"x" * 2000}")',
    "folded": f"""
        memref.global "private" constant @g : memref<2000xi32> = dense<{NUMBERS}>
        func.func @f(%i: index) -> (i32, vector<2000xi32>) {{
          %g = memref.get_global @g : memref<2000xi32>
          %x = memref.load %g[%i] : memref<2000xi32>
          %v = arith.constant dense<{NUMBERS}> : vector<2000xi32>
          %w = arith.constant dense<{NUMBERS}> : vector<2000xi32>
          %sum = arith.addi %v, %w : vector<2000xi32>
          return %x, %sum : i32, vector<2000xi32>
        }}""",
    "resource": """
        llvm.mlir.global @g(dense_resource<r> : tensor<1xi32>) : !llvm.array<1 x i32>
        {-# dialect_resources: {builtin: {r: "0x0400000001000000"}} #-}""",
}


@pytest.mark.parametrize("kind", LARGE)
def test_large_constants_are_freed_with_their_module(kind):
    def large_in(module):
        attributes = [each for op in module.walk() for each in op.attributes().values()]
        return [weakref.ref(each) for each in attributes if each.is_large]

    module = barrierc.parse(LARGE[kind])
    held = large_in(module)
    barrierc.run_passes(module, "canonicalize", "convert-to-llvm")
    held += large_in(module)
    assert barrierc.to_text(module)
    assert barrierc.to_llvmir(module)
    assert held
    del module
    gc.collect()
    assert [each() for each in held] == [None] * len(held)


def test_equal_large_constants_are_still_one():
    module = barrierc.parse(LARGE["folded"])
    barrierc.run_passes(module, "cse")
    assert barrierc.to_text(module).count("arith.constant") == 1


@pytest.mark.parametrize("was_collecting", [True, False])
def test_the_garbage_collector_is_left_as_it_was(was_collecting):
    (gc.enable if was_collecting else gc.disable)()
    try:
        barrierc.to_text(barrierc.parse("module {}"))
        with pytest.raises(barrierc.DiagnosticError):
            barrierc.parse("module {")
        assert gc.isenabled() == was_collecting
    finally:
        gc.enable()
