"""NVIDIA's tensor cores, and the ops that feed them."""
