// RUN: barrierc opt %s | barrierc opt | filecheck %s

// A case prints unsigned, so this one needs all 128 bits to read back.
// CHECK: 340282366920938463463374607431768211455: ^bb1
func.func @all_ones(%flag: i128) {
  cf.switch %flag : i128, [default: ^done, -1: ^done]
^done:
  return
}
