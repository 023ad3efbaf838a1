; One warp counts to two. Another that waits for exactly one can miss it.
; RUN: not barrierc check %s 2>&1 | filecheck %s
; RUN: sed 's/icmp eq i32 .count/icmp uge i32 %%count/' %s | barrierc check | filecheck %s --check-prefix=CLEAN

; CHECK: error: deadlock: thread 0 {{.*}} stays 2
; CLEAN: counts: clean
; CLEAN: assumed: other orders of its atomics and polls act like the {{[0-9]+}} that ran

@count = internal addrspace(3) global i32 undef

define ptx_kernel void @counts() "nvvm.reqntid"="64" {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 0, ptr addrspace(3) @count
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  switch i32 %thread, label %end [i32 0, label %poll  i32 32, label %add]
add:
  atomicrmw add ptr addrspace(3) @count, i32 1 release
  atomicrmw add ptr addrspace(3) @count, i32 1 release
  br label %end
poll:
  %count = load atomic i32, ptr addrspace(3) @count acquire, align 4
  %is_seen = icmp eq i32 %count, 1
  br i1 %is_seen, label %end, label %poll
end:
  ret void
}
