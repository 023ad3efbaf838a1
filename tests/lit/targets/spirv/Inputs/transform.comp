#version 450
// Vectors, matrices, images and the functions of GLSL.
layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 0, binding = 0, rgba32f) uniform image2D picture;
layout(set = 0, binding = 1) uniform Parameters { mat4 turn; vec4 tint; float gain; };
const float WEIGHTS[3] = float[](0.25, 0.5, 0.25);

void main() {
  ivec2 place = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(place, imageSize(picture)))) return;
  vec4 colour = vec4(0);
  for (int i = 0; i < 3; i++) colour += WEIGHTS[i] * imageLoad(picture, place + ivec2(i - 1, 0));
  colour = clamp(mix(turn * colour, tint, sqrt(gain)), 0.0, 1.0);
  imageStore(picture, place, vec4(normalize(colour.zyx), dot(colour, tint)));
}
