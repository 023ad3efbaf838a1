"""From GPU modules to SPIR-V modules, for Vulkan and OpenCL."""
