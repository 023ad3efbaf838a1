"""NVIDIA's ops: the nvvm and nvgpu dialects, and the PTX that neither expresses."""
