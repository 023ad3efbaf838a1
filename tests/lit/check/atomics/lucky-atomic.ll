; The first warp writes, then releases; the second acquires, then reads. That orders the two only if
; the first warp's atomic comes first, as it does in the one schedule that `run` takes.
; RUN: barrierc check %s | filecheck %s --check-prefix=CLEAN
; RUN: sed '/the barrier$/d' %s | barrierc run --arg out=4
; RUN: sed '/the barrier$/d' %s | not barrierc check 2>&1 | filecheck %s

; CLEAN: passes: clean
; CHECK: error: race: {{.*}} @data

@data = internal addrspace(3) global i32 undef
@count = internal addrspace(3) global i32 undef

define ptx_kernel void @passes(ptr %out) "nvvm.reqntid"="64" {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 0, ptr addrspace(3) @data
  store i32 0, ptr addrspace(3) @count
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %is_writer = icmp eq i32 %thread, 0
  br i1 %is_writer, label %write, label %count
write:
  store i32 7, ptr addrspace(3) @data
  br label %count
count:
  %ticket = atomicrmw add ptr addrspace(3) @count, i32 1 acq_rel
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0) ; the barrier
  %is_reader = icmp eq i32 %thread, 32
  br i1 %is_reader, label %read, label %end
read:
  %value = load i32, ptr addrspace(3) @data
  %sum = add i32 %value, %ticket
  store i32 %sum, ptr %out
  br label %end
end:
  ret void
}
