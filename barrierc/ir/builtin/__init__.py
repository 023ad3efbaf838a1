"""The builtin types, attributes, locations and affine structures."""
