"""Simulated memory: allocations, the pointers that reach them, and reads and writes."""
