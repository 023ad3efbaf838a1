// Each of 128 threads puts a value in shared memory, waits on an mbarrier until all have, and
// then reads its neighbour's.

llvm.mlir.global internal @barrier() {addr_space = 3 : i32, alignment = 8 : i64} : i64
llvm.mlir.global internal @slots() {addr_space = 3 : i32} : !llvm.array<128 x f32>

llvm.func @swap_neighbours(%data: !llvm.ptr<1>) attributes {nvvm.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %threads = llvm.mlir.constant(128 : i32) : i32
  %barrier = llvm.mlir.addressof @barrier : !llvm.ptr<3>
  %slots = llvm.mlir.addressof @slots : !llvm.ptr<3>
  %thread = nvvm.read.ptx.sreg.tid.x : i32
  %is_first = llvm.icmp "eq" %thread, %zero : i32
  llvm.cond_br %is_first, ^initialize, ^publish

^initialize:
  nvvm.mbarrier.init %barrier, %threads : !llvm.ptr<3>, i32
  llvm.br ^publish

^publish:
  nvvm.barrier
  %element = llvm.getelementptr %data[%thread] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, f32
  %mine = llvm.load %element : !llvm.ptr<1> -> f32
  %my_slot = llvm.getelementptr %slots[%thread] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, f32
  llvm.store %mine, %my_slot : f32, !llvm.ptr<3>
  %state = nvvm.mbarrier.arrive %barrier : !llvm.ptr<3> -> i64
  llvm.br ^wait

^wait:
  %all_arrived = nvvm.mbarrier.test.wait %barrier, %state : !llvm.ptr<3>, i64 -> i1
  llvm.cond_br %all_arrived, ^swap, ^wait

^swap:
  %neighbour = llvm.xor %thread, %one : i32
  %their_slot = llvm.getelementptr %slots[%neighbour] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, f32
  %theirs = llvm.load %their_slot : !llvm.ptr<3> -> f32
  llvm.store %theirs, %element : f32, !llvm.ptr<1>
  llvm.return
}
