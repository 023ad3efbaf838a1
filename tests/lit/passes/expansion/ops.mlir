// RUN: barrierc opt %s --arith-expand | filecheck %s --check-prefix=ARITH
// RUN: barrierc opt %s --math-expand-ops=ops=sinh | filecheck %s --check-prefix=MATH
// RUN: barrierc opt %s --convert-math-to-libm | filecheck %s --check-prefix=LIBM
// RUN: barrierc opt %s --arith-emulate-unsupported-floats="source-types=bf16 target-type=f32" \
// RUN:   | filecheck %s --check-prefix=EMULATED
// RUN: barrierc opt %s --memref-expand --affine-expand-index-ops | filecheck %s --check-prefix=INDEX

// ARITH-LABEL: func.func @divide
// ARITH: arith.divui
// ARITH-NOT: ceildivui
func.func @divide(%a: i32, %b: i32) -> i32 {
  %0 = arith.ceildivui %a, %b : i32
  return %0 : i32
}

// MATH-LABEL: func.func @functions
// MATH-COUNT-2: math.exp
// MATH: math.cosh
// LIBM-DAG: func.func private @sinhf(f32) -> f32
// LIBM-DAG: func.func private @cosh(f64) -> f64
// LIBM-LABEL: func.func @functions
// LIBM: arith.extf
// LIBM: call @sinhf
// LIBM: arith.truncf
// LIBM-COUNT-2: call @cosh
func.func @functions(%x: f16, %y: vector<2xf64>) -> (f16, vector<2xf64>) {
  %0 = math.sinh %x : f16
  %1 = math.cosh %y : vector<2xf64>
  return %0, %1 : f16, vector<2xf64>
}

// EMULATED-LABEL: func.func @halves
// EMULATED: arith.extf {{.*}} : bf16 to f32
// EMULATED: arith.addf {{.*}} upward : f32
// EMULATED: arith.truncf {{.*}} upward {{.*}}: f32 to bf16
func.func @halves(%x: bf16) -> bf16 {
  %0 = arith.addf %x, %x upward : bf16
  return %0 : bf16
}

// INDEX-LABEL: func.func @indices
// INDEX: memref.reinterpret_cast %arg0
// INDEX: arith.muli %arg2, %c8
func.func @indices(%m: memref<?xf32>, %shape: memref<2xindex>, %i: index)
    -> (memref<?x?xf32>, index) {
  %0 = memref.reshape %m(%shape) : (memref<?xf32>, memref<2xindex>) -> memref<?x?xf32>
  %1 = affine.linearize_index [%i, %i] by (4, 8) : index
  return %0, %1 : memref<?x?xf32>, index
}
