// Nothing here needs a device library, with either vendor.
// REQUIRES: llvm
// RUN: barrierc compile %s --target sm_80 --emit asm | filecheck %s --check-prefix=NVIDIA
// RUN: barrierc compile %s --target gfx90a --emit asm | filecheck %s --check-prefix=AMD
// RUN: barrierc compile %s --target gfx90a | filecheck %s --check-prefix=IR

// NVIDIA-NOT: .extern .func
// NVIDIA: .extern .shared .align 16 .b8 __dynamic_shmem__0[];
// NVIDIA-NOT: .extern .func
// NVIDIA: sqrt.rn.f32

// AMD-NOT: s_swappc
// AMD: .amdhsa_kernel everything

// IR: target datalayout = "{{.*}}-A5-
// IR-NEXT: target triple = "amdgcn-amd-amdhsa"
// IR: addrspace(3) global [32 x float] undef, align 16
// IR: alloca float, i64 8, align 4, addrspace(5)
gpu.module @m {
  gpu.func @everything(%out: memref<?xf32>, %x: f32) kernel {
    %stack = memref.alloca() : memref<8xf32>
    %i = gpu.global_id x
    %wave = gpu.subgroup_id : index
    %waves = gpu.num_subgroups : index
    %size = gpu.subgroup_size : index
    %blocks = gpu.grid_dim y
    %root = math.sqrt %x : f32
    %huge = math.isinf %root : f32
    %voters = gpu.ballot %huge : i32
    %count = arith.uitofp %voters : i32 to f32
    %clamped = math.clampf %count to [%x, %root] : f32
    %larger = arith.maxnumf %clamped, %x : f32
    %near = gpu.subgroup_reduce add %larger cluster(size = 4) : (f32) -> f32
    %turned, %valid = gpu.rotate %near, 1, 32 : f32
    %first = gpu.subgroup_broadcast %turned, first_active_lane : f32
    %all = gpu.all_reduce maximumf %first {} : (f32) -> f32
    memref.store %all, %stack[%wave] : memref<8xf32>
    %back = memref.load %stack[%waves] : memref<8xf32>
    memref.store %back, %out[%i] : memref<?xf32>
    %byte = arith.index_cast %size : index to i8
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    memref.store %byte, %bytes[%blocks] : memref<?xi8, #gpu.address_space<workgroup>>
    gpu.return
  }
}
