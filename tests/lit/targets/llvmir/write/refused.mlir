// RUN: barrierc translate --mlir-to-llvmir --split-input-file --verify-diagnostics %s

// What verifies but cannot be LLVM IR gets a located error.

llvm.func @alignment(%p: !llvm.ptr) {
  // expected-error @+2 {{has the alignment 3}}
  // expected-error @+1 {{LLVM Translation failed for operation: llvm.load}}
  %0 = llvm.load %p {alignment = 3} : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @sizes(%x: i32) {
  // expected-error @+2 {{cannot turn 'i32' into 'f64' in LLVM IR}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.bitcast %x : i32 to f64
  llvm.return
}

// -----

llvm.func @constraints(%x: i32) {
  // expected-error @+2 {{has constraints for 1 result(s) and 0 operand(s)}}
  // expected-error @+1 {{LLVM Translation failed}}
  llvm.inline_asm "nop", "=r" %x : (i32) -> ()
  llvm.return
}

// -----

llvm.func @unknown() {
  // expected-error @+2 {{could not find LLVM intrinsic: "llvm.no_such_thing"}}
  // expected-error @+1 {{LLVM Translation failed}}
  llvm.call_intrinsic "llvm.no_such_thing"() : () -> ()
  llvm.return
}

// -----

llvm.mlir.global @product() : i64 {
  %0 = llvm.mlir.addressof @product : !llvm.ptr
  %1 = llvm.ptrtoint %0 : !llvm.ptr to i64
  // expected-error @+1 {{does not fold to a constant}}
  %2 = llvm.mul %1, %1 : i64
  llvm.return %2 : i64
}

// -----

// expected-error @+1 {{FloatAttr does not match expected type of the constant}}
llvm.mlir.global @narrow(1.0 : f64) : f32

// -----

// expected-error @+1 {{LLVM attribute 'nounwind' does not expect a value, found 'yes'}}
llvm.func @valued() attributes {passthrough = [["nounwind", "yes"]]}

// -----

// expected-error @+1 {{unsupported type in data layout: 'bf16'}}
module attributes {dlti.dl_spec = #dlti.dl_spec<bf16 = dense<16> : vector<2xi64>>} {}

// -----

llvm.func @misstated(%x: i64) -> i32 {
  // expected-error @+2 {{gives 'i64' in LLVM IR, not 'i32'}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = "llvm.intr.abs"(%x) <{is_int_min_poison = false}> : (i64) -> i32
  llvm.return %0 : i32
}

// -----

llvm.func @no_slot(%p: !llvm.ptr) {
  // expected-error @+2 {{needs the result of an 'llvm.alloca' in LLVM IR}}
  // expected-error @+1 {{LLVM Translation failed}}
  llvm.intr.lifetime.start %p : !llvm.ptr
  llvm.return
}

// -----

llvm.func @no_overload(%x: i8) {
  // expected-error @+2 {{signature i8 (i8) to overloaded intrinsic "llvm.round" does not match}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.call_intrinsic "llvm.round"(%x) : (i8) -> i8
  llvm.return
}

// -----

llvm.func @wrong_suffix(%x: i8) {
  // expected-error @+2 {{signature i8 (i8) to overloaded intrinsic "llvm.round" does not match}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.call_intrinsic "llvm.round.i8"(%x) : (i8) -> i8
  llvm.return
}

// -----

llvm.func @operand_count() {
  // expected-error @+2 {{intrinsic call has 0 operands but "llvm.assume" expects 1}}
  // expected-error @+1 {{LLVM Translation failed}}
  llvm.call_intrinsic "llvm.assume"() : () -> ()
  llvm.return
}

// -----

// expected-error @+1 {{passes 4 GiB or more as 'llvm.byval'}}
llvm.func @huge_copy(!llvm.ptr {llvm.byval = !llvm.array<1073741824 x i32>})

// -----

// expected-error @+1 {{has a 'modular_format' that LLVM does not accept}}
llvm.func @no_second_argument(!llvm.ptr) attributes {modular_format = "printf,1,2,body,name"}

// -----

llvm.func @image() -> !llvm.target<"spirv.Image"> {
  // expected-error @+2 {{needs a zero of '!llvm.target<"spirv.Image">'}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.mlir.zero : !llvm.target<"spirv.Image">
  llvm.return %0 : !llvm.target<"spirv.Image">
}

// -----

// expected-error @+1 {{cannot hold a value of type '!llvm.target<"handle">'}}
llvm.mlir.global @handles() : !llvm.array<2 x target<"handle">>

// -----

// expected-error @+1 {{has 1000000000000 elements, too many to write out}}
llvm.mlir.global @ones(dense<1> : tensor<1000000000000xi8>) : !llvm.array<1000000000000 x i8>

// -----

// expected-error @+1 {{has 4194305 elements, too many to write out}}
llvm.mlir.global @one(sparse<[[7]], [1]> : tensor<4194305xi8>) : !llvm.array<4194305 x i8>

// -----

llvm.func @signature(%x: i64) {
  // expected-error @+2 {{operand #0 has type i64 but "llvm.amdgcn.s.getreg" expects i32}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.call_intrinsic "llvm.amdgcn.s.getreg"(%x) : (i64) -> i32
  llvm.return
}

// -----

llvm.func @immediate(%x: i32) {
  // expected-error @+2 {{needs a constant for 'operand #0'}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.call_intrinsic "llvm.amdgcn.s.getreg"(%x) : (i32) -> i32
  llvm.return
}

// -----

// expected-error @+1 {{is defined with the linkage 'extern_weak'}}
llvm.func extern_weak @defined() {
  llvm.return
}

// -----

// expected-error @+1 {{has the 'vscale_range' 4 to 2}}
llvm.func @scale() vscale_range(4, 2) {
  llvm.return
}

// -----

llvm.func @other(i64)
llvm.func @tail(%x: i32, %y: i64) {
  // expected-error @+2 {{is 'musttail', but does not match the function that it ends}}
  // expected-error @+1 {{LLVM Translation failed}}
  llvm.call musttail @other(%y) : (i64) -> ()
  llvm.return
}

// -----

#byte = #llvm.tbaa_type_desc<id = "byte", members = {<#llvm.tbaa_root<id = "root">, 0>}>
llvm.func @inside_a_scalar(%p: !llvm.ptr) {
  // expected-error @+2 {{has a TBAA tag whose base type has no such member at offset 2}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.load %p {tbaa = [#llvm.tbaa_tag<base_type = #byte, access_type = #byte, offset = 2>]} : !llvm.ptr -> i8
  llvm.return
}

// -----

llvm.func @extended_float(%f: !llvm.ptr, %x: f32) {
  // expected-error @+2 {{has 'llvm.signext' on a value of type 'f32'}}
  // expected-error @+1 {{LLVM Translation failed}}
  llvm.call %f(%x) : !llvm.ptr, (f32 {llvm.signext}) -> ()
  llvm.return
}

// -----

llvm.func @locality(%p: !llvm.ptr) {
  // expected-error @+2 {{needs a locality from 0 to 3}}
  // expected-error @+1 {{LLVM Translation failed}}
  "llvm.intr.prefetch"(%p) <{rw = 0 : i32, hint = 4 : i32, cache = 1 : i32}> : (!llvm.ptr) -> ()
  llvm.return
}

// -----

#byte = #llvm.tbaa_type_desc<id = "byte", members = {<#llvm.tbaa_root<id = "root">, 0>}>
#pair = #llvm.tbaa_type_desc<id = "pair", members = {<#byte, 0>, <#byte, 1>}>
llvm.func @whole_struct(%p: !llvm.ptr) {
  // expected-error @+2 {{has a TBAA tag whose access type is not a scalar}}
  // expected-error @+1 {{LLVM Translation failed}}
  %0 = llvm.load %p {tbaa = [#llvm.tbaa_tag<base_type = #pair, access_type = #pair, offset = 0>]} : !llvm.ptr -> i16
  llvm.return
}
