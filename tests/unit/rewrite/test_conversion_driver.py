"""The conversion driver, with small made-up lowerings."""

import pytest

import barrierc
from barrierc.ir.builtin.types import I32, I64, INDEX
from barrierc.rewrite.conversion.driver import Decline, Patterns, Target, TypeConverter, convert

SOURCE = """
func.func @f(%a: index, %b: index) -> index {
  %0 = index.add %a, %b
  %1 = index.mul %0, %a
  return %1 : index
}
"""


class IndexAs(TypeConverter):
    def __init__(self, *types):
        super().__init__()
        self.types = types

    def lower(self, type):
        return self.types if type is INDEX else type


def rules(**by_name):
    patterns = Patterns()
    for name, rule in by_name.items():
        patterns.on(name.replace("_", "."))(rule)
    return patterns


def add(op, b):
    return b.value("arith.addi", b.operand("lhs"), b.operand("rhs"))


def multiply(op, b):
    return b.value("arith.muli", *b.operands)


def body_after(patterns, types, **target):
    module = barrierc.parse(SOURCE)
    convert(module, patterns, Target(**{"legal": ["arith"], **target}), types)
    barrierc.verify(module)
    text = barrierc.to_text(module).replace("builtin.unrealized_conversion_", "")
    return [line.strip() for line in text.splitlines()[2:-2]]


def test_casts_follow_definitions_and_are_shared():
    assert body_after(rules(index_add=add, index_mul=multiply), IndexAs(I64)) == [
        "%0 = cast %arg1 : index to i64",
        "%1 = cast %arg0 : index to i64",
        "%2 = arith.addi %1, %0 : i64",
        "%3 = arith.muli %2, %1 : i64",
        "%4 = cast %3 : i64 to index",
        "return %4 : index",
    ]


def test_one_value_becomes_two():
    def add_halves(op, b):
        return [[b.value("arith.addi", *pair) for pair in zip(*b.expanded, strict=True)]]

    assert body_after(rules(index_add=add_halves), IndexAs(I32, I32))[2:6] == [
        "%2 = arith.addi %1#0, %0#0 : i32",
        "%3 = arith.addi %1#1, %0#1 : i32",
        "%4 = cast %2, %3 : i32, i32 to index",
        "%5 = index.mul %4, %arg0",
    ]


def test_new_ops_are_converted_in_turn():
    def square(op, b):
        return b.value("index.add", op.operands[0], op.operands[0])

    body = body_after(rules(index_add=add, index_mul=square), IndexAs(I64), illegal=["index"])
    assert "%3 = arith.addi %2, %2 : i64" in body


def test_a_rule_that_gives_up_leaves_no_trace():
    def give_up(op, b):
        add(op, b)
        b.convert_block(op.block)
        rest = b.split_block(op.block, op)
        b.add_block(rest.region, [I32], before=rest)
        raise Decline("not today")

    assert body_after(rules(index_add=give_up), IndexAs(I64)) == body_after(Patterns(), None)


def test_the_reason_becomes_help():
    def needs_more(op, b):
        return b.value("index.sub", *op.operands)

    with pytest.raises(barrierc.DiagnosticError) as raised:
        body_after(rules(index_add=needs_more), None, illegal=["index.add"])
    (error,) = raised.value.diagnostics
    assert error.message.startswith("failed to legalize operation 'index.add'")
    assert error.help == ["it needs 'index.sub', which this pass does not lower"]


def test_unreachable_blocks_are_converted_too():
    module = barrierc.parse(SOURCE.replace("  %1 =", "  return %a : index\n^unreachable:\n  %1 ="))
    convert(module, rules(index_add=add, index_mul=multiply), Target(["arith"]), IndexAs(I64))
    assert "index.mul" not in barrierc.to_text(module)


def test_a_uniform_rule_runs_until_it_has_seen_distinct_operands():
    text = """func.func @f(%a: index, %b: index) -> index {
      %0 = index.add %a, %a
      %1 = index.add %0, %b
      %2 = index.add %b, %1
      %3 = index.add %2, %2
      return %3 : index
    }"""
    seen = []

    def subtract_twice(op, b):
        seen.append(op)
        left, right = b.operands
        return b.value("arith.subi", b.value("arith.subi", left, right), right)

    def converted(uniform):
        module, patterns = barrierc.parse(text), Patterns()
        patterns.on("index.add", uniform=uniform)(subtract_twice)
        convert(module, patterns, Target(["arith"]), IndexAs(I64))
        return barrierc.to_text(module, debug_info=True)

    from_cache = converted(uniform=True)
    assert len(seen) == 2
    assert from_cache == converted(uniform=False)
