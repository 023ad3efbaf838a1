// RUN: barrierc opt --canonicalize %s | filecheck %s

// CHECK-LABEL: @numbers
// CHECK-DAG:   %[[MOD:.*]] = spirv.Constant dense<[2, -1]> : vector<2xi32>
// CHECK-DAG:   %[[TRUE:.*]] = spirv.Constant true
// CHECK:       %[[KEPT:.*]] = spirv.UDiv %arg0, %cst0_i32
// CHECK:       return %arg0, %[[MOD]], %[[TRUE]], %[[KEPT]]
func.func @numbers(%x: i32) -> (i32, vector<2xi32>, i1, i32) {
  %zero = spirv.Constant 0 : i32
  %same = spirv.BitwiseXor %zero, %x : i32
  %a = spirv.Constant dense<[-7, 5]> : vector<2xi32>
  %b = spirv.Constant dense<[3, -2]> : vector<2xi32>
  %modulo = spirv.SMod %a, %b : vector<2xi32>
  %holds = spirv.ULessThanEqual %same, %x : i32
  %undefined = spirv.UDiv %x, %zero : i32
  return %same, %modulo, %holds, %undefined : i32, vector<2xi32>, i1, i32
}

// An insert into the part that is extracted cannot be looked past.
// CHECK-LABEL: @overlap
// CHECK:       %[[NEW:.*]] = spirv.CompositeInsert
// CHECK-NEXT:  %[[ROW:.*]] = spirv.CompositeExtract %[[NEW]][0 : i32]
// CHECK-NEXT:  return %[[ROW]], %arg0
func.func @overlap(%row: vector<2xf32>, %x: f32) -> (vector<2xf32>, vector<2xf32>) {
  %rows = spirv.CompositeConstruct %row, %row : (vector<2xf32>, vector<2xf32>) -> !spirv.array<2 x vector<2xf32>>
  %new = spirv.CompositeInsert %x, %rows[0 : i32, 1 : i32] : f32 into !spirv.array<2 x vector<2xf32>>
  %first = spirv.CompositeExtract %new[0 : i32] : !spirv.array<2 x vector<2xf32>>
  %second = spirv.CompositeExtract %new[1 : i32] : !spirv.array<2 x vector<2xf32>>
  return %first, %second : vector<2xf32>, vector<2xf32>
}

// CHECK-LABEL: @stores
// CHECK-NEXT:  %[[CHOSEN:.*]] = spirv.Select %arg0, %arg2, %arg3 : i1, f32
// CHECK-NEXT:  spirv.Store "Function" %arg1, %[[CHOSEN]] : f32
func.func @stores(%c: i1, %p: !spirv.ptr<f32, Function>, %a: f32, %b: f32) {
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^then, ^else
  ^then:
    spirv.Store "Function" %p, %a : f32
    spirv.Branch ^merge
  ^else:
    spirv.Store "Function" %p, %b : f32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  return
}

// CHECK-LABEL: @wrapped
// CHECK:       spirv.SpecConstantOperation wraps "spirv.IAdd"
func.func @wrapped() -> i32 {
  %one = spirv.Constant 1 : i32
  %two = spirv.SpecConstantOperation wraps "spirv.IAdd"(%one, %one) : (i32, i32) -> i32
  return %two : i32
}

// A merge block stays, though nothing reaches it.
// CHECK-LABEL: @both_return
// CHECK:       spirv.mlir.merge
spirv.func @both_return(%c: i1, %a: f32, %b: f32) -> f32 "None" {
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^then, ^else
  ^then:
    spirv.ReturnValue %a : f32
  ^else:
    spirv.ReturnValue %b : f32
  ^merge:
    spirv.mlir.merge
  }
  spirv.Unreachable
}

// The condition would not outlive the selection.
// CHECK-LABEL: @condition_is_an_argument
// CHECK:       spirv.mlir.selection
func.func @condition_is_an_argument(%p: !spirv.ptr<i32, Function>, %a: i32, %b: i32) {
  spirv.mlir.selection {
  ^header(%c: i1):
    spirv.BranchConditional %c, ^then, ^else
  ^then:
    spirv.Store "Function" %p, %a : i32
    spirv.Branch ^end
  ^else:
    spirv.Store "Function" %p, %b : i32
    spirv.Branch ^end
  ^end:
    spirv.mlir.merge
  }
  return
}

// The sum comes first, and then the carry.
// CHECK-LABEL: @carry
// CHECK:       spirv.CompositeConstruct %arg0, %cst0_i32
func.func @carry(%x: i32) -> !spirv.struct<(i32, i32)> {
  %zero = spirv.Constant 0 : i32
  %sum = spirv.IAddCarry %x, %zero : !spirv.struct<(i32, i32)>
  return %sum : !spirv.struct<(i32, i32)>
}
