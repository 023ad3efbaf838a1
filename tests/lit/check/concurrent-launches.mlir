// RUN: not barrierc check %s --split-input-file 2>&1 | filecheck %s

// The second launch reads what the first may yet write.
// CHECK: this launch may race on %b with an earlier one
// CHECK: copy: incomplete
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @copy(%from: memref<i32>, %to: memref<i32>) kernel {
      %x = memref.load %from[] : memref<i32>
      memref.store %x, %to[] : memref<i32>
      gpu.return
    }
  }
  func.func @host(%a: memref<i32>, %b: memref<i32>, %c: memref<i32>) {
    %n = arith.constant 1 : index
    %start = gpu.wait async
    %first = gpu.launch_func async [%start] @m::@copy blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%a : memref<i32>, %b : memref<i32>)
    %second = gpu.launch_func async [%start] @m::@copy blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%b : memref<i32>, %c : memref<i32>)
    gpu.wait [%first, %second]
    return
  }
}

// -----

// These only read the same buffer; then a joined token and a wait order the rest.
// CHECK: copy: clean
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @copy(%from: memref<i32>, %to: memref<i32>) kernel {
      %x = memref.load %from[] : memref<i32>
      memref.store %x, %to[] : memref<i32>
      gpu.return
    }
  }
  func.func @host(%a: memref<i32>, %b: memref<i32>, %c: memref<i32>) {
    %n = arith.constant 1 : index
    %start = gpu.wait async
    %first = gpu.launch_func async [%start] @m::@copy blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%a : memref<i32>, %b : memref<i32>)
    %second = gpu.launch_func async [%start] @m::@copy blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%a : memref<i32>, %c : memref<i32>)
    %both = gpu.wait async [%first, %second]
    %third = gpu.launch_func async [%both] @m::@copy blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%b : memref<i32>, %c : memref<i32>)
    gpu.wait [%third]
    gpu.launch_func @m::@copy blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%c : memref<i32>, %a : memref<i32>)
    return
  }
}

// -----

// A loop of unknown length starts each launch from one token.
// CHECK: this launch may run beside another
// CHECK: copy: incomplete
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @copy(%from: memref<i32>, %to: memref<i32>) kernel {
      %x = memref.load %from[] : memref<i32>
      memref.store %x, %to[] : memref<i32>
      gpu.return
    }
  }
  func.func @host(%a: memref<i32>, %b: memref<i32>, %c: memref<i32>, %end: index) {
    %n = arith.constant 1 : index
    %start = gpu.wait async
    scf.for %i = %n to %end step %n {
      %each = gpu.launch_func async [%start] @m::@copy blocks in (%n, %n, %n) threads in (%n, %n, %n)
          args(%a : memref<i32>, %b : memref<i32>)
    }
    return
  }
}

// -----

// Here each waits for the one before.
// CHECK: copy: clean
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @copy(%from: memref<i32>, %to: memref<i32>) kernel {
      %x = memref.load %from[] : memref<i32>
      memref.store %x, %to[] : memref<i32>
      gpu.return
    }
  }
  func.func @host(%a: memref<i32>, %b: memref<i32>, %c: memref<i32>, %end: index) {
    %n = arith.constant 1 : index
    %start = gpu.wait async
    %last = scf.for %i = %n to %end step %n iter_args(%before = %start) -> !gpu.async.token {
      %each = gpu.launch_func async [%before] @m::@copy blocks in (%n, %n, %n) threads in (%n, %n, %n)
          args(%a : memref<i32>, %b : memref<i32>)
      scf.yield %each : !gpu.async.token
    }
    return
  }
}
