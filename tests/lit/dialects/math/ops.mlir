// RUN: barrierc opt %s | filecheck %s
// RUN: barrierc opt %s --mlir-print-op-generic | barrierc opt | filecheck %s

// CHECK-LABEL: @unary
func.func @unary(%arg0: f32) {
  // CHECK-NEXT: math.absf %arg0 : f32
  math.absf %arg0 : f32
  // CHECK-NEXT: math.acos %arg0 : f32
  math.acos %arg0 : f32
  // CHECK-NEXT: math.acosh %arg0 : f32
  math.acosh %arg0 : f32
  // CHECK-NEXT: math.asin %arg0 : f32
  math.asin %arg0 : f32
  // CHECK-NEXT: math.asinh %arg0 : f32
  math.asinh %arg0 : f32
  // CHECK-NEXT: math.atan %arg0 : f32
  math.atan %arg0 : f32
  // CHECK-NEXT: math.atanh %arg0 : f32
  math.atanh %arg0 : f32
  // CHECK-NEXT: math.cbrt %arg0 : f32
  math.cbrt %arg0 : f32
  // CHECK-NEXT: math.ceil %arg0 : f32
  math.ceil %arg0 : f32
  // CHECK-NEXT: math.cos %arg0 : f32
  math.cos %arg0 : f32
  // CHECK-NEXT: math.cosh %arg0 : f32
  math.cosh %arg0 : f32
  // CHECK-NEXT: math.erf %arg0 : f32
  math.erf %arg0 : f32
  // CHECK-NEXT: math.erfc %arg0 : f32
  math.erfc %arg0 : f32
  // CHECK-NEXT: math.exp %arg0 : f32
  math.exp %arg0 : f32
  // CHECK-NEXT: math.exp2 %arg0 : f32
  math.exp2 %arg0 : f32
  // CHECK-NEXT: math.expm1 %arg0 : f32
  math.expm1 %arg0 : f32
  // CHECK-NEXT: math.floor %arg0 : f32
  math.floor %arg0 : f32
  // CHECK-NEXT: math.log %arg0 : f32
  math.log %arg0 : f32
  // CHECK-NEXT: math.log10 %arg0 : f32
  math.log10 %arg0 : f32
  // CHECK-NEXT: math.log1p %arg0 : f32
  math.log1p %arg0 : f32
  // CHECK-NEXT: math.log2 %arg0 : f32
  math.log2 %arg0 : f32
  // CHECK-NEXT: math.round %arg0 : f32
  math.round %arg0 : f32
  // CHECK-NEXT: math.roundeven %arg0 : f32
  math.roundeven %arg0 : f32
  // CHECK-NEXT: math.rsqrt %arg0 : f32
  math.rsqrt %arg0 : f32
  // CHECK-NEXT: math.sin %arg0 : f32
  math.sin %arg0 : f32
  // CHECK-NEXT: math.sincos %arg0 : f32
  math.sincos %arg0 : f32
  // CHECK-NEXT: math.sinh %arg0 : f32
  math.sinh %arg0 : f32
  // CHECK-NEXT: math.sqrt %arg0 : f32
  math.sqrt %arg0 : f32
  // CHECK-NEXT: math.tan %arg0 : f32
  math.tan %arg0 : f32
  // CHECK-NEXT: math.tanh %arg0 : f32
  math.tanh %arg0 : f32
  // CHECK-NEXT: math.trunc %arg0 : f32
  math.trunc %arg0 : f32
  // CHECK-NEXT: math.isfinite %arg0 : f32
  math.isfinite %arg0 : f32
  // CHECK-NEXT: math.isinf %arg0 : f32
  math.isinf %arg0 : f32
  // CHECK-NEXT: math.isnan %arg0 : f32
  math.isnan %arg0 : f32
  // CHECK-NEXT: math.isnormal %arg0 : f32
  math.isnormal %arg0 : f32
  return
}

// CHECK-LABEL: @integers
func.func @integers(%arg0: vector<2xi8>) {
  // CHECK-NEXT: math.absi %arg0 : vector<2xi8>
  math.absi %arg0 : vector<2xi8>
  // CHECK-NEXT: math.ctlz %arg0 : vector<2xi8>
  math.ctlz %arg0 : vector<2xi8>
  // CHECK-NEXT: math.cttz %arg0 : vector<2xi8>
  math.cttz %arg0 : vector<2xi8>
  // CHECK-NEXT: math.ctpop %arg0 : vector<2xi8>
  math.ctpop %arg0 : vector<2xi8>
  // CHECK-NEXT: math.ipowi %arg0, %arg0 : vector<2xi8>
  math.ipowi %arg0, %arg0 : vector<2xi8>
  return
}

// CHECK-LABEL: @several
func.func @several(%arg0: f16, %arg1: i32) {
  // CHECK-NEXT: math.atan2 %arg0, %arg0 : f16
  math.atan2 %arg0, %arg0 : f16
  // CHECK-NEXT: math.copysign %arg0, %arg0 : f16
  math.copysign %arg0, %arg0 : f16
  // CHECK-NEXT: math.powf %arg0, %arg0 fastmath<afn> : f16
  math.powf %arg0, %arg0 fastmath<afn> : f16
  // CHECK-NEXT: math.fpowi %arg0, %arg1 : f16, i32
  math.fpowi %arg0, %arg1 : f16, i32
  // CHECK-NEXT: math.fma %arg0, %arg0, %arg0 upward fastmath<contract> : f16
  math.fma %arg0, %arg0, %arg0 upward fastmath<contract> : f16
  // CHECK-NEXT: math.clampf %arg0 to [%arg0, %arg0] : f16
  math.clampf %arg0 to [%arg0, %arg0] : f16
  return
}
