"""Models of the spirv dialect."""
