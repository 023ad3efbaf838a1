#version 460
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_debug_printf : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_realtime_clock : require
layout(buffer_reference) buffer Far { vec4 color; };
layout(push_constant) uniform Constants { uvec2 address; };
layout(binding = 0) uniform sampler2D colors[];
layout(binding = 1) uniform sampler2DShadow depths;
layout(binding = 2) uniform samplerBuffer table;
layout(binding = 3, r32i) uniform iimage2D counts;

void main() {
    uint i = gl_GlobalInvocationID.x;
    vec2 place = vec2(i) / textureSize(colors[nonuniformEXT(i)], 0);
    vec4 sum = textureGather(colors[0], place, 1) + texelFetch(table, int(i));
    sum.x += textureLod(depths, vec3(place, 1), 0) + textureQueryLevels(colors[1]);
    sum.y += imageAtomicAdd(counts, ivec2(i), findMSB(int(i) - 4));
    Far(address).color = sum;
    debugPrintfEXT("done at %u", clockRealtime2x32EXT().x);
}
