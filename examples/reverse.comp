// Reverses each 256 numbers of `data`, by way of shared memory. docs/check.md shows how to check it.
#version 450
layout(local_size_x = 256) in;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[256];

void main() {
  tile[gl_LocalInvocationID.x] = data[gl_GlobalInvocationID.x];
  barrier();
  data[gl_GlobalInvocationID.x] = tile[255 - gl_LocalInvocationID.x];
}
