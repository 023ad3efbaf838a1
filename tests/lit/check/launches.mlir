// Each launch is checked, with what the host code gives it.
// RUN: barrierc check %s --split-input-file --verify-diagnostics | filecheck %s

// Only the second launch has two threads for each element.
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @larger(%out: memref<32xindex>) kernel {
      %c32 = arith.constant 32 : index
      %t = gpu.thread_id x
      %at = arith.remui %t, %c32 : index
      // expected-error @below {{race: thread 32 writes %out[0], which thread 0 writes}}
      memref.store %t, %out[%at] : memref<32xindex>
      gpu.return
    }
  }
  func.func @host(%out: memref<32xindex>) {
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    %c65 = arith.constant 65 : index
    scf.for %size = %c32 to %c65 step %c32 {
      gpu.launch_func @m::@larger blocks in (%c1, %c1, %c1) threads in (%size, %c1, %c1)
          args(%out : memref<32xindex>)
    }
    return
  }
}

// -----

// One buffer is passed twice, by host code that cannot be followed.
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @reverse(%in: memref<2xf32>, %out: memref<2xf32>) kernel {
      %c1 = arith.constant 1 : index
      %t = gpu.thread_id x
      %other = arith.xori %t, %c1 : index
      %value = memref.load %in[%other] : memref<2xf32>
      // expected-error @below {{race}}
      memref.store %value, %out[%t] : memref<2xf32>
      gpu.return
    }
  }
  func.func private @elsewhere() -> memref<2xf32>
  func.func @host() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %both = call @elsewhere() : () -> memref<2xf32>
    gpu.launch_func @m::@reverse blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
        args(%both : memref<2xf32>, %both : memref<2xf32>)
    return
  }
}

// -----

// The second kernel's indices are those that the first has computed.
// CHECK: launch-{{[0-9]+}}: clean
// CHECK: launch-{{[0-9]+}}: clean
func.func @host(%out: memref<64xindex>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %order = gpu.alloc () : memref<64xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %other = arith.xori %t, %c1 : index
    memref.store %other, %order[%t] : memref<64xindex>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %at = memref.load %order[%t] : memref<64xindex>
    memref.store %t, %out[%at] : memref<64xindex>
    gpu.terminator
  }
  return
}

// -----

// Views whose host code cannot be followed may overlap.
!view = memref<1xf32, strided<[1], offset: 1>>
func.func private @elsewhere() -> memref<2xf32>
func.func @host() {
  %c1 = arith.constant 1 : index
  %whole = call @elsewhere() : () -> memref<2xf32>
  %part = memref.subview %whole[1] [1] [1] : memref<2xf32> to !view
  // expected-warning @below {{this is given views of one buffer}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %value = memref.load %part[%t] : !view
    memref.store %value, %whole[%t] : memref<2xf32>
    gpu.terminator
  }
  return
}

// -----

// A limit on the threads is no size, so leaving a buffer at that limit proves nothing.
func.func @bounded(%out: memref<32xindex>) attributes {nvvm.maxntid = array<i32: 64>} {
  %t = gpu.thread_id x
  // expected-warning @below {{if the workgroup is as large as the kernel's limit allows}}
  memref.store %t, %out[%t] : memref<32xindex>
  return
}
