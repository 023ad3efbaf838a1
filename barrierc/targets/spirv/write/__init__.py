"""Writes a `spirv.module` as a binary."""
