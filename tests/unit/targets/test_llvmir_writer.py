"""The LLVM IR writer's templates, folding and independence of earlier work."""

import operator
import random
import re
from unittest.mock import Mock

import pytest

import barrierc
from barrierc.targets.llvmir.write.constants import insertions

OPERATORS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
MASK = 0xFFFF


def translated(text):
    return barrierc.to_llvmir(barrierc.parse(text))


def random_function(rng, argument):
    """A function that mixes constants with its argument, and what it returns for `argument`."""
    lines, values = [], {"%x": argument}
    for index in range(60):
        name = f"%v{index}"
        if rng.random() < 0.35:
            values[name] = rng.randrange(8)
            lines.append(f"{name} = llvm.mlir.constant({values[name]} : i16) : i16")
        else:
            opcode = rng.choice(list(OPERATORS))
            left, right = rng.choices(list(values)[-6:] + ["%x"], k=2)
            values[name] = OPERATORS[opcode](values[left], values[right]) & MASK
            lines.append(f"{name} = llvm.{opcode} {left}, {right} : i16")
    body = "\n".join(lines)
    return f"llvm.func @f(%x: i16) -> i16 {{\n{body}\nllvm.return {name} : i16\n}}", values[name]


@pytest.mark.parametrize("seed", range(20))
def test_one_signature_serves_both_folded_and_written_ops(seed):
    rng = random.Random(seed)
    known = {"%0": rng.randrange(MASK)}
    text, expected = random_function(rng, known["%0"])
    output = translated(text)

    def read(operand):
        return known[operand] if operand.startswith("%") else int(operand) & MASK

    instructions = re.findall(r"(%\d+) = (\w+) i16 (\S+), (\S+)", output)
    for number, (name, opcode, left, right) in enumerate(instructions, 2):
        assert name == f"%{number}"
        assert "%" in left + right, "two constants were left unfolded"
        known[name] = OPERATORS[opcode](read(left), read(right)) & MASK
    assert read(re.search(r"ret i16 (\S+)", output)[1]) == expected


def test_translation_leaves_the_tree_as_it_is():
    root = barrierc.parse("""
        llvm.func @f(%c: i1, %a: i32, %b: i32) {
          llvm.cond_br %c, ^join(%a : i32), ^join(%b : i32)
        ^join(%r: i32):
          llvm.return
        }""")
    before, first = barrierc.to_text(root), barrierc.to_llvmir(root)
    assert barrierc.to_text(root) == before
    assert barrierc.to_llvmir(root) == first


def test_a_struct_does_not_outlive_its_module():
    assert "%s = type { i8 }" in translated('llvm.func @f(!llvm.struct<"s", (i8)>)')
    assert "%s = type { i32 }" in translated('llvm.func @f(!llvm.struct<"s", (i32)>)')
    assert "type" not in translated('llvm.mlir.global @g("%s")')


def test_a_long_chain_of_blocks_in_reverse_needs_no_recursion():
    count = 3000
    blocks = [f"^b{index}: llvm.br ^b{index + 1}" for index in reversed(range(count))]
    body = "\n".join(["llvm.br ^b0", f"^b{count}: llvm.return", *blocks])
    output = translated(f"llvm.func @f() {{\n{body}\n}}")
    assert f"br label %{count + 1}\n\n1:" in output


def test_control_characters_in_strings_are_not_taken_for_holes_or_marks():
    output = translated(r"""
        llvm.func @f() {
          llvm.inline_asm "\010\01\000\00", "" : () -> ()
          llvm.return
        }""")
    assert r'asm "\010\01\000\00", ""()' in output


def test_a_table_built_by_insertions_folds_to_one_constant():
    count = 2000
    type = f"!llvm.array<{count} x struct<(i8, i8)>>"
    lines = [f"%v{at + 1} = llvm.insertvalue %one, %v{at}[{at}, 1] : {type}" for at in range(count)]
    body = "\n".join(lines)
    output = translated(f"""
        llvm.mlir.global @table() : {type} {{
          %one = llvm.mlir.constant(1 : i8) : i8
          %v0 = llvm.mlir.zero : {type}
          {body}
          llvm.return %v{count} : {type}
        }}""")
    assert output.count("{ i8 0, i8 1 }") == count


