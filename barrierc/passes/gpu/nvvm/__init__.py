"""Targets and lowers GPU modules for NVIDIA."""
