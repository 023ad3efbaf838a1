// RUN: barrierc opt %s --canonicalize=test-convergence | filecheck %s

// CHECK-LABEL: @rounding
// CHECK-DAG: %[[UP:.*]] = arith.constant 0.666666686 : f32
// CHECK-DAG: %[[DOWN:.*]] = arith.constant 0.666666627 : f32
// CHECK: return %[[UP]], %[[DOWN]]
func.func @rounding() -> (f32, f32) {
  %two = arith.constant 2.0 : f32
  %three = arith.constant 3.0 : f32
  %0 = arith.divf %two, %three : f32
  %1 = arith.divf %two, %three toward_zero : f32
  return %0, %1 : f32, f32
}

// Adding +0 would turn -0 into +0.
// CHECK-LABEL: @zeros
// CHECK: %[[SUM:.*]] = arith.addf %arg0
// CHECK-NEXT: return %[[SUM]], %arg0
func.func @zeros(%x: f16) -> (f16, f16) {
  %plus = arith.constant 0.0 : f16
  %minus = arith.constant -0.0 : f16
  %0 = arith.addf %plus, %x : f16
  %1 = arith.addf %minus, %x : f16
  return %0, %1 : f16, f16
}

// CHECK-LABEL: @only_exact_narrowing
// CHECK: %[[HALF:.*]] = arith.constant 5.000000e-01 : bf16
// CHECK: %[[TENTH:.*]] = arith.truncf
// CHECK: return %[[HALF]], %[[TENTH]]
func.func @only_exact_narrowing() -> (bf16, bf16) {
  %half = arith.constant 0.5 : f32
  %tenth = arith.constant 0.1 : f32
  %0 = arith.truncf %half : f32 to bf16
  %1 = arith.truncf %tenth : f32 to bf16
  return %0, %1 : bf16, bf16
}

// CHECK-LABEL: @compare_as_integers
// CHECK-NEXT: %[[BOUND:.*]] = arith.constant -2 : i16
// CHECK-NEXT: arith.cmpi sge, %arg0, %[[BOUND]]
func.func @compare_as_integers(%x: i16) -> i1 {
  %bound = arith.constant -2.5 : f32
  %0 = arith.sitofp %x : i16 to f32
  %1 = arith.cmpf ogt, %0, %bound : f32
  return %1 : i1
}

// CHECK-LABEL: @math
// CHECK-DAG: %[[ROOT:.*]] = arith.constant 2.500000e+00 : f64
// CHECK-DAG: %[[EVEN:.*]] = arith.constant 2.000000e+00 : f64
// CHECK-DAG: %[[BITS:.*]] = arith.constant 5 : i8
// CHECK: %[[LOG:.*]] = math.log
// CHECK: return %[[ROOT]], %[[EVEN]], %[[LOG]], %[[BITS]]
func.func @math() -> (f64, f64, f64, i8) {
  %square = arith.constant 6.25 : f64
  %five = arith.constant 5 : i8
  %0 = math.sqrt %square : f64
  %1 = math.roundeven %0 : f64
  %negative = arith.negf %square : f64
  %2 = math.log %negative : f64
  %3 = math.ctlz %five : i8
  return %0, %1, %2, %3 : f64, f64, f64, i8
}

// Outside a function's domain or range, the answer is left to the target's library.
// CHECK-LABEL: @outside_domain
// CHECK: math.acos
// CHECK: math.exp
func.func @outside_domain() -> (f32, f32) {
  %two = arith.constant 2.0 : f32
  %huge = arith.constant 1.0e30 : f32
  %0 = math.acos %two : f32
  %1 = math.exp %huge : f32
  return %0, %1 : f32, f32
}
