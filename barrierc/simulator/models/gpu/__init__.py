"""Models of the gpu dialect, and of what all vendors have in common."""
