"""Dialect conversion: rewriting ops and types until all that remain are legal."""
