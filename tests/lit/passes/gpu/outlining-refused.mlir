// RUN: barrierc opt %s --gpu-kernel-outlining --verify-diagnostics

func.func private @work()

func.func @host(%n: index) {
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n)
             threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) function(@work) {
    // expected-error @+1 {{cannot name a kernel after '@work', which it refers to}}
    func.call @work() : () -> ()
    gpu.terminator
  }
  return
}
