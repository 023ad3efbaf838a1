// RUN: barrierc translate --mlir-to-llvmir --split-input-file --verify-diagnostics %s

// Globals, aliases and functions that LLVM's verifier would reject.

// expected-error @+1 {{is 'common', and so must start as zero}}
llvm.mlir.global common @g() : i32

// -----

// expected-error @+1 {{is 'common'}}
llvm.mlir.global common constant @g(0 : i32) : i32

// -----

// expected-error @+1 {{which has none}}
llvm.mlir.global internal @g() : !llvm.struct<"s", opaque>

// -----

// expected-error @+1 {{cannot hold a scalable vector}}
llvm.mlir.global @g() : !llvm.struct<"s", (vector<[4]xi8>)>

// -----

// expected-error @+1 {{cannot hold a value of type}}
llvm.mlir.global @g() : !llvm.x86_amx

// -----

llvm.comdat @c {
  llvm.comdat_selector @g any
}
// expected-error @+1 {{cannot be in a comdat}}
llvm.mlir.global available_externally @g(1 : i8) comdat(@c::@g) : i8

// -----

llvm.mlir.global external @g() : i32
// expected-error @+1 {{must point to a definition, and '@g' is none}}
llvm.mlir.alias external @a : i32 {
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// -----

llvm.mlir.global @g(0 : i32) : i32
// expected-error @+1 {{is 'available_externally', but '@g' is not}}
llvm.mlir.alias available_externally @a : i32 {
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// -----

llvm.mlir.global @g(0 : i32) : i32
llvm.mlir.alias weak @a : i32 {
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
// expected-error @+1 {{which the linker may replace}}
llvm.mlir.alias external @b : i32 {
  %0 = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// -----

// expected-error @+1 {{leads to a circle of aliases}}
llvm.mlir.alias external @a : i32 {
  %0 = llvm.mlir.addressof @b : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.mlir.alias external @b : i32 {
  %0 = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// -----

// expected-error @+1 {{has both 'llvm.readonly' and 'llvm.writeonly'}}
llvm.func @f(!llvm.ptr {llvm.readonly, llvm.writeonly})

// -----

// expected-error @+1 {{on more than one argument}}
llvm.func @f(!llvm.ptr {llvm.nest}, !llvm.ptr {llvm.nest})

// -----

// expected-error @+1 {{whose type it does not return}}
llvm.func @f(i32 {llvm.returned}) -> i64

// -----

// expected-error @+1 {{only on its first or second argument}}
llvm.func @f(i8, i8, !llvm.ptr {llvm.sret = i8})

// -----

// expected-error @+1 {{only on its last argument}}
llvm.func @f(!llvm.ptr {llvm.inalloca = i8}, i8)

// -----

// expected-error @+1 {{only for calls of intrinsics}}
llvm.func @f(!llvm.ptr {llvm.elementtype = i8})

// -----

// expected-error @+1 {{has 'llvm.nofpclass' on a value of type 'i32'}}
llvm.func @f(i32 {llvm.nofpclass = 3})

// -----

// expected-error @+1 {{has a range of i32}}
llvm.func @f(f32 {llvm.range = #llvm.constant_range<i32, 0, 4>})

// -----

// expected-error @+1 {{on its result}}
llvm.func @f() -> (!llvm.ptr {llvm.writable})

// -----

// expected-error @+1 {{only for parameters}}
llvm.func @f() attributes {passthrough = ["nonnull"]}

// -----

// expected-error @+1 {{must be 'noinline' too}}
llvm.func @f() attributes {passthrough = ["optnone"]}

// -----

// expected-error @+1 {{not the index of an integer}}
llvm.func @f(f32) attributes {allocsize = array<i32: 0>}

// -----

// expected-error @+1 {{returns a value, which LLVM's convention 'amdgpu_kernel' does not allow}}
llvm.func amdgpu_kernelcc @f() -> i32

// -----

// expected-error @+1 {{is variadic}}
llvm.func fastcc @f(...)

// -----

// expected-error @+1 {{has a value for 'nvvm.maxnreg' that does not fit 64 bits}}
llvm.func @f() attributes {nvvm.kernel, nvvm.maxnreg = 0x10000000000000000 : i128} {
  llvm.return
}
