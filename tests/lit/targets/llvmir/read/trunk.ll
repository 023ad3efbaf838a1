; RUN: barrierc translate --import-llvm %s | FileCheck %s

; CHECK: llvm.data_layout = "e-v16:16-ni:7"
; CHECK-SAME: llvm.module_asm = ["first", "second"]
target datalayout = "e-v16:16-ni:7"
module asm
    "first"
    "second"

; CHECK: dense<[1.44269502, 0xFF800000, 0x7FC00000, 0xFFC00001, 0x7F800002, 3.000000e+00, 1.000000e-01]>
@floats = global [7 x float] [float f0x3FB8AA3B, float -inf, float +qnan, float -nan(0x1), float +snan(0x2), float 0x1.8p+1, float 0.1]

; CHECK: llvm.func @f(%arg0: !llvm.byte<8>)
; CHECK-SAME: default_output_mode = ieee, default_input_mode = ieee, float_output_mode = preservesign, float_input_mode = dynamic
; CHECK-SAME: targetMem0 = write, targetMem1 = write
define void @f(b8 %x) denormal_fpenv(float: preservesign|dynamic) memory(target_mem: write) {
  br label %loop
loop:
  ; CHECK: llvm.br {{.*}}loop_annotation
  br label %loop, !llvm.loop !0
}

!0 = distinct !{!0, !{!"llvm.loop.vectorize.disable"}}
