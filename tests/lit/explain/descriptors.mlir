// RUN: barrierc explain %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: descriptors.mlir:{{[0-9]+}}:11: TDM descriptor (iterating)
// CHECK-NEXT: group 0 00000001 ???????? ???????? 8???????
// CHECK-NEXT: group 1 06da0003 00400000 ????0000 0020???? 00000010 00000040 00000000 00000000
// CHECK-NEXT: group 2 00000000 00000004 00000007 00020000
// CHECK: 1 0 15:0 workgroup_mask 0x3
// CHECK: 1 0 24:22 pad_interval 16
// CHECK-NEXT: 1 0 31:25 pad_amount 4
// CHECK-NEXT: 1 1 15:0 barrier_address unused
// CHECK-NEXT: 1 1, 2 31:16, 15:0 tensor_dim0 64
// CHECK-NEXT: 1 2, 3 31:16, 15:0 tensor_dim1 run time (an argument)
// CHECK: 2 3 31:16 iteration_count 3
func.func @iterating(%base: !amdgpu.tdm_base<i32>, %rows: index) {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : i32
  %c7 = arith.constant 7 : index
  %c16 = arith.muli %c4, %c4 : i32
  %mask = arith.constant dense<[1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]> : vector<16xi1>
  %copy = amdgpu.make_dma_descriptor %base
    globalSize [%rows, 64] globalStride [64, 1] sharedSize [16, 32]
    padShared(%c4 every %c16) workgroupMask %mask iterate %c7, %c4, %c3
    : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor
  return
}

// -----

// CHECK: TDM descriptor (gather)
// CHECK: group 2 ????0001 ????0003 ???????? ????????
// CHECK: 1 3 31:16 tile_dim0 65536 (does not fit)
// CHECK: 2 0 15:0 row0 1
// CHECK-NEXT: 2 0 31:16 row1 run time
// CHECK-NEXT: 2 1 15:0 row2 3
func.func @gather(%base: !amdgpu.tdm_gather_base<i32, i16>, %row: i16) {
  %fixed = arith.constant dense<[1, 2, 3]> : vector<3xi16>
  %rows = vector.insert %row, %fixed[1] : i16 into vector<3xi16>
  // expected-warning @+1 {{tile_dim0 must be from 0 to 65535, but is 65536}}
  %copy = amdgpu.make_gather_dma_descriptor %base[%rows]
    globalSize [128, 64] globalStride [64, 1] sharedSize [3, 65536]
    : !amdgpu.tdm_gather_base<i32, i16>, vector<3xi16> -> !amdgpu.tdm_descriptor
  return
}

// -----

// CHECK: TDM descriptor (tiled)
// CHECK-NEXT: The mode is set at run time, so this is a guess.
// CHECK: lds_address run time
// CHECK: tensor_dim0 64
// CHECK-NEXT: tensor_dim1 128
llvm.func @words(%first: vector<4xi32>) {
  %second = llvm.mlir.constant(dense<[0x20000, 0x400000, 0x800000, 0x200000, 16, 64, 0, 0]> : vector<8xi32>) : vector<8xi32>
  %zero = llvm.mlir.zero : vector<4xi32>
  rocdl.tensor.load.to.lds %first, %second, %zero, %zero, %second, 0 : vector<4xi32>, vector<8xi32>
  llvm.return
}

// -----

// CHECK: no TDM descriptor, scheduling barrier or scheduling group to explain
func.func private @nothing()
