// A lowering only folds, so it keeps a shuffle until both operands are poison.
// RUN: barrierc opt %s --convert-ub-to-llvm | filecheck %s --check-prefix=FOLDED
// RUN: barrierc opt %s --canonicalize | filecheck %s

// FOLDED: vector.shuffle %arg0, %0 [-1, -1, -1]
// CHECK: %[[NONE:.*]] = ub.poison : vector<3xf32>
// CHECK-NEXT: return %[[NONE]]
func.func @no_live_lane(%v: vector<4xf32>) -> vector<3xf32> {
  %none = ub.poison : vector<4xf32>
  %picked = vector.shuffle %v, %none [7, -1, 4] : vector<4xf32>, vector<4xf32>
  return %picked : vector<3xf32>
}
