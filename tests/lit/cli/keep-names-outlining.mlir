// RUN: barrierc opt %s --keep-names --gpu-kernel-outlining | filecheck %s

// CHECK:      gpu.func @fill_kernel(%value: f32, %buffer: memref<?xf32>)
// CHECK:        %tx = gpu.thread_id x
// CHECK:        memref.store %value, %buffer[%tx]
func.func @fill(%buffer: memref<?xf32>, %value: f32, %n: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    memref.store %value, %buffer[%tx] : memref<?xf32>
    gpu.terminator
  }
  return
}
