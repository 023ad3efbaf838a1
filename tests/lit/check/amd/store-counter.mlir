// From gfx10 on, stores have a counter of their own. An unknown mask only drops a buffer's store.
// RUN: barrierc check %s --target gfx1100 --block 64 --grid 1 | filecheck %s
// RUN: sed 's/wait store(0)/wait load(0)/' %s | barrierc check --target gfx942 --block 128 --grid 1 | filecheck %s
// RUN: sed 's/wait store(0)/wait load(0)/' %s | not barrierc check --target gfx1100 --block 64 --grid 1 2>&1 | filecheck %s --check-prefix=RACE

// CHECK: stores: clean
// RACE: error: race: {{.*}} does not order global memory

func.func @stores(%data: !llvm.ptr<1>) {
  %zero = arith.constant 0 : i32
  %four = arith.constant 4 : i32
  %nowhere = arith.constant 0x80000000 : i32
  %stride = arith.constant 0 : i16
  %bytes = arith.constant 512 : i64
  %buffer = rocdl.make.buffer.rsrc %data, %stride, %bytes, %zero : <1> to <8>
  %thread = rocdl.workitem.id.x : i32
  %own = arith.muli %thread, %four : i32
  %old = rocdl.raw.ptr.buffer.load %buffer, %own, %zero, 0 : i32
  %is_negative = arith.cmpi slt, %old, %zero : i32
  %masked = llvm.select %is_negative, %own, %nowhere : i1, i32
  rocdl.raw.ptr.buffer.store %zero, %buffer, %masked, %zero, 0 : i32
  amdgpu.memory_counter_wait store(0)
  rocdl.s.barrier
  %first = rocdl.raw.ptr.buffer.load %buffer, %zero, %zero, 0 : i32
  return
}
