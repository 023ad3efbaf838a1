// RUN: barrierc opt %s --convert-func-to-llvm --split-input-file | filecheck %s

// CHECK: llvm.func @chain(!llvm.struct<"_Converted.node", (i64, array<1 x struct<"_Converted.node">>)>)
func.func private @chain(!llvm.struct<"node", (index, array<1 x struct<"node">>)>)

// -----

// The converted struct's name is taken, so the function stays as it is.
// CHECK: func.func private @clash
llvm.func @other(!llvm.struct<"_Converted.node", (f32)>)
func.func private @clash(!llvm.struct<"node", (index)>)
