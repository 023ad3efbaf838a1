// RUN: not barrierc opt %s 2>&1 | filecheck %s

// CHECK: error: {{.*}}nvvm.barrier0
// CHECK: help: an earlier release had this op; write 'nvvm.barrier'
nvvm.barrier0
