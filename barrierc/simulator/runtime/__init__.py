"""Compiles a kernel to blocks of steps, and runs its threads, many lanes in each step."""
