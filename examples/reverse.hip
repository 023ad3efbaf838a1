// Reverses each 256 numbers of `data`, by way of LDS. docs/check.md shows how to check it.

// These stand in for ROCm's headers, so that clang alone will do.
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))

__attribute__((device)) static void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

extern "C" __global__ void reverse(float *data) {
  __shared__ float tile[256];
  int thread = __builtin_amdgcn_workitem_id_x();
  int at = 256 * __builtin_amdgcn_workgroup_id_x() + thread;
  tile[thread] = data[at];
  __syncthreads();
  data[at] = tile[255 - thread];
}
