; Stands in for OCML. The result is the number of the chip, 9010 for gfx90a.
target triple = "amdgcn-amd-amdhsa"

@__oclc_ISA_version = external addrspace(4) constant i32

define linkonce_odr float @__ocml_tanh_f32(float %x) {
  %chip = load float, ptr addrspace(4) @__oclc_ISA_version
  ret float %chip
}
