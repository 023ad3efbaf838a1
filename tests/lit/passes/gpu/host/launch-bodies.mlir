// RUN: barrierc opt %s --gpu-launch-sink-index-computations | filecheck %s --check-prefix=SINK
// RUN: barrierc opt %s --gpu-decompose-memrefs | filecheck %s --check-prefix=FLAT
// RUN: not barrierc opt %s --gpu-async-region 2>&1 | filecheck %s --check-prefix=ASYNC

// SINK: gpu.launch
// SINK-NEXT: %[[ZERO:.*]] = arith.constant 0
// SINK-NEXT: %[[ROWS:.*]] = memref.dim %arg0, %[[ZERO]]
// SINK-NEXT: memref.store %[[ROWS]]
// SINK-NEXT: memref.store %dim_0,

// FLAT: %[[BASE:.*]], %{{.*}}, %{{.*}}, %[[STRIDES:.*]]:2 = memref.extract_strided_metadata %arg0
// FLAT: gpu.launch
// FLAT: memref.reinterpret_cast %{{.*}} to offset: [%{{.*}}], sizes: [], strides: []
// FLAT-NEXT: memref.store %dim, %{{.*}}[] {nontemporal = true}

// ASYNC: error: 'gpu.launch' op replace with gpu.launch_func first
func.func @f(%m: memref<?x?xindex>, %other: memref<?xf32>, %n: index) {
  %zero = arith.constant 0 : index
  %rows = memref.dim %m, %zero : memref<?x?xindex>
  // Sinking this one would make the kernel take %other.
  %size = memref.dim %other, %zero : memref<?xf32>
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n)
             threads(%x, %y, %z) in (%g = %n, %h = %n, %i = %n) {
    memref.store %rows, %m[%a, %x] {nontemporal = true} : memref<?x?xindex>
    memref.store %size, %m[%b, %y] : memref<?x?xindex>
    gpu.terminator
  }
  return
}
