"""Shortcuts in front of the parser, for text of a shape that it has accepted before."""
