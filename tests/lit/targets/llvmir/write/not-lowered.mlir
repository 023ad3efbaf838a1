// RUN: not barrierc translate --mlir-to-llvmir --split-input-file %s 2>&1 | filecheck %s

// CHECK: error: cannot be converted to LLVM IR: missing `LLVMTranslationDialectInterface` registration for dialect for op: arith.addi
// CHECK: 'arith.addi' is not lowered (lines 7, 8): use --convert-arith-to-llvm
// CHECK: 'math.sqrt' is not lowered (line 9): use --convert-math-to-llvm
llvm.func @left(%i: i32, %f: f32) {
  %0 = arith.addi %i, %i : i32
  %1 = arith.addi %0, %i : i32
  %2 = math.sqrt %f : f32
  llvm.return
}

// -----

// CHECK: error: LLVM Translation failed for operation: builtin.unrealized_conversion_cast
// CHECK: this cast is kept alive by 'index.add' on line {{[0-9]+}}, which uses its result
llvm.func @kept(%n: i64) {
  %0 = builtin.unrealized_conversion_cast %n : i64 to index
  %1 = index.add %0, %0
  llvm.return
}

// -----

// CHECK: nothing needs this cast any more
// CHECK: --reconcile-unrealized-casts removes it
llvm.func @round_trip(%n: i64) -> i64 {
  %0 = builtin.unrealized_conversion_cast %n : i64 to index
  %1 = builtin.unrealized_conversion_cast %0 : index to i64
  llvm.return %1 : i64
}

// -----

// CHECK: this cast turns 'i64' into 'i32', and no other op is to blame
llvm.func @widths(%n: i64) -> i32 {
  %0 = builtin.unrealized_conversion_cast %n : i64 to index
  %1 = builtin.unrealized_conversion_cast %0 : index to i32
  llvm.return %1 : i32
}
