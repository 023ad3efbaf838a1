// Four lanes each bring a 1x2 piece of a 2x4 vector, and take back a piece of its transpose.
// RUN: barrierc run %s --target spirv --wave-size 4 --block 8 | filecheck %s

// CHECK: 0: 0 20 of 76
// CHECK-NEXT: 1: 1 21 of 76
// CHECK-NEXT: 2: 10 30 of 76
// CHECK-NEXT: 3: 11 31 of 76
// CHECK-NEXT: 4: 40 60 of 396
// CHECK-NEXT: 5: 41 61 of 396

gpu.module @kernels {
  gpu.func @transpose() kernel {
    %lane = gpu.lane_id
    %thread = gpu.thread_id x
    %id = arith.index_cast %thread : index to i32
    %one = arith.constant 1 : i32
    %ten = arith.constant 10 : i32
    %start = arith.constant -48 : i32
    %even = arith.muli %id, %ten : i32
    %odd = arith.addi %even, %one : i32
    %own = vector.from_elements %even, %odd : vector<1x2xi32>
    %new, %sum = gpu.warp_execute_on_lane_0(%lane)[4] args(%own : vector<1x2xi32>) -> (vector<1x2xi32>, i32) {
    ^bb0(%whole: vector<2x4xi32>):
      %turned = vector.transpose %whole, [1, 0] : vector<2x4xi32> to vector<4x2xi32>
      %total = vector.multi_reduction <add>, %whole, %start [0, 1] : vector<2x4xi32> to i32
      gpu.yield %turned, %total : vector<4x2xi32>, i32
    }
    %pair:2 = vector.to_elements %new : vector<1x2xi32>
    gpu.printf "%d: %d %d of %d\n", %id, %pair#0, %pair#1, %sum : i32, i32, i32, i32
    gpu.return
  }
}
