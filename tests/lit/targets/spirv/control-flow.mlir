// RUN: barrierc opt --split-input-file --no-implicit-module %s | barrierc translate --split-input-file --no-implicit-module --test-spirv-roundtrip | filecheck %s

// A loop's results come from its merge block's arguments.
// CHECK-LABEL: spirv.func @count
// CHECK:       %[[LAST:.*]] = spirv.mlir.loop control(DontUnroll) -> i32 {
// CHECK-NEXT:    spirv.Branch ^bb1(%{{.*}} : i32)
// CHECK-NEXT:  ^bb1(%[[I:.*]]: i32):
// CHECK-NEXT:    %[[NEXT:.*]] = spirv.IAdd %[[I]], %[[I]]
// CHECK-NEXT:    %[[MORE:.*]] = spirv.ULessThan %[[NEXT]], %arg1
// CHECK-NEXT:    spirv.BranchConditional %[[MORE]] [9, 1], ^bb2, ^bb3(%[[NEXT]] : i32)
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:    spirv.Branch ^bb1(%[[NEXT]] : i32)
// CHECK-NEXT:  ^bb3(%[[OUT:.*]]: i32):
// CHECK-NEXT:    spirv.mlir.merge %[[OUT]] : i32
// CHECK-NEXT:  }
// CHECK-NEXT:  spirv.ReturnValue %[[LAST]]
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @count(%start: i32, %limit: i32) -> i32 "None" {
    %last = spirv.mlir.loop control(DontUnroll) -> i32 {
      spirv.Branch ^header(%start : i32)
    ^header(%i: i32):
      %next = spirv.IAdd %i, %i : i32
      %more = spirv.ULessThan %next, %limit : i32
      spirv.BranchConditional %more [9, 1], ^continue, ^merge(%next : i32)
    ^continue:
      spirv.Branch ^header(%next : i32)
    ^merge(%out: i32):
      spirv.mlir.merge %out : i32
    }
    spirv.ReturnValue %last : i32
  }
}

// -----

// CHECK-LABEL: spirv.func @choose
// CHECK:       %[[CHOSEN:.*]] = spirv.mlir.selection control(Flatten) -> f32 {
// CHECK-NEXT:    spirv.Switch %arg0 : i64, [
// CHECK-NEXT:      default: ^bb1,
// CHECK-NEXT:      18446744073709551615: ^bb3(%arg1 : f32),
// CHECK-NEXT:      7: ^bb2
// CHECK-NEXT:    ]
// CHECK:         spirv.Unreachable
// CHECK:         spirv.FNegate
// CHECK:       spirv.ReturnValue %[[CHOSEN]]
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage, Int64], []> {
  spirv.func @choose(%key: i64, %x: f32) -> f32 "None" {
    %chosen = spirv.mlir.selection control(Flatten) -> f32 {
      spirv.Switch %key : i64, [default: ^never, -1: ^merge(%x : f32), 7: ^negate]
    ^never:
      spirv.Unreachable
    ^negate:
      %negated = spirv.FNegate %x : f32
      spirv.Branch ^merge(%negated : f32)
    ^merge(%result: f32):
      spirv.mlir.merge %result : f32
    }
    spirv.ReturnValue %chosen : f32
  }
}

// -----

// The outer header is cut in two, and the inner loop is entered from its second half.
// CHECK-LABEL: spirv.func @nest
// CHECK:       spirv.mlir.loop {
// CHECK:         spirv.mlir.loop {
// CHECK:           spirv.ControlBarrier
// CHECK:           spirv.mlir.merge
// CHECK:         spirv.mlir.merge
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @nest(%first: i1, %again: i1) "None" {
    spirv.mlir.loop {
      spirv.Branch ^outer
    ^outer:
      spirv.mlir.loop {
        spirv.Branch ^inner(%first : i1)
      ^inner(%go: i1):
        spirv.BranchConditional %go, ^step, ^done
      ^step:
        spirv.ControlBarrier <Workgroup>, <Workgroup>, <None>
        spirv.Branch ^inner(%again : i1)
      ^done:
        spirv.mlir.merge
      }
      spirv.BranchConditional %again, ^continue, ^merge
    ^continue:
      spirv.Branch ^outer
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}

// -----

// A loop within a continue block. Round trips leave the continue target where it is.
// CHECK-LABEL: spirv.func @late
// CHECK:       spirv.mlir.loop {
// CHECK:         spirv.LogicalNot
// CHECK:         spirv.mlir.loop {
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @late(%again: i1) "None" {
    spirv.mlir.loop {
      spirv.Branch ^outer
    ^outer:
      spirv.BranchConditional %again, ^continue, ^merge
    ^continue:
      %stop = spirv.LogicalNot %again : i1
      spirv.mlir.loop {
        spirv.Branch ^inner
      ^inner:
        spirv.BranchConditional %stop, ^step, ^done
      ^step:
        spirv.Branch ^inner
      ^done:
        spirv.mlir.merge
      }
      spirv.Branch ^outer
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}

// -----

// A block that starts with a construct keeps its own phi.
// CHECK-LABEL: spirv.func @passed
// CHECK:       ^bb1(%[[PASSED:.*]]: i1):
// CHECK:         spirv.BranchConditional %[[PASSED]]
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @passed(%given: i1) "None" {
    spirv.Branch ^next(%given : i1)
  ^next(%passed: i1):
    spirv.mlir.selection {
      spirv.BranchConditional %passed, ^then, ^merge
    ^then:
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}
