; RUN: barrierc translate --import-llvm --split-input-file --verify-diagnostics %s

; expected-error@+1 {{expected top-level entity}}
frobnicate

; // -----

; expected-error@+1 {{use of undefined type named 'missing'}}
@g = external global %missing

; // -----

; expected-error@+1 {{identified structure type 'loop' is recursive}}
%loop = type { %loop }

; // -----

; expected-error@+1 {{use of undefined value '@h'}}
@g = global ptr @h

; // -----

@g = global i8 0
; expected-error@+1 {{redefinition of global '@g'}}
declare void @g()

; // -----

; expected-error@+1 {{floating point constant invalid for type}}
@g = global float 0x3FB999999999999A

; // -----

; expected-error@+1 {{element 1 has type 'i8' but expected 'i32'}}
@g = global [2 x i32] [i32 1, i8 2]

; // -----

; expected-error@+1 {{alignment is not a power of two}}
@g = global i8 0, align 3

; // -----

; expected-error@+1 {{use of undefined comdat '$g'}}
@g = global i8 0, comdat

; // -----

; expected-error@+1 {{unhandled prefix data}}
declare void @f() prefix i32 1

; // -----

; expected-error@+1 {{use of undefined metadata '!1'}}
!0 = !{!1}

; // -----

define void @f(i32 %x) {
  ; expected-error@+1 {{expected instruction opcode}}
  %y = ad i32 %x, 1
  ret void
}

; // -----

define void @f(i32 %x) {
  ; expected-error@+1 {{'add' cannot be 'exact'}}
  %y = add exact i32 %x, 1
  ret void
}

; // -----

define void @f(i32 %x) {
  ; expected-error@+1 {{use of undefined value '%z'}}
  %y = add i32 %z, 1
  ret void
}

; // -----

define void @f(i32 %x) {
  ; expected-error@+1 {{'%x' defined with type 'i32' but expected 'i64'}}
  %y = add i64 %x, 1
  ret void
}

; // -----

define void @f(i32 %x) {
  ; expected-error@+1 {{the definition of '%y' does not dominate this use}}
  %y = add i32 %y, 1
  ret void
}

; // -----

define void @f(i32 %x) {
  ; expected-error@+1 {{multiple definition of local value '%x'}}
  %x = add i32 1, 1
  ret void
}

; // -----

define void @f(i32 %x) {
  ; expected-error@+1 {{'llvm.fadd' op operand #0 must be floating point}}
  %y = fadd i32 %x, %x
  ret void
}

; // -----

define void @f(i32 %x) {
  ; expected-error@+1 {{use of undefined label '%nowhere'}}
  br label %nowhere
  ret void
}

; // -----

define void @f(i32 %x) {
  br label %next
next:
  ; expected-error@+1 {{the phi has no value for its predecessor '%0'}}
  %y = phi i32 [ 1, %next ]
  ret void
}

; // -----

define void @f(i32 %x) {
  ; expected-error@+1 {{unhandled instruction: invoke}}
  invoke void @f(i32 1) to label %a unwind label %b
  ret void
}

; // -----

define void @f(i32 %x) {
  ; expected-error@+1 {{unhandled intrinsic: llvm.coro.size.i32}}
  %y = call i32 @llvm.coro.size.i32()
  ret void
}

; // -----

define void @f(i32 %x) {
  ; expected-error@+1 {{an immediate operand of llvm.ubsantrap is not a fitting constant}}
  call void @llvm.ubsantrap(i32 %x)
  ret void
}

; // -----

define void @f(ptr %p) {
  store i8 0, ptr %p, !tbaa !0
  ret void
}
!0 = !{!1, !1, i64 0}
; expected-error@+1 {{has cycle in metadata}}
!1 = !{!"a", !1, i64 0}

; // -----

declare void @g(i8)
define void @f() {
  ; expected-warning@+1 {{incompatible call and callee types}}
  call void @g()
  ret void
}
