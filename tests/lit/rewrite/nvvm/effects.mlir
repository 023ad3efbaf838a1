// RUN: barrierc opt %s --canonicalize --cse --loop-invariant-code-motion | filecheck %s

// CHECK-LABEL: func.func @kept
// CHECK-NEXT: scf.for
// CHECK-COUNT-2: nvvm.barrier
// CHECK-COUNT-2: nvvm.read.ptx.sreg.clock64
// CHECK-COUNT-2: nvvm.vote.sync
func.func @kept(%from: index, %to: index, %step: index, %mask: i32, %b: i1) {
  scf.for %i = %from to %to step %step {
    nvvm.barrier
    nvvm.barrier
    %0 = nvvm.read.ptx.sreg.clock64 : i64
    %1 = nvvm.read.ptx.sreg.clock64 : i64
    %2 = nvvm.vote.sync any %mask, %b -> i1
    %3 = nvvm.vote.sync any %mask, %b -> i1
  }
  return
}

// CHECK-LABEL: func.func @merged
// CHECK-NEXT: %[[ID:.*]] = nvvm.read.ptx.sreg.tid.x
// CHECK-NEXT: %[[NEGATED:.*]] = llvm.fneg %arg1
// CHECK-NEXT: %[[SUM:.*]] = nvvm.addf %arg0, %[[NEGATED]] {ftz = true}
// CHECK-NEXT: return %[[ID]], %[[ID]], %[[SUM]]
func.func @merged(%a: f32, %b: f32) -> (i32, i32, f32) {
  %0 = nvvm.read.ptx.sreg.tid.x : i32
  %1 = nvvm.read.ptx.sreg.tid.x : i32
  %2 = nvvm.subf %a, %b {ftz = true} : f32
  return %0, %1, %2 : i32, i32, f32
}
