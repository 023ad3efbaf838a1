// RUN: barrierc opt %s --convert-amdgpu-to-rocdl=chipset=gfx1250 | filecheck %s

!s = vector<4xf8E8M0FNU>

!fp4 = vector<8xf4E2M1FN>
// CHECK-LABEL: @fp4
func.func @fp4(%x: !fp4, %s: !s) {
  // CHECK: pk8.f32.fp4 %{{.*}}[1]
  %0 = amdgpu.scaled_ext_packed_matrix %x scale(%s) blockSize(32) firstScaleLane(16) firstScaleByte(0) : !fp4, !s -> vector<8xf32>
  // CHECK: pk8.f32.fp4 %{{.*}}[2]
  %1 = amdgpu.scaled_ext_packed_matrix %x scale(%s) blockSize(32) firstScaleLane(0) firstScaleByte(2) : !fp4, !s -> vector<8xf32>
  // CHECK: pk8.f32.fp4 %{{.*}}[4]
  %2 = amdgpu.scaled_ext_packed_matrix %x scale(%s) blockSize(16) firstScaleLane(0) firstScaleByte(0) : !fp4, !s -> vector<8xf32>
  // CHECK: pk8.f32.fp4 %{{.*}}[6]
  %3 = amdgpu.scaled_ext_packed_matrix %x scale(%s) blockSize(16) firstScaleLane(0) firstScaleByte(1) : !fp4, !s -> vector<8xf32>
  return
}

!fp8 = vector<8xf8E4M3FN>
// CHECK-LABEL: @fp8
func.func @fp8(%x: !fp8, %s: !s) {
  // CHECK: pk8.f32.fp8 %{{.*}}[1]
  %0 = amdgpu.scaled_ext_packed_matrix %x scale(%s) blockSize(32) firstScaleLane(16) firstScaleByte(0) : !fp8, !s -> vector<8xf32>
  // CHECK: pk8.f32.fp8 %{{.*}}[2]
  %1 = amdgpu.scaled_ext_packed_matrix %x scale(%s) blockSize(32) firstScaleLane(0) firstScaleByte(2) : !fp8, !s -> vector<8xf32>
  // CHECK: pk8.f32.fp8 %{{.*}}[4]
  %2 = amdgpu.scaled_ext_packed_matrix %x scale(%s) blockSize(32) firstScaleLane(0) firstScaleByte(1) : !fp8, !s -> vector<8xf32>
  // CHECK: pk8.f32.fp8 %{{.*}}[8]
  %3 = amdgpu.scaled_ext_packed_matrix %x scale(%s) blockSize(16) firstScaleLane(0) firstScaleByte(0) : !fp8, !s -> vector<8xf32>
  // CHECK: pk8.f32.fp8 %{{.*}}[11]
  %4 = amdgpu.scaled_ext_packed_matrix %x scale(%s) blockSize(16) firstScaleLane(16) firstScaleByte(2) : !fp8, !s -> vector<8xf32>
  return
}
