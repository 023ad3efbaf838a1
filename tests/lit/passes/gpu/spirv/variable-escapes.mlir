// RUN: barrierc opt %s --split-input-file --verify-diagnostics --prepare-for-spirv

gpu.module @returned {
  func.func @f() -> memref<4xi32> {
    %variable = memref.alloca() : memref<4xi32>
    // expected-error @+1 {{passes on a 'memref.alloca' as if it were a buffer}}
    return %variable : memref<4xi32>
  }
}

// -----

gpu.module @stored {
  func.func @f(%cell: memref<memref<4xi32>>) {
    %variable = memref.alloca() : memref<4xi32>
    // expected-error @+1 {{passes on a 'memref.alloca' as if it were a buffer}}
    memref.store %variable, %cell[] : memref<memref<4xi32>>
    return
  }
}

// -----

gpu.module @argument {
  func.func private @g(memref<4xi32>)
  func.func @f() {
    %variable = memref.alloca() : memref<4xi32>
    // expected-error @+1 {{passes on a 'memref.alloca' as if it were a buffer}}
    call @g(%variable) : (memref<4xi32>) -> ()
    return
  }
}

// -----

gpu.module @mixed {
  func.func @f(%buffer: memref<4xi32>, %which: i1) {
    %variable = memref.alloca() : memref<4xi32>
    // expected-error @+1 {{passes on a 'memref.alloca' as if it were a buffer}}
    %either = arith.select %which, %variable, %buffer : memref<4xi32>
    return
  }
}

// -----

gpu.module @carried {
  func.func @f(%i: index) {
    %variable = memref.alloca() : memref<4xi32>
    // expected-error @+1 {{passes on a 'memref.alloca' as if it were a buffer}}
    %last = scf.for %j = %i to %i step %i iter_args(%each = %variable) -> memref<4xi32> {
      scf.yield %each : memref<4xi32>
    }
    return
  }
}

// -----

// Both sides move, so nothing is refused.
gpu.module @two_variables {
  func.func @f(%which: i1) {
    %first = memref.alloca() : memref<4xi32>
    %second = memref.alloca() : memref<4xi32>
    %either = arith.select %which, %first, %second : memref<4xi32>
    return
  }
}
