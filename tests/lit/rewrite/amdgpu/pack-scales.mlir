// RUN: barrierc opt %s --canonicalize | filecheck %s

// Scales 5 and 6 of the eight lie in the same word.
// CHECK: %[[FLAT:.*]] = vector.shape_cast %arg1 : vector<2x4xf8E8M0FNU> to vector<8xf8E8M0FNU>
// CHECK: %[[WORD:.*]] = vector.extract_strided_slice %[[FLAT]] {offsets = [4], sizes = [4], strides = [1]}
// CHECK: amdgpu.scaled_mfma 16x16x128 (%[[WORD]][1] * %arg0) * (%{{.*}}[2] * %arg0)
!scales = vector<4xf8E8M0FNU>
!source = vector<32xf4E2M1FN>
func.func @f(%x: !source, %all: vector<2x4xf8E8M0FNU>, %other: !scales, %c: vector<4xf32>) -> vector<4xf32> {
  %a = vector.extract %all[1, 1] : f8E8M0FNU from vector<2x4xf8E8M0FNU>
  %b = vector.extract %all[1, 2] : f8E8M0FNU from vector<2x4xf8E8M0FNU>
  %sa = vector.insert %a, %other [0] : f8E8M0FNU into !scales
  %sb = vector.insert %b, %other [0] : f8E8M0FNU into !scales
  %0 = amdgpu.scaled_mfma 16x16x128 (%sa[0] * %x) * (%sb[0] * %x) + %c
    : !scales, !source, !scales, !source, vector<4xf32>
  return %0 : vector<4xf32>
}

// The op reads scale 2, which the insertion leaves as it was.
// CHECK-LABEL: @other_place
// CHECK: %[[KEPT:.*]] = vector.insert
// CHECK: amdgpu.scaled_mfma 16x16x128 (%[[KEPT]][2] * %arg0)
func.func @other_place(%x: !source, %all: vector<8xf8E8M0FNU>, %other: !scales, %c: vector<4xf32>) -> vector<4xf32> {
  %a = vector.extract %all[5] : f8E8M0FNU from vector<8xf8E8M0FNU>
  %sa = vector.insert %a, %other [0] : f8E8M0FNU into !scales
  %0 = amdgpu.scaled_mfma 16x16x128 (%sa[2] * %x) * (%other[0] * %x) + %c
    : !scales, !source, !scales, !source, vector<4xf32>
  return %0 : vector<4xf32>
}
