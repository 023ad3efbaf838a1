// RUN: barrierc translate %s --mlir-to-llvmir | filecheck %s

// CHECK: call nnan <2 x float> @llvm.experimental.constrained.fma.v2f32(<2 x float> %0, <2 x float> %0, <2 x float> %0, metadata !"round.tonearest", metadata !"fpexcept.ignore") #[[STRICT:[0-9]+]]
// CHECK: metadata !"round.dynamic", metadata !"fpexcept.strict") #[[STRICT]]
// CHECK: attributes #[[STRICT]] = { strictfp }
llvm.func @f(%x: vector<2xf32>) -> vector<2xf32> {
  %0 = llvm.intr.experimental.constrained.fma %x, %x, %x tonearest ignore
    {fastmathFlags = #llvm.fastmath<nnan>} : vector<2xf32>
  %1 = llvm.intr.experimental.constrained.fma %0, %x, %x dynamic strict : vector<2xf32>
  llvm.return %1 : vector<2xf32>
}
