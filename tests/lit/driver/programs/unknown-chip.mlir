// RUN: not barrierc compile %s --target host 2>&1 | filecheck %s

// CHECK: :4:1: error: 'gpu.module' op is for 'mi300', which is no chip of NVIDIA's or AMD's
gpu.module @m [#rocdl.target<chip = "mi300">] {}
