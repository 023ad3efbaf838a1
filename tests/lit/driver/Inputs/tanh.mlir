func.func @squash(%x: f32, %out: memref<f32>) {
  %y = math.tanh %x : f32
  memref.store %y, %out[] : memref<f32>
  return
}
