"""Models of the vector dialect."""
