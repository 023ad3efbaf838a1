; Triton initializes an LDS barrier with a plain store, and polls it with a plain load.
; RUN: barrierc check %s --target gfx1250 --block 64 | filecheck %s
; RUN: sed '/call.*s.barrier/d' %s | not barrierc check --target gfx1250 --block 64 2>&1 | filecheck %s --check-prefix=EARLY
; RUN: sed 's/i64 270582939711/i64 274877907008/' %s | not barrierc check --target gfx1250 --block 64 2>&1 | filecheck %s --check-prefix=COUNT
; RUN: sed 's/icmp eq/icmp ne/' %s | not barrierc check --target gfx1250 --block 64 2>&1 | filecheck %s --check-prefix=PARITY

; CHECK: plain: clean
; EARLY: error: race: {{.*}} @state
; COUNT: error: deadlock: {{.*}} is in phase 0, 64 of 65 arrivals
; PARITY: error: race: {{.*}} the copy ends in phase 0 of @state

@state = internal addrspace(3) global i64 poison
@tile = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @plain(ptr addrspace(1) %data) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  store i64 270582939711, ptr addrspace(3) @state ; 63 in both halves
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  %from = getelementptr i32, ptr addrspace(1) %data, i32 %thread
  %to = getelementptr i32, ptr addrspace(3) @tile, i32 %thread
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 0, i32 0)
  call void @llvm.amdgcn.ds.atomic.async.barrier.arrive.b64(ptr addrspace(3) @state)
  br label %poll

poll:
  %now = load i64, ptr addrspace(3) @state
  %parity = and i64 %now, 536870912
  %again = icmp eq i64 %parity, 0
  br i1 %again, label %poll, label %done

done:
  %first = load i32, ptr addrspace(3) @tile
  store i32 %first, ptr addrspace(1) %from
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
declare void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1), ptr addrspace(3), i32, i32)
declare void @llvm.amdgcn.ds.atomic.async.barrier.arrive.b64(ptr addrspace(3))
