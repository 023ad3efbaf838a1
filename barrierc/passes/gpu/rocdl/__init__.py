"""Targets and lowers GPU modules for AMD."""