@pytest.mark.parametrize("is_vector", [False, True])
def test_insertions_in_a_function_fold_only_where_they_are_used(is_vector, monkeypatch):
    count = 600
    type = f"vector<{count}xi16>" if is_vector else f"!llvm.array<{count} x i16>"
    lines = [f"%v0 = llvm.mlir.zero : {type}"]
    for at in range(count):
        insert = f"insertelement %c{at}, %v{at}[%c{at} : i16]"
        insert = insert if is_vector else f"insertvalue %c{at}, %v{at}[{at}]"
        lines += [f"%c{at} = llvm.mlir.constant({at} : i16) : i16"]
        lines += [f"%v{at + 1} = llvm.{insert} : {type}"]
    lines += [f"llvm.store %v3, %p : {type}, !llvm.ptr", f"llvm.return %v{count} : {type}"]
    fold = Mock(wraps=insertions.insert_values)
    monkeypatch.setattr(insertions, "insert_values", fold)
    body = "\n".join(lines)
    output = translated(f"llvm.func @f(%p: !llvm.ptr) -> {type} {{\n{body}\n}}")
    assert ", ".join(f"i16 {at}" for at in [0, 1, 2] + [0] * (count - 3)) in output
    assert ", ".join(f"i16 {at}" for at in range(count)) in output
    assert fold.call_count == 2


def test_a_constant_expression_that_doubles_ends_in_instructions():
    sums = [f"%v{at + 1} = llvm.add %v{at}, %v{at} : i64" for at in range(60)]
    output = translated(f"""
        llvm.func @f() -> i64 {{
          %p = llvm.mlir.addressof @f : !llvm.ptr
          %v0 = llvm.ptrtoint %p : !llvm.ptr to i64
          {" ".join(sums)}
          llvm.return %v60 : i64
        }}""")
    assert len(output) < 30_000
    assert re.search(r"(%\d+) = add i64 (%\d+), \2\n  ret i64 \1", output)


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("shl %n, %n : i100000", "shl i100000 90000, 90000"),
        ("zext %n : i100000 to i200000", "zext i100000 90000 to i200000"),
    ],
)
def test_very_wide_integers_are_left_to_llvm(op, expected):
    type = op.split()[-1]
    output = translated(f"""
        llvm.func @f() -> {type} {{
          %n = llvm.mlir.constant(90000 : i100000) : i100000
          %r = llvm.{op}
          llvm.return %r : {type}
        }}""")
    assert expected in output


@pytest.mark.parametrize("value", [7 << 16_000, -(7 << 16_000)], ids=["positive", "negative"])
def test_a_constant_too_long_for_decimal_keeps_its_bits(value):
    source = f"""llvm.func @f(%x: i20000) -> i20000 {{
      %0 = llvm.mlir.constant({hex(value)} : i20000) : i20000
      llvm.switch %x : i20000, ^done [{hex(value)}: ^done]
    ^done:
      llvm.return %0 : i20000
    }}"""
    text = translated(barrierc.to_text(barrierc.parse(source)))
    written = re.findall(r"i20000 u0x(\w+)", text)
    assert [int(digits, 16) for digits in written] == [value % (1 << 20_000)] * 2


def test_a_struct_may_be_called_vscale():
    assert "@g = external global %vscale" in translated(
        'llvm.mlir.global @g() : !llvm.struct<"vscale", (i8)>'
    )


def test_a_flag_is_written_as_a_number():
    output = translated("""
        llvm.func @f() attributes {
          vec_type_hint = #llvm.vec_type_hint<hint = i32, is_signed = true>
        }""")
    assert "!{i32 undef, i32 1}" in output
