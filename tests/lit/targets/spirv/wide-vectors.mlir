// RUN: barrierc translate %s --no-implicit-module --test-spirv-roundtrip | barrierc opt | filecheck %s

// A binary may point to a vector of 16 lanes, so the text that is printed for it reads back.

spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Addresses, Vector16, Linkage], []> {
  // CHECK: spirv.func @first(%{{.*}}: !spirv.ptr<!spirv.array<2 x vector<16xf32>>, CrossWorkgroup>)
  spirv.func @first(%rows: !spirv.ptr<!spirv.array<2 x vector<16xf32>>, CrossWorkgroup>) "None" {
    spirv.Return
  }
}
