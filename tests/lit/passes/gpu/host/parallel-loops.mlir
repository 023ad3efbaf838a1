// RUN: barrierc opt %s --gpu-map-parallel-loops=mapping-policy=innermost-first | filecheck %s --check-prefix=MAP
// RUN: barrierc opt %s --gpu-map-parallel-loops --convert-parallel-loops-to-gpu | filecheck %s

// MAP-LABEL: @tiled
// MAP: processor = thread_x
// MAP: processor = block_y{{.*}}processor = block_x

// CHECK-LABEL: @tiled
// CHECK: gpu.launch
// CHECK: %[[REST:.*]] = affine.min
// CHECK: %[[INSIDE:.*]] = arith.cmpi slt, %{{.*}}, %[[REST]]
// CHECK-NEXT: scf.if %[[INSIDE]]
func.func @tiled(%m: memref<?x?xindex>, %n: index) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %8 = arith.constant 8 : index
  scf.parallel (%i, %j) = (%0, %0) to (%n, %n) step (%1, %8) {
    %rest = affine.min affine_map<(j)[n] -> (8, n - j)>(%j)[%n]
    scf.parallel (%k) = (%0) to (%rest) step (%1) {
      %column = arith.addi %j, %k : index
      memref.store %k, %m[%i, %column] : memref<?x?xindex>
    }
  }
  return
}

// CHECK-LABEL: @initial_value
// CHECK: %[[SUM:.*]] = gpu.all_reduce
// CHECK: %[[ALL:.*]] = arith.addf %arg0, %[[SUM]]
// CHECK-NEXT: memref.store %[[ALL]]
func.func @initial_value(%start: f32) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %8 = arith.constant 8 : index
  %in = memref.alloc() : memref<8x8xf32>
  %out = memref.alloc() : memref<8xf32>
  scf.parallel (%i) = (%0) to (%8) step (%1) {
    %sum = scf.parallel (%j) = (%0) to (%8) step (%1) init (%start) -> f32 {
      %v = memref.load %in[%i, %j] : memref<8x8xf32>
      scf.reduce(%v : f32) {
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        scf.reduce.return %c : f32
      }
    }
    memref.store %sum, %out[%i] : memref<8xf32>
  }
  return
}

// Every thread would add to the count.
// CHECK-LABEL: @once_a_row
// CHECK-NOT: gpu.launch
func.func @once_a_row(%m: memref<8x8xindex>, %count: memref<i32>, %one: i32) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %8 = arith.constant 8 : index
  scf.parallel (%i) = (%0) to (%8) step (%1) {
    scf.parallel (%j) = (%0) to (%8) step (%1) {
      memref.store %j, %m[%i, %j] : memref<8x8xindex>
    }
    %old = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
  }
  return
}
