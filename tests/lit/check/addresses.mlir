// RUN: not barrierc check %s --block 2 --target gfx1100 --split-input-file --format json | filecheck %s

// Each thread stores two rows, so both store row 1. They are in one wave, in one instruction.
// CHECK: "message": "thread 1 writes %tile[1, 0], which thread 0 writes
func.func @rows(%tile: memref<4x8xf32, 3>, %v: vector<2x4xf32>) {
  %tid = gpu.thread_id x
  affine.vector_store %v, %tile[symbol(%tid), 0] : memref<4x8xf32, 3>, vector<2x4xf32>
  return
}

// -----

// The hardware drops a store beyond a buffer's end, unless it is told not to look.
// CHECK: "message": "thread 1 writes bytes 4 to 7 of %unchecked, which has 4"
// CHECK-NOT: %checked
func.func @buffers(%checked: memref<1xf32>, %unchecked: memref<1xf32>, %x: f32) {
  %tid = rocdl.workitem.id.x : i32
  amdgpu.raw_buffer_store %x -> %checked[%tid] : f32 -> memref<1xf32>, i32
  amdgpu.raw_buffer_store {boundsCheck = false} %x -> %unchecked[%tid] : f32 -> memref<1xf32>, i32
  return
}

// -----

// A table of integers is read, so both threads are seen to take place 5.
// CHECK: "message": "thread 1 writes %tile[5], which thread 0 writes
memref.global constant @places : memref<2xindex> = dense<5>
func.func @table(%tile: memref<8xindex, 3>) {
  %tid = gpu.thread_id x
  %places = memref.get_global @places : memref<2xindex>
  %at = memref.load %places[%tid] : memref<2xindex>
  memref.store %tid, %tile[%at] : memref<8xindex, 3>
  return
}
