// RUN: barrierc opt %s --convert-to-llvm | filecheck %s --check-prefix=FOLDED
// RUN: barrierc opt %s --convert-index-to-llvm | filecheck %s --check-prefix=FOLDED
// RUN: barrierc opt %s --convert-func-to-llvm | filecheck %s --check-prefix=KEPT
// RUN: barrierc opt %s --convert-amdgpu-to-rocdl=chipset=gfx942 | filecheck %s --check-prefix=KEPT

// Only some passes see through a pair of casts that an earlier one has left.

// FOLDED: return %arg0
// KEPT: %[[BACK:.*]] = builtin.unrealized_conversion_cast %{{.*}} : index to i64
// KEPT-NEXT: return %[[BACK]]
func.func @there_and_back(%x: i64) -> i64 {
  %there = builtin.unrealized_conversion_cast %x : i64 to index
  %back = builtin.unrealized_conversion_cast %there : index to i64
  return %back : i64
}
