// RUN: barrierc opt %s --verify-roundtrip | filecheck %s --check-prefix=SYNTAX
// RUN: barrierc opt %s --canonicalize --cse | barrierc translate --mlir-to-llvmir | filecheck %s

llvm.module_flags [#rocdl.buffer_oob_mode_flag<strict>, #rocdl.tbuffer_oob_mode_flag<relaxed>]

// CHECK: define amdgpu_kernel void @kernel() #[[KERNEL:[0-9]+]] !reqd_work_group_size ![[SIZE:[0-9]+]]
llvm.func @kernel() attributes {rocdl.kernel, rocdl.reqd_work_group_size = array<i32: 32, 2, 1>,
    rocdl.waves_per_eu = 2 : i32, rocdl.uniform_work_group_size = false, rocdl.unsafe_fp_atomics = true} {
  // CHECK-NEXT: fence syncscope("workgroup") release
  // CHECK-NEXT: call void @llvm.amdgcn.s.barrier()
  // CHECK-NEXT: fence syncscope("workgroup") acquire
  rocdl.barrier
  // No pass merges or deletes these.
  // CHECK-NEXT: call void @llvm.amdgcn.s.wait.dscnt(i16 0)
  // CHECK-NEXT: call void @llvm.amdgcn.s.wait.dscnt(i16 0)
  // CHECK-NEXT: call i1 @llvm.amdgcn.s.barrier.signal.isfirst(i32 -1)
  rocdl.s.wait.dscnt 0
  rocdl.s.wait.dscnt 0
  %0 = rocdl.s.barrier.signal.isfirst id = -1 -> i1
  // SYNTAX: rocdl.sched.barrier non_mem_non_sideeffect|ldsdma
  // CHECK-NEXT: call void @llvm.amdgcn.sched.barrier(i32 2049)
  // CHECK-NEXT: call void @llvm.amdgcn.sched.group.barrier(i32 4095, i32 2, i32 1)
  rocdl.sched.barrier ldsdma|non_mem_non_sideeffect
  rocdl.sched.group.barrier all, 2, 1
  llvm.return
}

// CHECK-LABEL: @memory(
llvm.func @memory(%buffer: !llvm.ptr<8>, %global: !llvm.ptr<1>) -> i32 {
  // CHECK-NEXT: call range(i32 0, 64) i32 @llvm.amdgcn.workitem.id.x()
  %id = rocdl.workitem.id.x range <i32, 0, 64> : i32
  // CHECK-NEXT: @llvm.amdgcn.ptr.s.buffer.load.i32({{.*}}, i32 17), !invariant.load
  %0 = rocdl.ptr.s.buffer.load %buffer, %id, gfx942<sc1|sc0> : i32
  // SYNTAX: gfx12<scope_sys|lu|volatile>
  // CHECK-NEXT: @llvm.amdgcn.raw.ptr.buffer.store.i32({{.*}}, i32 -2147483621)
  rocdl.raw.ptr.buffer.store %0, %buffer, %id, %id, gfx12<nt|ht|volatile|scope_sys> : i32
  // CHECK-NEXT: load i32, {{.*}} !amdgpu.last.use
  %1 = llvm.load %global {rocdl.last_use} : !llvm.ptr<1> -> i32
  llvm.return %1 : i32
}

// CHECK: attributes #[[KERNEL]] = { "amdgpu-flat-work-group-size"="64,64" "amdgpu-unsafe-fp-atomics"="true" "amdgpu-waves-per-eu"="2" }
// CHECK-DAG: !{i32 7, !"amdgpu.buffer.oob.mode", i32 2}
// CHECK-DAG: !{i32 7, !"amdgpu.tbuffer.oob.mode", i32 1}
// CHECK-DAG: ![[SIZE]] = !{i32 32, i32 2, i32 1}
