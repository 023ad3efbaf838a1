; A volatile flag between fences passes data on. Volatile data is no safer than plain data.
; RUN: barrierc check %s | filecheck %s --check-prefix=CLEAN
; RUN: sed '/^  fence/d' %s | not barrierc check 2>&1 | filecheck %s
; RUN: sed 's/br i1 .is_set.*/br label %%read/; /^  %%flag/d; /^  %%is_set/d' %s | not barrierc check 2>&1 | filecheck %s

; CLEAN: passes: clean
; CHECK: error: race: {{.*}} @data
; CHECK: passes: 1 finding

@data = internal addrspace(3) global i32 undef
@flag = internal addrspace(3) global i32 undef

define ptx_kernel void @passes(ptr %out) "nvvm.reqntid"="64" {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 0, ptr addrspace(3) @flag
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  switch i32 %thread, label %end [i32 0, label %send  i32 32, label %poll]
send:
  store volatile i32 7, ptr addrspace(3) @data
  fence syncscope("block") release
  store volatile i32 1, ptr addrspace(3) @flag
  br label %end
poll:
  %flag = load volatile i32, ptr addrspace(3) @flag
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %read, label %poll
read:
  fence syncscope("block") acquire
  %value = load volatile i32, ptr addrspace(3) @data
  store i32 %value, ptr %out
  br label %end
end:
  ret void
}
