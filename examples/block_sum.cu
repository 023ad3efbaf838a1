// Adds up `in`: each block of 256 threads sums its part in shared memory.
//
//   clang++ -O2 -S -emit-llvm --cuda-device-only --cuda-gpu-arch=sm_90 -nocudainc -nocudalib \
//       examples/block_sum.cu -o block_sum.ll
//   barrierc compile block_sum.ll --emit obj -o block_sum.cubin

// These stand in for the CUDA toolkit's headers, so that clang alone will do.
#include <__clang_cuda_builtin_vars.h>
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(threads) __attribute__((launch_bounds(threads)))

constexpr int THREADS = 256;

extern "C" __global__ __launch_bounds__(THREADS) void block_sum(const float *in, float *sums, int n) {
  __shared__ float partial[THREADS];
  int thread = threadIdx.x, at = blockIdx.x * THREADS + thread;
  partial[thread] = at < n ? in[at] : 0.0f;
  for (int half = THREADS / 2; half > 0; half /= 2) {
    __syncthreads();
    if (thread < half) partial[thread] += partial[thread + half];
  }
  if (thread == 0) sums[blockIdx.x] = partial[0];
}
