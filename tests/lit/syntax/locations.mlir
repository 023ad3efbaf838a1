// RUN: barrierc opt %s --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-local-scope | filecheck %s
// RUN: barrierc opt %s --allow-unregistered-dialect --mlir-print-debuginfo | filecheck %s --check-prefix ALIASED

// CHECK: "t.implicit"() : () -> () loc("{{.*}}locations.mlir":5:1)
"t.implicit"() : () -> ()
// CHECK: "t.range"() : () -> () loc("k.py":3:1 to 4:9)
"t.range"() : () -> () loc("k.py":3:1 to 4:9)
// CHECK: "t.call"() : () -> () loc(callsite("f"("k.py":1:2) at unknown))
"t.call"() : () -> () loc(callsite("f"("k.py":1:2) at unknown))
// CHECK: "t.fused"() : () -> () loc(fused["a", "b"])
"t.fused"() : () -> () loc(fused["a", unknown, fused["b", "a"]])
// CHECK: "t.deferred"() : () -> () loc("k.py":9:9)
// ALIASED: "t.deferred"() : () -> () loc(#[[LATE:loc[0-9]+]])
"t.deferred"() : () -> () loc(#late)

// ALIASED: #[[LATE]] = loc("k.py":9:9)
#late = loc("k.py":9:9)
