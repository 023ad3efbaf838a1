// RUN: barrierc opt %s --print-op-stats --cse --print-op-stats=json -o %t 2>&1 \
// RUN:   | filecheck %s --strict-whitespace
// RUN: barrierc opt %s --cse --nvvm-attach-target='l={a b},c ftz' --gpu-async-region --dump-pass-pipeline -o %t 2>&1 \
// RUN:   | filecheck %s --check-prefix=FLAGS
// RUN: barrierc opt %s -p 'builtin.module(func.func(cse,sccp),symbol-dce)' --dump-pass-pipeline -o %t 2>&1 \
// RUN:   | filecheck %s --check-prefix=NESTED --strict-whitespace --match-full-lines

// CHECK:Operations encountered:
// CHECK:{{^}}    arith.addi   , 2
// CHECK:{{^}}  builtin.module , 1
// CHECK:{{^}}     func.return , 1
// CHECK:{{^}}  "arith.addi" : 1,
// CHECK:{{^}}  "func.return" : 1{{$}}

// FLAGS:      Pass Manager with 3 passes:
// FLAGS-NEXT: builtin.module(
// FLAGS-NEXT:   cse,
// FLAGS-NEXT:   nvvm-attach-target{O=2 chip={{.*}} ftz=true l={{[{][{]a b[}],c[}]}} module=
// FLAGS-NEXT:   func.func(
// FLAGS-NEXT:     gpu-async-region
// FLAGS-NEXT:   )

//      NESTED:builtin.module(
// NESTED-NEXT:  func.func(
// NESTED-NEXT:    cse,
// NESTED-NEXT:    sccp
// NESTED-NEXT:  ),
// NESTED-NEXT:  symbol-dce
// NESTED-NEXT:)
func.func @twice(%a: i32) -> (i32, i32) {
  %b = arith.addi %a, %a : i32
  %c = arith.addi %a, %a : i32
  return %b, %c : i32, i32
}
