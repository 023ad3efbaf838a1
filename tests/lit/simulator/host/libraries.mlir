// Host code that calls the C library, MLIR's GPU wrappers and Mosaic GPU's runtime.
// RUN: barrierc run %s --target sm_90a | filecheck %s
// RUN: sed 's/%%end = arith.constant 0/%%end = arith.constant 3/' %s | not barrierc run --target sm_90a 2>&1 | filecheck %s --check-prefix=EXIT

// The box is the second row of a 2x4 tensor, whose last three words are 7.
// CHECK: row: 0 7
// CHECK-NEXT: [do  ] 41%
// CHECK-NOT: do
// EXIT: error: incomplete: the program exits with status 3

llvm.func @calloc(i64, i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @exit(i32)
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @puts(!llvm.ptr) -> i32
llvm.func @mgpuStreamCreate() -> !llvm.ptr
llvm.func @mgpuMemset32(!llvm.ptr, i32, i64, !llvm.ptr)
llvm.func @mosaic_gpu_init_tma_desc(!llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr, !llvm.ptr, i64, !llvm.ptr)
llvm.mlir.global private constant @format("[%-4.2s] %d%%\0A\00")
llvm.mlir.global private constant @word("done\00")
llvm.mlir.global private constant @lists(dense<[2, 4, 4, 1, 1, 4]> : tensor<6xi64>) : !llvm.array<6 x i64>
llvm.mlir.global private @row() {addr_space = 3 : i32, alignment = 128} : !llvm.array<4 x i32>
llvm.mlir.global private @full() {addr_space = 3 : i32} : i64

func.func @main() {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %three = arith.constant 3 : i64
  %sixteen = arith.constant 16 : i64
  %seven = arith.constant 7 : i32
  %stream = llvm.call @mgpuStreamCreate() : () -> !llvm.ptr
  %tensor = llvm.call @calloc(%two, %sixteen) : (i64, i64) -> !llvm.ptr
  %tail = llvm.getelementptr %tensor[5] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.call @mgpuMemset32(%tail, %seven, %three, %stream) : (!llvm.ptr, i32, i64, !llvm.ptr) -> ()

  %map = llvm.alloca %one x !llvm.array<128 x i8> {alignment = 64} : (i64) -> !llvm.ptr
  %sizes = llvm.mlir.addressof @lists : !llvm.ptr
  %strides = llvm.getelementptr %sizes[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %box = llvm.getelementptr %sizes[4] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.call @mosaic_gpu_init_tma_desc(%map, %tensor, %three, %two, %sizes, %strides, %sixteen, %box)
      : (!llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr, !llvm.ptr, i64, !llvm.ptr) -> ()
  %bytes = llvm.load %map : !llvm.ptr -> !llvm.array<128 x i8>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %0 = arith.constant 0 : i32
    %1 = arith.constant 1 : i32
    %16 = arith.constant 16 : i32
    %parameter = builtin.unrealized_conversion_cast %bytes : !llvm.array<128 x i8> to !llvm.ptr
    %row = llvm.mlir.addressof @row : !llvm.ptr<3>
    %full = llvm.mlir.addressof @full : !llvm.ptr<3>
    %target = llvm.addrspacecast %row : !llvm.ptr<3> to !llvm.ptr<7>
    nvvm.mbarrier.init %full, %1 : !llvm.ptr<3>, i32
    nvvm.fence.proxy {kind = #nvvm.proxy_kind<async>}
    nvvm.mbarrier.arrive.expect_tx %full, %16 : !llvm.ptr<3>, i32
    nvvm.cp.async.bulk.tensor.shared.cluster.global %target, %parameter, %full, box[%0, %1] : !llvm.ptr<7>, !llvm.ptr
    nvvm.mbarrier.try_wait.parity %full, %0, %16 : !llvm.ptr<3>, i32, i32
    %words = llvm.load %row : !llvm.ptr<3> -> vector<2xi32>
    %pair:2 = vector.to_elements %words : vector<2xi32>
    gpu.printf "row: %d %d\n", %pair#0, %pair#1 : i32, i32
    gpu.terminator
  }
  llvm.call @free(%tensor) : (!llvm.ptr) -> ()

  %format = llvm.mlir.addressof @format : !llvm.ptr
  %word = llvm.mlir.addressof @word : !llvm.ptr
  %share = arith.constant 41 : i32
  %length = llvm.call @printf(%format, %word, %share) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, !llvm.ptr, i32) -> i32
  %end = arith.constant 0 : i32
  llvm.call @exit(%end) : (i32) -> ()
  %never = llvm.call @puts(%word) : (!llvm.ptr) -> i32
  return
}
