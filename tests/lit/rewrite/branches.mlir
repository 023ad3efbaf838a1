// RUN: barrierc opt %s --canonicalize=test-convergence | filecheck %s
// RUN: barrierc opt %s --canonicalize=region-simplify=aggressive | filecheck %s --check-prefix=MERGED

func.func private @use(i32)

// CHECK-LABEL: @known_way
// CHECK-NEXT: return %arg1
func.func @known_way(%a: i32, %b: i32) -> i32 {
  %true = arith.constant true
  %three = arith.constant 3 : i8
  cf.assert %true, "cannot fail"
  cf.cond_br %true, ^pick, ^done(%a : i32)
^pick:
  cf.switch %three : i8, [default: ^done(%a : i32), 3: ^done(%b : i32)]
^done(%result: i32):
  return %result : i32
}

// CHECK-LABEL: @diamond
// CHECK-NEXT: %[[CHOSEN:.*]] = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: return %[[CHOSEN]]
func.func @diamond(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  cf.br ^done(%a : i32)
^right:
  cf.br ^done(%b : i32)
^done(%result: i32):
  return %result : i32
}

// CHECK-LABEL: @counter_that_only_feeds_itself
// CHECK-NOT: arith.addi
// CHECK: cf.cond_br %arg0, ^bb1, ^bb2
func.func @counter_that_only_feeds_itself(%c: i1, %a: i32) {
  cf.br ^loop(%a : i32)
^loop(%count: i32):
  %next = arith.addi %count, %a : i32
  func.call @use(%a) : (i32) -> ()
  cf.cond_br %c, ^loop(%next : i32), ^done
^done:
  return
}

// CHECK-LABEL: @twin_blocks
// CHECK: cf.cond_br
// MERGED-LABEL: @twin_blocks
// MERGED-NEXT: %[[CHOSEN:.*]] = arith.select %arg0, %arg1, %arg2
// MERGED-NEXT: call @use(%[[CHOSEN]])
func.func @twin_blocks(%c: i1, %a: i32, %b: i32) {
  cf.cond_br %c, ^left, ^right
^left:
  func.call @use(%a) : (i32) -> ()
  return
^right:
  func.call @use(%b) : (i32) -> ()
  return
}

// CHECK-LABEL: @through_a_constant
// CHECK-NEXT: call @use(%arg0)
func.func @through_a_constant(%a: i32) {
  %callee = func.constant @use : (i32) -> ()
  %0 = builtin.unrealized_conversion_cast %a : i32 to f32
  %1 = builtin.unrealized_conversion_cast %0 : f32 to i32
  func.call_indirect %callee(%1) : (i32) -> ()
  return
}

// An llvm branch could not pass the memref that tells these two apart.
// MERGED-LABEL: @twins_under_an_llvm_branch
// MERGED-NEXT: llvm.cond_br %arg0, ^bb1, ^bb2
func.func @twins_under_an_llvm_branch(%c: i1, %a: memref<f32>, %b: memref<f32>) -> memref<f32> {
  llvm.cond_br %c, ^left, ^right
^left:
  return %a : memref<f32>
^right:
  return %b : memref<f32>
}

// The header and the continue block have their roles by place, though others do the same.
// MERGED-LABEL: spirv.func @structured
// MERGED: spirv.mlir.loop
// MERGED-COUNT-4: spirv.Branch
spirv.func @structured() "None" {
  spirv.mlir.loop {
    spirv.Branch ^header
  ^header:
    spirv.Branch ^body
  ^body:
    spirv.Branch ^body
  ^continue:
    spirv.Branch ^header
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}
