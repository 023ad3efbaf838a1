// One warp loads 8 tiles of 32 floats into two shared slots in turn, while a second warp sums them
// column by column. Each slot has two mbarriers: `full` says that it may be read, and `empty` that
// it may be written again.
//
//   barrierc compile examples/pipeline.mlir --target sm_90

gpu.module @pipeline {
  llvm.mlir.global internal @slots() {addr_space = 3 : i32} : !llvm.array<2 x array<32 x f32>>
  llvm.mlir.global internal @full() {addr_space = 3 : i32} : !llvm.array<2 x i64>
  llvm.mlir.global internal @empty() {addr_space = 3 : i32} : !llvm.array<2 x i64>

  gpu.func @column_sums(%tiles: !llvm.ptr<1>, %sums: !llvm.ptr<1>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %depth = arith.constant 2 : i32
    %count = arith.constant 8 : i32
    %lanes = arith.constant 32 : i32
    %patience = arith.constant 1000000 : i32
    %slots = llvm.mlir.addressof @slots : !llvm.ptr<3>
    %full = llvm.mlir.addressof @full : !llvm.ptr<3>
    %empty = llvm.mlir.addressof @empty : !llvm.ptr<3>
    %thread_id = gpu.thread_id x
    %thread = arith.index_cast %thread_id : index to i32
    %lane = arith.remui %thread, %lanes : i32

    %sets_up = arith.cmpi ult, %thread, %depth : i32
    scf.if %sets_up {
      %is_full = llvm.getelementptr %full[%thread] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i64
      %is_empty = llvm.getelementptr %empty[%thread] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i64
      nvvm.mbarrier.init %is_full, %lanes : !llvm.ptr<3>, i32
      nvvm.mbarrier.init %is_empty, %lanes : !llvm.ptr<3>, i32
    }
    gpu.barrier

    %produces = arith.cmpi ult, %thread, %lanes : i32
    %zero = arith.constant 0.0 : f32
    %total = scf.for %tile = %c0 to %count step %c1 iter_args(%sum = %zero) -> f32 : i32 {
      %slot = arith.remui %tile, %depth : i32
      %lap = arith.divui %tile, %depth : i32
      %parity = arith.andi %lap, %c1 : i32
      %is_full = llvm.getelementptr %full[%slot] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i64
      %is_empty = llvm.getelementptr %empty[%slot] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i64
      %cell = llvm.getelementptr %slots[%slot, %lane]
          : (!llvm.ptr<3>, i32, i32) -> !llvm.ptr<3>, !llvm.array<32 x f32>
      %next = scf.if %produces -> f32 {
        %was_used = arith.cmpi ugt, %lap, %c0 : i32
        scf.if %was_used {
          %last_parity = arith.xori %parity, %c1 : i32
          nvvm.mbarrier.try_wait.parity %is_empty, %last_parity, %patience : !llvm.ptr<3>, i32, i32
        }
        %source = llvm.getelementptr %tiles[%tile, %lane]
            : (!llvm.ptr<1>, i32, i32) -> !llvm.ptr<1>, !llvm.array<32 x f32>
        %value = llvm.load %source : !llvm.ptr<1> -> f32
        llvm.store %value, %cell : f32, !llvm.ptr<3>
        %state = nvvm.mbarrier.arrive %is_full : !llvm.ptr<3> -> i64
        scf.yield %sum : f32
      } else {
        nvvm.mbarrier.try_wait.parity %is_full, %parity, %patience : !llvm.ptr<3>, i32, i32
        %value = llvm.load %cell : !llvm.ptr<3> -> f32
        %state = nvvm.mbarrier.arrive %is_empty : !llvm.ptr<3> -> i64
        %more = arith.addf %sum, %value : f32
        scf.yield %more : f32
      }
      scf.yield %next : f32
    }

    %consumes = arith.cmpi uge, %thread, %lanes : i32
    scf.if %consumes {
      %result = llvm.getelementptr %sums[%lane] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, f32
      llvm.store %total, %result : f32, !llvm.ptr<1>
    }
    gpu.return
  }
}
