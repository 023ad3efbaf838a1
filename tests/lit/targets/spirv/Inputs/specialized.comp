#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_null_initializer : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint N = 16;
layout(constant_id = 2) const int BIAS = -3;
layout(binding = 0) buffer Data { uint count; float values[]; };
shared float tile[N * 2] = {};
shared uint marks[gl_WorkGroupSize.x + (BIAS < 0 ? -BIAS : BIAS)];

void main() {
    [[dependency_length(4)]] for (uint i = 0; i < N; i++) {
        if (i < values.length()) tile[i] = values[i];
    }
    marks[0] = count + BIAS;
}
