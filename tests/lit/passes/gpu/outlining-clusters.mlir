// RUN: barrierc opt %s --gpu-kernel-outlining | filecheck %s

// A launch's cluster size counts the blocks in a cluster, and not the clusters in the grid.
// CHECK: %[[SIZE:.*]] = gpu.cluster_dim_blocks x
// CHECK: gpu.cluster_dim y
// CHECK: memref.store %[[SIZE]],
func.func @size(%n: index, %out: memref<index>) {
  gpu.launch clusters(%cx, %cy, %cz) in (%used = %n, %unused = %n, %depth = %n)
             blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    memref.store %used, %out[] : memref<index>
    gpu.terminator
  }
  return
}
