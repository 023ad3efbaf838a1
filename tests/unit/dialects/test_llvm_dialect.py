"""The llvm dialect's uniform intrinsics, identified structs and data layout."""

import pytest

import barrierc
from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.types import FLOATS, INTEGERS, array, pointer, struct
from barrierc.hardware.data_layout import DLTILayout
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.types import F32, I8, I32, INDEX
from barrierc.ir.diagnostics import DiagnosticError
from barrierc.ir.traits import SAME_OPERANDS_AND_RESULT_TYPE


def operand_and_result(op):
    """Types that suit an intrinsic of one of the uniform families; None for any other op."""
    kinds = set(op.operands.values())
    if not op.name.startswith("llvm.intr.") or any(
        each.required for each in op.attributes.values()
    ):
        return None
    if op.name.endswith(".with.overflow"):
        return "i32", "!llvm.struct<(i32, i1)>"
    if ".reduce." in op.name and len(op.operands) == 1:
        lane = "f32" if ".reduce.f" in op.name else "i32"
        return f"vector<4x{lane}>", lane
    if op.has(SAME_OPERANDS_AND_RESULT_TYPE) and kinds in ({FLOATS}, {INTEGERS}):
        return ("f32", "f32") if kinds == {FLOATS} else ("i32", "i32")
    return None


COVERED_OPS = [name for name, op in llvm.load_all().ops.items() if operand_and_result(op)]


@pytest.mark.parametrize("name", COVERED_OPS)
def test_uniform_intrinsic_prints_parses_and_translates(name):
    operand, result = operand_and_result(llvm.ops[name])
    count = len(llvm.ops[name].operands)
    values, types = ", ".join(["%x"] * count), ", ".join([operand] * count)
    module = barrierc.parse(
        f"""llvm.func @f(%x: {operand}) -> {result} {{
              %0 = "{name}"({values}) : ({types}) -> {result}
              llvm.return %0 : {result}
            }}"""
    )
    text = barrierc.to_text(module)
    assert barrierc.to_text(barrierc.parse(text)) == text
    assert f"@{name.replace('intr.', '')}." in barrierc.to_llvmir(module)


@pytest.mark.parametrize("body", ["(i8)", "(i16)", "opaque", '(array<1 x struct<"s">>)'])
def test_a_struct_name_is_free_again_in_the_next_text(body):
    type = f'!llvm.struct<"s", {body}>'
    assert f"({type}, {type})" in barrierc.to_text(barrierc.parse(f"llvm.func @f({type}, {type})"))


def test_ops_out_of_scope_say_so():
    with pytest.raises(DiagnosticError) as caught:
        barrierc.parse("%0 = llvm.intr.coro.size : i64")
    assert "coroutine ops are out of" in caught.value.diagnostics[0].help[0]


def test_sizes_follow_the_nearest_layout():
    module = barrierc.parse(
        """module attributes {dlti.dl_spec = #dlti.dl_spec<
             index = 32, !llvm.ptr<3> = dense<32> : vector<3xi64>>} {}"""
    )
    layout = DLTILayout(module)
    types = [INDEX, pointer(), pointer(3), vector(3, F32), struct([I8, I32]), array(3, pointer(3))]
    assert [layout.size(each) for each in types] == [4, 8, 4, 16, 8, 12]
    assert layout.size(struct([I8, I32], packed=True)) == 5
