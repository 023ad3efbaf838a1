// RUN: barrierc opt %s | filecheck %s
// RUN: barrierc opt %s | barrierc opt | filecheck %s

// CHECK-LABEL: @property_lists
llvm.func @property_lists(%p: !llvm.ptr, %x: f32, %h: vector<2xf16>) {
  // CHECK-NEXT: llvm.load %arg0 {alignment = 4 : i64, nontemporal} : !llvm.ptr -> f32
  %0 = llvm.load %p <alignment = 4, nontemporal> : !llvm.ptr -> f32
  // CHECK-NEXT: llvm.store %arg1, %arg0 atomic release {alignment = 8 : i64, my.mark} : f32
  llvm.store %x, %p atomic release <alignment = 8> {my.mark} : f32, !llvm.ptr
  // CHECK-NEXT: rocdl.fdot2 %arg2, %arg2, %arg1 {clamp = true}
  %1 = rocdl.fdot2 %h, %h, %x <clamp = true> : (vector<2xf16>, vector<2xf16>, f32) -> f32
  llvm.return
}

// CHECK-LABEL: @clauses
func.func @clauses(%m: memref<8x8xf16>, %i: index, %x: f32, %v: vector<8xf32>, %p: !llvm.ptr<3>) {
  // CHECK-NEXT: memref.alloc() {alignment = 64 : i64}
  %0 = memref.alloc() alignment = 64 : memref<4xf32>
  // CHECK-NEXT: memref.load %arg0[%arg1, %arg1] {alignment = 2 : i64, nontemporal = true}
  %1 = memref.load %m[%i, %i] alignment(2) nontemporal(true) : memref<8x8xf16>
  // CHECK-NEXT: llvm.fmul %arg2, %arg2 {fastmathFlags = #llvm.fastmath<nnan, nsz>}
  %2 = llvm.fmul %x, %x fastmath<nnan, nsz> : f32
  // CHECK-NEXT: {offsets = [4], sizes = [2], strides = [1]}
  %3 = vector.extract_strided_slice %v offsets = [4], sizes = [2], strides = [1]
    : vector<8xf32> to vector<2xf32>
  // CHECK-NEXT: {leadDimension = 8 : index, transpose}
  %4 = gpu.subgroup_mma_load_matrix %m[%i, %i] leadDimension 8 transpose
    : memref<8x8xf16> -> !gpu.mma_matrix<8x8xf16, "AOp">
  // CHECK-NEXT: {eltType = #nvvm.ld_st_matrix_elt_type<b16>, layout = #nvvm.mma_layout<col>, num = 1 : i32
  %5 = nvvm.ldmatrix %p, num = 1, layout = <col>, shape = <m = 8, n = 8>, element_type = <b16>
    : (!llvm.ptr<3>) -> i32
  // CHECK-NEXT: nvvm.convert.f32x2.to.f16x2 %arg2, %arg2, %{{.*}} {rnd = #nvvm.fp_rnd_mode<rs>}
  %6 = nvvm.convert.f32x2.to.f16x2 %x, %x random_bits = %5 rnd = <rs> : vector<2xf16>
  return
}

// The op's own format is done before these clauses begin.
// CHECK-LABEL: @trailing
llvm.func @trailing(%p: !llvm.ptr<3>, %n: i64) {
  // CHECK-NEXT: nvvm.cluster.arrive {aligned}
  nvvm.cluster.arrive aligned
  // CHECK-NEXT: nvvm.cp.async.bulk.wait_group 1 {read}
  nvvm.cp.async.bulk.wait_group 1
    read
  // CHECK-NEXT: nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}
  nvvm.fence.proxy <async.shared>, space = <cta>
  // CHECK-NEXT: nvvm.st.bulk %arg0, size = %arg1 : !llvm.ptr<3>{{$}}
  nvvm.st.bulk %p, size = %n : !llvm.ptr<3>, i64
  // CHECK-NEXT: nvvm.memory.barrier <gpu>
  nvvm.memory.barrier gpu
  llvm.return
}

// CHECK-LABEL: @moved
func.func @moved(%m: memref<8xf32>, %i: i32, %x: f32, %c: vector<32xf32>, %p: !llvm.ptr, %k: vector<4xi1>) {
  // CHECK-NEXT: amdgpu.raw_buffer_load {boundsCheck = false, indexOffset = 2 : i32} %arg0[%arg1] sgprOffset %arg1
  %0 = amdgpu.raw_buffer_load boundsCheck(false) %m[%i] indexOffset(2) sgprOffset(%i)
    : memref<8xf32>, i32 -> f32
  // CHECK-NEXT: amdgpu.mfma 32x32x1 %arg2 * %arg2 + %arg3 {blocks = 2 : i32} blgp = none
  %1 = amdgpu.mfma blocks(2) 32x32x1 %x * %x + %c : f32, f32, vector<32xf32>
  // CHECK-NEXT: llvm.intr.masked.load %arg4, %arg5 {alignment = 4 : i32}
  %2 = llvm.intr.masked.load(%p, %k), alignment(4) : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
  // CHECK-NEXT: "llvm.intr.vector.reduce.fadd"(%arg2, %arg3) <{fastmathFlags = #llvm.fastmath<reassoc>}>
  %3 = llvm.intr.vector.reduce.fadd(%x, %c) fastmath<reassoc> : (f32, vector<32xf32>) -> f32
  return
}

// CHECK-LABEL: @generic
func.func @generic(%p: !llvm.ptr, %i: i32, %k: vector<4xi1>) {
  // CHECK-NEXT: gpu.thread_id y
  %0 = "gpu.thread_id"() <{dimension = #gpu.dim<y>}> : () -> index
  // CHECK-NEXT: nvvm.mbarrier.init %arg0, %arg1 : !llvm.ptr, i32
  "nvvm.mbarrier.init"(%p, %i) <{layout = 0 : i32}> : (!llvm.ptr, i32) -> ()
  // CHECK-NEXT: rocdl.asyncmark{{$}}
  "rocdl.asyncmark"() <{stages = #rocdl.async_stages<all>}> : () -> ()
  // CHECK-NEXT: {alignment = 16 : i32}
  %1 = "llvm.intr.masked.load"(%p, %k) <{alignment = 16}> : (!llvm.ptr, vector<4xi1>) -> vector<4xi8>
  return
}

// CHECK: gpu.module @device attributes {sym_visibility = "private"}
gpu.module "private" @device {
  // CHECK-NEXT: gpu.func @named()
  "gpu.func"() <{function_type = () -> (), sym_name = "named"}> ({ gpu.return }) : () -> ()
}
// CHECK: spirv.module @shader Logical GLSL450 attributes {sym_visibility = "private"}
spirv.module private @shader Logical GLSL450 {
  // CHECK-NEXT: spirv.func @helper() "None" attributes {sym_visibility = "private"}
  spirv.func private @helper() "None" { spirv.Return }
}
// CHECK: llvm.mlir.ifunc private @chosen : !llvm.func<void ()>, !llvm.ptr @choose {dso_local}
llvm.mlir.ifunc private @chosen : !llvm.func<void ()>, !llvm.ptr @choose dso_local
llvm.func @choose() -> !llvm.ptr {
  %0 = llvm.mlir.zero : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
