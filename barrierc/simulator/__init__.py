"""Runs kernels and host code on the CPU."""
