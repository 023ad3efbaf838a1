"""Reads a binary into a `spirv.module`."""
