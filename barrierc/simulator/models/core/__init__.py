"""Models of arithmetic and control flow, which every dialect has."""
