"""Raises inline PTX: `syntax` parses it, `program` follows its registers and labels, and the other
modules are tables of instructions."""
