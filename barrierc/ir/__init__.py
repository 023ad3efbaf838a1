"""The op tree, the declarations that describe it, and its verifier."""
