"""Builtin syntax that many files lack, so that it loads only when it is met."""
