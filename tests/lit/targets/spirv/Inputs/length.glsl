#version 450
layout(binding = 0) buffer Data { int count; int values[]; };
void main() { count = values.length(); }
