; RUN: barrierc translate --import-llvm --keep-names %s | filecheck %s
; RUN: barrierc compile --target host --keep-names %s | filecheck %s --check-prefix=LLVM

; CHECK:      llvm.func @f(%x.addr: i32, %a_22b22: i32, %a_1: i32)
; CHECK-NEXT:   %0 = llvm.add %x.addr, %a_22b22
; CHECK:      ^for.end:
; CHECK-NEXT:   %_2x = llvm.add %0, %a_1

; LLVM:      @f(i32 %x.addr, i32 %"a \22b\22", i32 %a_1)
; LLVM-NEXT: entry:
; LLVM-NEXT:   %0 = add i32 %x.addr, %"a \22b\22"
; LLVM:      for.end:
; LLVM-NEXT:   %"2x" = add i32 %0, %a_1
define i32 @f(i32 %x.addr, i32 %"a \22b\22", i32 %"a#1") {
entry:
  %0 = add i32 %x.addr, %"a \22b\22"
  br label %for.end
for.end:
  %"2x" = add i32 %0, %"a#1"
  ret i32 %"2x"
}
