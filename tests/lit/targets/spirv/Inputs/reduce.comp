#version 450
#extension GL_KHR_shader_subgroup_arithmetic : enable
// Sums a buffer: within each subgroup, then through shared memory, then with an atomic.
layout(local_size_x = 64) in;
layout(constant_id = 3) const uint STEP = 2;
layout(set = 0, binding = 0) readonly buffer Source { uint values[]; };
layout(set = 0, binding = 1) buffer Target { uint total; int lowest; };
layout(push_constant) uniform Limits { uint count; };
shared uint partial[64];

void main() {
  uint sum = 0;
  for (uint i = gl_GlobalInvocationID.x; i < count; i += STEP * 64) sum += values[i];
  partial[gl_LocalInvocationIndex] = subgroupAdd(sum);
  barrier();
  if (gl_LocalInvocationIndex == 0) {
    atomicAdd(total, partial[0]);
    atomicMin(lowest, int(sum) - 1);
  }
}
