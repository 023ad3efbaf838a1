"""How each kind of parameter takes what the API gives it."""

import numpy as np
import pytest

import barrierc

COPY = """llvm.func @copy(%from: !llvm.ptr, %to: !llvm.ptr) attributes {nvvm.kernel} {
  %t = nvvm.read.ptx.sreg.tid.x : i32
  %source = llvm.getelementptr %from[%t] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %target = llvm.getelementptr %to[%t] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %value = llvm.load %source : !llvm.ptr -> i32
  llvm.store %value, %target : i32, !llvm.ptr
  llvm.return
}"""
# Each thread adds its id to its own copy of the number, and stores that.
BY_VALUE = """!pair = !llvm.struct<(ptr, i32, f64)>
llvm.func @k(%pair: !llvm.ptr {llvm.byval = !pair ATTRIBUTE}) attributes {nvvm.kernel} {
  %t = nvvm.read.ptx.sreg.tid.x : i32
  %out = llvm.load %pair : !llvm.ptr -> !llvm.ptr
  %field = llvm.getelementptr %pair[0, 1] : (!llvm.ptr) -> !llvm.ptr, !pair
  %old = llvm.load %field : !llvm.ptr -> i32
  %sum = llvm.add %old, %t : i32
  llvm.store %sum, %field : i32, !llvm.ptr
  %new = llvm.load %field : !llvm.ptr -> i32
  %at = llvm.getelementptr %out[%t] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  llvm.store %new, %at : i32, !llvm.ptr
  llvm.return
}"""
FILL = """func.func @fill(%out: TYPE) {
  %i = gpu.thread_id x
  %j = gpu.thread_id y
  %value = arith.index_cast %i : index to i32
  memref.store %value, %out[%i, %j] : TYPE
  return
}"""


def test_arrays_change_in_place():
    source, target = np.arange(8, dtype=np.int32), np.zeros(8, np.int32)
    assert barrierc.run(barrierc.parse(COPY), source, target, block=[8]) == ""
    assert np.array_equal(target, source)


def test_a_check_leaves_arrays_as_they_are():
    source, target = np.arange(8, dtype=np.int32), np.zeros(8, np.int32)
    (report,) = barrierc.check_kernels(barrierc.parse(COPY), arguments=[source, target], block=[8])
    assert report.verdict == "clean"
    assert not target.any()


def test_arrays_that_overlap_are_one_buffer():
    whole = np.arange(9, dtype=np.int32)
    with pytest.raises(barrierc.DiagnosticError, match="race"):
        barrierc.run(barrierc.parse(COPY), whole[1:], whole[:-1], block=[8])
    whole = np.arange(8, dtype=np.int32)
    barrierc.run(barrierc.parse(COPY), whole[4:], whole[:4], block=[4])
    assert whole.tolist() == [4, 5, 6, 7] * 2


def test_an_array_bounds_its_pointer():
    with pytest.raises(barrierc.DiagnosticError, match="bytes 16 to 19 of %to, which has 16"):
        barrierc.run(barrierc.parse(COPY), np.zeros(8, np.int32), np.zeros(4, np.int32), block=[8])


def test_a_read_only_array_may_be_read_and_not_changed():
    frozen, other = np.frombuffer(bytes(range(16)), np.int32), np.zeros(4, np.int32)
    with pytest.raises(ValueError, match="changes %to, whose array is read-only"):
        barrierc.run(barrierc.parse(COPY), other, frozen, block=[4])
    barrierc.run(barrierc.parse(COPY), frozen, other, block=[4])
    assert np.array_equal(other, frozen)


def test_each_thread_has_its_own_copy_of_a_struct():
    out = np.zeros(64, np.int32)
    barrierc.run(barrierc.parse(BY_VALUE.replace("ATTRIBUTE", "")), [out, 100], block=[64])
    assert np.array_equal(out, 100 + np.arange(64))


def test_a_grid_constant_has_one_copy():
    module = barrierc.parse(BY_VALUE.replace("ATTRIBUTE", ", nvvm.grid_constant"))
    (report,) = barrierc.check_kernels(module, block=[64])
    assert [each.kind for each in report.findings] == ["race"]


def test_the_members_that_are_left_out_are_unknown():
    module = barrierc.parse(BY_VALUE.replace("ATTRIBUTE", ""))
    with pytest.raises(barrierc.DiagnosticError, match=r"depends on the argument %pair\.1"):
        barrierc.run(module, [np.zeros(64, np.int32)], block=[64])
    with pytest.raises(ValueError, match="cannot be a list of 4"):
        barrierc.run(module, [None] * 4, block=[64])


def test_a_memref_takes_the_strides_of_a_view_if_its_type_allows():
    whole = np.zeros((3, 4), np.int32)
    strided = barrierc.parse(FILL.replace("TYPE", "memref<?x?xi32, strided<[?, ?]>>"))
    barrierc.run(strided, whole.T, block=[4, 3])
    assert whole.tolist() == [[0, 1, 2, 3]] * 3
    with pytest.raises(ValueError, match="cannot be an array of 4x3xint32"):
        barrierc.run(barrierc.parse(FILL.replace("TYPE", "memref<?x?xi32>")), whole.T, block=[4, 3])


def test_a_tensor_map_that_the_driver_would_refuse_is_refused():
    described = {"tensor_map": {"box": [3]}, "array": np.zeros(64, np.float32)}
    with pytest.raises(ValueError, match=r"arguments\[0\].tensor_map is not valid: a row"):
        barrierc.run(barrierc.parse(COPY), described, block=[1])


def test_a_tensor_map_cannot_stand_for_a_value_that_only_an_op_can_make():
    module = barrierc.parse("""func.func @k(%base: !amdgpu.tdm_base<i32>) {
      %0 = amdgpu.make_dma_descriptor %base globalSize [8, 8] globalStride [8, 1] sharedSize [2, 8]
          : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor
      return
    }""")
    described = {"tensor_map": {"box": [4]}, "array": np.zeros(64, np.float32)}
    (report,) = barrierc.check_kernels(module, arguments=[described], block=[1])
    assert "which no launch can pass" in report.gaps[0].message


def test_parameters_of_llvm_ir_have_their_names():
    text = """%pair = type { i32, i32 }
define ptx_kernel void @k(ptr byval(%pair) %0, i32 %"a, b", <2 x i32> %1, i32 %n) {
  ret void
}"""
    given = {"a, b": 1, "n": 2, "1": [3, 4]}
    (report,) = barrierc.check_kernels(barrierc.parse_llvmir(text), arguments=given, block=[1])
    assert {"%a, b is 1", "%n is 2"} <= set(report.assumptions)
