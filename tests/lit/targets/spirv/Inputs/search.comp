#version 450
// Every way to leave a construct early.
layout(local_size_x_id = 0) in;
struct Range { int low; int high; };
layout(set = 0, binding = 0) buffer Data { int keys[256]; int found; };

int sign_of(int x) {
  if (x < 0) return -1; else return 1;
}

int search(Range range, int wanted) {
  int steps = 0;
  while (true) {
    int middle = (range.low + range.high) >> 1;
    if (range.low >= range.high) break;
    steps++;
    if (keys[middle] == wanted) {
      if (steps > 3 && keys[0] > 0) { steps = -steps; break; }
      return middle;
    }
    if (keys[middle] < wanted) { range.low = middle + 1; continue; }
    range.high = middle;
  }
  return steps;
}

void main() {
  int at = search(Range(0, 256), int(gl_GlobalInvocationID.x));
  do {
    switch (at & 3) {
      case 0: at += 5; continue;
      case 1: if (at > 100) break; at *= 2;
      case 2: at -= sign_of(at); break;
      default: at = abs(at) + 7;
    }
    at++;
  } while (at < 200 && keys[at & 255] != 0);
  found = at;
}
