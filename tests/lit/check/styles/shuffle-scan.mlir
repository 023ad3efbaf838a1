// A block scan: shuffles within each warp, then a scan of the warps' totals.
// RUN: barrierc check %s --target sm_80 | filecheck %s
// RUN: barrierc compile %s --target sm_80 --emit mlir | barrierc check | filecheck %s
// RUN: sed '/totals.scanned/d' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=RACE
// RUN: sed 's/ult, %%tid, %c32/ult, %%tid, %c4/' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=LANES
// RUN: sed 's/%lane, %c31/%%tid, %c31/' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=UNSET

// CHECK: : clean
// RACE: error: race:
// RACE: %offset = memref.load
// LANES: error: divergence:
// LANES: gpu.shuffle up
// UNSET: error: uninitialized:
// UNSET: %t = memref.load

!sums = memref<4xi32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  func.func @warp_scan(%x: i32) -> i32 {
    %i0 = arith.constant 0 : i32
    %i1 = arith.constant 1 : i32
    %i32 = arith.constant 32 : i32
    %r:2 = scf.while (%d = %i1, %v = %x) : (i32, i32) -> (i32, i32) {
      %more = arith.cmpi ult, %d, %i32 : i32
      scf.condition(%more) %d, %v : i32, i32
    } do {
    ^bb0(%d: i32, %v: i32):
      %up, %valid = gpu.shuffle up %v, %d, %i32 : i32
      %add = arith.select %valid, %up, %i0 : i32
      %sum = arith.addi %v, %add : i32
      %twice = arith.shli %d, %i1 : i32
      scf.yield %twice, %sum : i32, i32
    }
    return %r#1 : i32
  }
  gpu.func @shuffle_scan(%data: memref<128xi32>) workgroup(%sums: !sums)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c4 = arith.constant 4 : index
    %c31 = arith.constant 31 : index
    %c32 = arith.constant 32 : index
    %i0 = arith.constant 0 : i32
    %tid = gpu.thread_id x
    %lane = gpu.lane_id
    %warp = arith.divui %tid, %c32 : index
    %x = memref.load %data[%tid] : memref<128xi32>
    %own = func.call @warp_scan(%x) : (i32) -> i32
    %last = arith.cmpi eq, %lane, %c31 : index
    scf.if %last {
      memref.store %own, %sums[%warp] : !sums
    }
    gpu.barrier // totals written
    %first = arith.cmpi ult, %tid, %c32 : index
    scf.if %first {
      %has = arith.cmpi ult, %lane, %c4 : index
      %total = scf.if %has -> i32 {
        %t = memref.load %sums[%lane] : !sums
        scf.yield %t : i32
      } else {
        scf.yield %i0 : i32
      }
      %upto = func.call @warp_scan(%total) : (i32) -> i32
      %before = arith.subi %upto, %total : i32
      scf.if %has {
        memref.store %before, %sums[%lane] : !sums
      }
    }
    gpu.barrier // totals scanned
    %offset = memref.load %sums[%warp] : !sums
    %y = arith.addi %own, %offset : i32
    memref.store %y, %data[%tid] : memref<128xi32>
    gpu.return
  }
}
